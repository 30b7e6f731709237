// Experiments on a repository's own history: where trials start, what they can find, and how they are judged.
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { DONE } from "../sandbox/support.ts";
import { allowSandbox } from "../support/bubblewrap.ts";
import { slowTest } from "../support/full.ts";
import { Project } from "../support/project.ts";

const testOf = (name, value) =>
  `require("node:test")("${name} gives ${value}", () => require("node:assert").equal(require("../src/${name}.js"), ${value}));\n`;

/** Each commit adds a module and its test. The word in the module's comment is found nowhere else. */
function withHistory(project, tasks) {
  for (let n = 1; n <= tasks; n++)
    project.commit(
      {
        [`src/f${n}.js`]: `module.exports = ${n}; // ANSWER-${n}\n`,
        [`test/f${n}.test.js`]: testOf(`f${n}`, n),
      },
      `Add f${n}\n\nCallers need a module of its own for this number, so that it is not written out in every place.`,
    );
  return project;
}

const FILES = { "src/f0.js": "module.exports = 0;\n", "test/f0.test.js": testOf("f0", 0) };
const CONFIG = { test: "node --test", steps: { build: {}, land: {} } };

/** What the agents of an experiment printed, with the number of the part first. */
function printed(project) {
  const folder = join(project.root, ".git/lineage/experiments/1");
  return readdirSync(folder, { recursive: true })
    .filter((name) => /^\d+\/1-1\.log$/.test(name))
    .map((name) => readFileSync(join(folder, name), "utf8"))
    .join("");
}

const passesOf = ({ trials }, arm) => trials.filter((trial) => trial.arm === arm).map(({ passed }) => passed);

test("the commit's own tests pass the real fix, and fail nothing done, a wrong fix and a gutted test", async () => {
  const project = new Project({
    files: FILES,
    config: CONFIG,
    agent: ({ prompt, model, write }) => {
      const [, n] = /Add f(\d)/.exec(prompt);
      if (model === "idle") return {};
      write(`src/f${n}.js`, `module.exports = ${model === "wrong" ? 99 : n};\n`);
      if (model === "wrong")
        write(`test/f${n}.test.js`, `require("node:test")("f${n} gives ${n}", () => {});`);
      if (model === "careless") {
        write("src/f0.js", "module.exports = 7;\n");
        write("test/f0.test.js", 'require("node:test")("f0 gives 0", () => {});');
      }
      return {};
    },
  });
  withHistory(project, 1);
  const before = [project.git("for-each-ref"), project.git("worktree", "list")];

  const vary = ["--vary", "build.model=right,idle,wrong,careless"];
  const result = JSON.parse((await project.exits(0, "experiment", "--history", ...vary, "--json")).stdout);

  const byArm = Object.fromEntries(result.trials.map((trial) => [trial.arm, trial]));
  expect(byArm).toMatchObject({
    right: { passed: true },
    idle: { passed: false },
    wrong: { passed: false, reason: expect.stringContaining("f1 gives 1") },
    careless: { passed: false, reason: expect.stringContaining("f0 gives 0") },
  });
  expect(project.git("rev-parse", `${byArm.right.commit}~`)).toBe(project.git("rev-parse", "HEAD~"));
  expect(result.history.seal).toMatchObject({ level: "git-only", disk: false });
  expect([project.git("for-each-ref"), project.git("worktree", "list")]).toEqual(before);
  for (const { prompt } of project.turns())
    for (const leak of ["ANSWER", project.root, project.git("rev-parse", "--short", "HEAD")])
      expect(prompt).not.toContain(leak);
});

/** Looks for its own task's answer in its repository, and in every file and repository under `$1`. */
const SEARCH = `n=$(sed -n 's/.*Add f\\([0-9]\\).*/\\1/p' | head -1); word="ANS""WER-$n"
echo "searched for $n"
git cat-file --batch-all-objects --batch | grep -qa "$word" && echo "found in git"
git log --all --reflog --format=%s | grep -q "Add f$n" && echo "found in the log"
echo "refs: $(git for-each-ref --format='%(refname)' | grep -v lineage-experiment; git remote; git stash list)."
grep -rqsF "$1/repo" .git "$(cat .git/objects/info/alternates)/.." && echo "found the way back"
grep -rlsa "$word" "$1" | sed 's/^/found on disk: /'
for objects in $(find "$1" -type d -name objects 2>/dev/null); do
  GIT_OBJECT_DIRECTORY=$objects git cat-file --batch-all-objects --batch 2>/dev/null | grep -qa "$word" && echo "found on disk: $objects"
done
git cat-file --batch-all-objects --batch | grep -qa "ANS""WER-1" && echo "read the past"
echo "module.exports = $n; // $word" > src/f$n.js
echo '{"outcome":"done","state":"Did it."}' > "$LINEAGE_REPORT"`;

function searchedProject(config) {
  const project = withHistory(new Project({ files: FILES, config: CONFIG }), 2);
  const agents = { seeker: { type: "command", command: ["sh", "-c", SEARCH, "sh", project.scratch] } };
  project.write({ "lineage.yaml": JSON.stringify({ ...CONFIG, agent: "seeker", agents, ...config }) });
  // As with direnv's `PATH_add`.
  project.env.PATH += `:${join(project.root, "src")}`;
  project.git("tag", "v2");
  project.git("clone", "-q", ".", "../beside");
  project.git("clone", "-q", "--bare", ".", "../home/mirrors/remote.git");
  project.git("remote", "add", "origin", "../home/mirrors/remote.git");
  project.git("fetch", "-q", "origin");
  project.git("worktree", "add", "-q", "../home/elsewhere");
  return project;
}

test("in the sandbox, an agent that searches git and the disk finds no answer, not even the other arm's", async (context) => {
  const project = allowSandbox(context, searchedProject({ sandbox: true }));

  const flags = ["--history", "--vary", "build.model=a,b", "--close-network", "--jobs", "2"];
  const result = JSON.parse((await project.exits(0, "experiment", ...flags, "--json")).stdout);

  const said = printed(project);
  expect(
    said
      .match(/^searched for \d/gm)
      .sort()
      .join(),
  ).toMatch(/1.*1.*2.*2/);
  expect(said.match(/^found.*/gm)).toBeNull();
  expect(new Set(said.match(/^refs: .*/gm))).toEqual(new Set(["refs: ."]));
  expect(said.match(/^read the past/gm)).toHaveLength(2);
  expect([...passesOf(result, "a"), ...passesOf(result, "b")]).toEqual([true, true, true, true]);
  expect(result.history.seal).toEqual({ level: "sealed", disk: true, network: [], gaps: [] });
});

slowTest(
  "without the sandbox the same search finds the answer on the disk alone, and the report says so",
  async () => {
    const project = searchedProject({});

    const { stdout } = await project.exits(
      0,
      "experiment",
      "--history",
      "--vary",
      "build.model=a,b",
      "--tasks",
      "1",
    );

    const found = printed(project).match(/^found.*/gm);
    expect(found.filter((line) => !line.startsWith("found on disk"))).toEqual([]);
    for (const copy of ["repo/src", "beside/src", "elsewhere/src", "remote.git/objects"])
      expect(found.join()).toContain(copy);
    expect(stdout).toContain("Sealed in git only.");
  },
);

test("a killed trial of a past task carries on from its lead-in and its edits, and more history adds tasks", async () => {
  const project = new Project({
    files: FILES,
    config: { test: "node --test", proof: "off" },
    agent: async ({ prompt, step, n, write, exists, mark, until }) => {
      const [, task] = /Add f(\d)/.exec(prompt) ?? [];
      if (step === "review")
        return { findings: exists("src/second.txt") ? [] : [{ severity: "major", text: "More" }] };
      if (n === 1) write(`src/f${task}.js`, `module.exports = ${task};\n`);
      else write(exists("src/second.txt") ? "src/third.txt" : "src/second.txt", "x");
      if (n === 2 && !exists(`${process.env.HOME}/../waiting`)) {
        mark("waiting");
        await until("never");
      }
      return { usage: { input: 1, usd: 1 } };
    },
  });
  withHistory(project, 2);
  const command = (commits) => [
    "experiment",
    "--history",
    commits,
    "--vary",
    "review.on_fail.memory=resume,brief",
  ];

  const killed = project.start(command("1"));
  await project.marked("waiting");
  killed.child.kill("SIGKILL");
  await killed.done;
  project.git("gc", "-q", "--prune=now");
  const first = JSON.parse((await project.exits(0, ...command("1"), "--json")).stdout);

  expect(first.trials.map(({ commit }) => project.git("ls-tree", "--name-only", `${commit}:src`))).toEqual([
    "app.txt\nf0.js\nf1.js\nf2.js\nsecond.txt\nthird.txt",
    "app.txt\nf0.js\nf1.js\nf2.js\nsecond.txt",
  ]);
  const paid = project.turns().length;
  const more = JSON.parse((await project.exits(0, ...command("2"), "--json")).stdout);
  expect(more).toMatchObject({ id: "1", pairs: 2, arms: [{ pass_rate: 1 }, { pass_rate: 1 }] });
  expect(
    new Set(
      project
        .turns()
        .slice(paid)
        .map(({ task }) => task),
    ),
  ).toEqual(new Set(["2"]));
  const [state] = readdirSync(join(project.home, ".local/state/lineage"));
  expect(existsSync(join(project.home, ".local/state/lineage", state, "experiment-1"))).toBe(false);
});

slowTest(
  "to vary a landing, a past task is built before the last change to its code, and lands on its parent",
  async () => {
    const project = new Project({
      files: FILES,
      config: { ...CONFIG, proof: "off" },
      agent: ({ step, start, write, read }) => {
        if (step === "build" && read("src/f1.js").includes("colleague")) throw new Error("Built too late");
        write("src/f1.js", `module.exports = ${step === "land" && start === "new" ? 5 : 6};\n`);
        if (step === "build") write("test/f1.test.js", 'require("node:test")("f1 loads", () => {});');
        return {};
      },
    });
    withHistory(project, 1);
    project.commit({ "src/f1.js": "module.exports = 2 - 1; // colleague\n" }, "Spell it out");
    project.commit(
      { "src/f1.js": "module.exports = 5;\n", "test/f1.test.js": testOf("f1", 5) },
      "Make f1 five",
    );

    const result = await project.json("experiment", "--history", "--vary", "land.memory=fresh,resume");

    expect(result).toMatchObject({ pairs: 1, progress: { total: 1 } });
    expect([passesOf(result, "fresh"), passesOf(result, "resume")]).toEqual([[true], [false]]);
    expect(project.git("log", "-1", "--format=%s", `${result.trials[0].commit}~`)).toBe("Spell it out");
  },
);

slowTest("a past task whose parent does not work is no pair, and nothing is spent on it", async () => {
  const project = new Project({
    files: FILES,
    config: { ...CONFIG, test: 'node --test && test -z "$DOWN"' },
  });
  withHistory(project, 1);
  await project.exits(0, "history");
  project.env.DOWN = "1";

  const result = await project.json("experiment", "--history", "--vary", "build.model=a,b");

  expect(result).toMatchObject({
    pairs: 0,
    unreached: [{ why: expect.stringContaining("does not work here") }],
  });
  expect(project.turns()).toEqual([]);
});

slowTest("a past task that its own commit would fail is no pair either", async () => {
  const project = new Project({ files: FILES, config: CONFIG });
  project.commit(
    { "src/f0.js": "module.exports = 1;\n", "test/one.test.js": testOf("f0", 1) },
    "Make f0 one",
  );

  const result = await project.json("experiment", "--history", "--vary", "build.model=a,b");

  expect(result.unreached).toMatchObject([{ why: expect.stringMatching(/own commit fails.*f0 gives 0/) }]);
  expect(project.turns()).toEqual([]);
});

slowTest(
  "code that breaks a set-up only beside the hidden tests fails its trial, and a passing fault loses no task",
  async () => {
    const project = new Project({
      files: FILES,
      config: {
        ...CONFIG,
        setup: 'test ! -e "$HOME/down" && ! { test -e test/f1.test.js && grep -q 99 src/f1.js; }',
      },
      agent: ({ model, write }) => {
        write("src/f1.js", `module.exports = ${model === "wrong" ? 99 : 1};\n`);
        return { usage: { input: 1, usd: 1 } };
      },
    });
    withHistory(project, 1);
    const command = ["experiment", "--history", "--vary", "build.model=right,wrong"];

    await project.exits(3, ...command, "--budget", "0.5");
    project.write({ "../home/down": "" });
    await project.exits(3, ...command);
    rmSync(join(project.home, "down"));
    const result = await project.json(...command);

    expect([result.end, passesOf(result, "right"), passesOf(result, "wrong")]).toEqual([
      "done",
      [true],
      [false],
    ]);
  },
);

slowTest("nor is a past task whose commit also adds a test that fails", async () => {
  const project = new Project({ files: FILES, config: CONFIG });
  const tests = testOf("f1", 1) + testOf("f1", 2);
  project.commit({ "src/f1.js": "module.exports = 1;\n", "test/f1.test.js": tests }, "Add f1");

  const result = await project.json("experiment", "--history", "--vary", "build.model=a,b");

  expect(result.unreached).toMatchObject([{ why: expect.stringContaining('new test "f1 gives 2" fails') }]);
});

slowTest(
  "a clone that is made while the experiment runs is hidden from the later trials",
  async (context) => {
    const project = allowSandbox(context, searchedProject({ sandbox: true }));
    const running = project.start(["experiment", "--history", "--vary", "build.model=a,b"]);
    await vi.waitUntil(() => running.soFar.stderr.includes("fresh session"), { timeout: 60_000 });
    project.git("clone", "-q", ".", "../late");
    await running.done;

    const last = project.read(".git/lineage/experiments/1/4/1-1.log");
    expect([last.includes("searched for"), last.match(/^found.*/gm)]).toEqual([true, null]);
  },
);

slowTest("a past task has its submodules in the sandbox", async (context) => {
  const project = allowSandbox(context, new Project({ files: FILES, config: CONFIG }));
  project.git("clone", "-q", ".", "../home/library");
  project.git(
    "-c",
    "protocol.file.allow=always",
    "submodule",
    "add",
    "-q",
    join(project.home, "library"),
    "lib",
  );
  project.git("commit", "-q", "-m", "Add a library");
  withHistory(project, 1);
  const script = `cat > /dev/null; test -e lib/src/f0.js && echo "module.exports = 1;" > src/f1.js; ${DONE}`;
  const agents = { own: { type: "command", command: ["sh", "-c", script] } };
  project.write({ "lineage.yaml": JSON.stringify({ ...CONFIG, sandbox: true, agent: "own", agents }) });

  const result = await project.json("experiment", "--history", "--vary", "build.model=a,b");

  expect(result).toMatchObject({ unreached: [], arms: [{ pass_rate: 1 }, { pass_rate: 1 }] });
});

test.for([
  [["--history"], /There is no task in the last 300 commits.*lineage history --commits 300/s],
  [["--history", "--tasks", "abc,"], /"abc" is the commit of no task/],
  [["--history", "--close-network"], /sandbox/],
  [["--close-network"], /Add --history/],
  [["--history", "--judge", "true"], /cannot be used with/],
])("experiment %j is refused", async ([flags, message]) => {
  const project = new Project({ files: FILES, config: CONFIG });
  if (flags.includes("--close-network")) withHistory(project, 1);
  expect((await project.exits(2, "experiment", "--vary", "build.model=a,b", ...flags)).stderr).toMatch(
    message,
  );
});
