import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findProcess } from "../../src/system/process/table.ts";
import { slowTest } from "../support/full.ts";
import { Project } from "../support/project.ts";

/** All of the user's that an experiment could disturb. */
function snapshotOf(project) {
  const files = readdirSync(project.root, { recursive: true, withFileTypes: true })
    .filter((each) => each.isFile() && !/\.git(\/|$)/.test(each.parentPath))
    .map((each) => join(each.parentPath, each.name));
  return {
    refs: project.git("for-each-ref"),
    worktrees: project.git("worktree", "list"),
    status: project.git("status", "--porcelain"),
    files: Object.fromEntries(files.map((path) => [path, readFileSync(path, "utf8")])),
  };
}

const count = (turns, fields) =>
  turns.filter((turn) => Object.entries(fields).every(([key, value]) => turn[key] === value)).length;

test("land.memory on the default line pairs the tasks that conflict, and leaves the user's own as it was", async () => {
  const project = new Project({
    tasks: ["One", "Apart", "Two"],
    files: { ".gitignore": "progress.md\n" },
    config: { via: "pr", notify: 'touch "$HOME/notified"' },
    agent: ({ task, step, start, write, exists }) => {
      if (exists("hidden")) throw new Error("The judge's files are in an agent's worktree");
      if (step === "build") write(task === "apart" ? "src/apart.txt" : "src/list.txt", `${task}\n`);
      if (step === "land") write("src/list.txt", start === "new" ? "one\ntwo\n" : "two\n");
      return { usage: { input: 10, output: 10, usd: step === "land" && start !== "new" ? 3 : 1 } };
    },
  });
  // A run would tick this backlog and write this summary in the user's checkout, and push this branch.
  project.git("rm", "-q", "--cached", "TODO.md");
  project.git("commit", "-q", "-m", "Keep the backlog out of git");
  project.git("branch", "lineage/two", "HEAD~");
  project.git("init", "-q", "--bare", "../remote.git");
  project.git("remote", "add", "origin", "../remote.git");
  project.write({ "hidden/judge.sh": "grep -qx one src/list.txt" });
  const before = snapshotOf(project);
  const command = ["experiment", "--vary", "land.memory=fresh,resume", "--judge", "sh hidden/judge.sh"];

  const dry = (await project.exits(0, ...command, "--dry-run")).stdout;
  expect(dry).toMatch(/up to 4 trials.*roughly \$\d.*only for a conflict.*At most 2 pairs/s);
  expect(project.turns()).toEqual([]);

  const { stdout } = await project.exits(0, ...command);
  expect(stdout).toMatch(/Cost +\$2\.00 +\$4\.00.*Pass rate +100% +0%.*Not enough data/s);
  expect(stdout).toMatch(/No pair from one, apart: It landed without.*Spent in all: 200 tokens, \$12\.00/s);
  const built = project.turns("build").at(-1).session;
  expect(
    project
      .turns("land")
      .map(({ start, parent }) => [start, parent])
      .sort(),
  ).toEqual([
    ["fork", built],
    ["new", undefined],
  ]);
  expect(snapshotOf(project)).toEqual(before);
  expect([project.has("../home/notified"), project.git("ls-remote", "origin")]).toEqual([false, ""]);
  expect(project.read(".git/lineage/experiments/1/4/3-1.prompt.md")).toContain("no longer fits");
  expect(await project.json("status")).toMatchObject({
    tasks: [{ state: "open" }, { state: "open" }, { state: "open" }],
    usage: { usd: null },
  });

  expect((await project.exits(0, ...command)).stdout).toBe(stdout);
  expect((await project.exits(0, "experiment", "1", "--markdown")).stdout).toContain(
    "| Cost | $2.00 | $4.00 |",
  );
  expect(project.turns()).toHaveLength(10);
});

test("stopped by its budget, by Ctrl-C and by kill -9, an experiment carries on and counts each turn once", async () => {
  const project = new Project({
    config: {
      steps: { plan: {}, ok: { do: "approve" }, build: { from: "plan", memory: "resume" }, land: {} },
    },
    agent: async ({ step, n, write, mark, until }) => {
      if (step === "build") write(`src/turn-${n}.txt`, "x");
      if (step === "build" && n < 3) {
        mark(`turn-${n}`);
        await until("never");
      }
      return { usage: { input: 10, output: 10, usd: 1 } };
    },
  });
  const before = snapshotOf(project);
  const command = ["experiment", "--vary", "build.model=a,b"];

  const paused = await project.exits(3, ...command, "--budget", "0.5");
  expect(paused.stderr).toContain("To carry on: lineage experiment --vary build.model=a,b --budget 0.5");
  expect(snapshotOf(project)).toEqual(before);

  const interrupted = project.start(command);
  await project.marked("turn-1");
  interrupted.child.kill("SIGINT");
  expect((await interrupted.done).code).toBe(130);
  expect(snapshotOf(project)).toEqual(before);

  const killed = project.start(command);
  const agent = await project.marked("turn-2");
  killed.child.kill("SIGKILL");
  await killed.done;
  expect(await project.json("experiment")).toMatchObject({ finished: false, pairs: 0 });

  const result = JSON.parse((await project.exits(0, ...command, "--json")).stdout);
  expect(result).toMatchObject({ id: "1", finished: true, pairs: 1, usage: { usd: 3 } });
  expect(result.arms.map(({ paused: trials }) => trials).sort()).toEqual([0, 1]);
  const [first, second] = result.trials.map(({ commit }) =>
    project.git("ls-tree", "--name-only", `${commit}:src`),
  );
  expect([first, second]).toEqual(["app.txt\nturn-1.txt\nturn-2.txt\nturn-3.txt", "app.txt\nturn-4.txt"]);
  // Each arm forked the plan once. The stopped one went on in its own fork.
  const [plan, ...builds] = project.turns();
  expect(builds.map(({ start, parent }) => parent ?? start)).toEqual([
    plan.session,
    "resume",
    "resume",
    plan.session,
  ]);
  expect(new Set(builds.slice(0, 3).map(({ session }) => session)).size).toBe(1);
  expect(findProcess(agent)).toBeUndefined();
  expect(snapshotOf(project)).toEqual(before);
});

test("arms of an on_fail setting part where a task is sent back, and an outage pauses them", async () => {
  const project = new Project({
    tasks: ["Flawed", "Sound", "Down 1", "Down 2", "Down 3", "Spared"],
    agent: ({ task, step, n, write }) => {
      if (task.startsWith("down")) return { outcome: "blocked", why_stopped: "The API is down" };
      if (step === "build") write("src/work.txt", `${n}`);
      const fails = task === "flawed" && step === "review" && n === 1;
      return { findings: fails ? [{ severity: "major", text: "Wrong" }] : [], usage: { input: 1, usd: 1 } };
    },
  });
  const command = ["experiment", "--vary", "review.on_fail.memory=resume,brief", "--json"];

  const stopped = JSON.parse((await project.exits(3, ...command, "--budget", "2.5")).stdout);
  expect(stopped).toMatchObject({ trials: [], usage: { usd: 3 } });

  const { stdout, stderr } = await project.exits(3, ...command);
  expect(JSON.parse(stdout)).toMatchObject({
    pairs: 1,
    lead_in_usd: 2,
    arms: [
      { usd: 2, reviews: 2, pass_rate: 1, modes: { resume: 1 } },
      { usd: 2, reviews: 2, pass_rate: 1, modes: { brief: 1 } },
    ],
    unreached: [{ task: "sound", why: 'It landed without being sent back by "review".' }, {}, {}, {}],
  });
  expect(stderr).toContain("3 tasks in a row failed the same way");
  const [built, ...fixes] = project.turns("build").filter(({ task }) => task === "flawed");
  expect(fixes.map(({ start, parent }) => parent ?? start).sort()).toEqual([built.session, "new"].sort());
  const { plan } = JSON.parse(project.read(".git/lineage/experiments/1/experiment.json"));
  expect(plan.arms.map(({ inherits }) => inherits)).toEqual([true, false]);
});

test("an agent that cannot fork runs whole arms, and one that falls back is shown", async () => {
  const project = new Project({
    tasks: ["Hopeless", "One"],
    config: {
      agents: { scripted: { sessions: false } },
      steps: { plan: {}, build: { from: "plan" }, land: {} },
    },
    agent: ({ task }) => (task === "hopeless" ? { outcome: "blocked", why_stopped: "No key" } : undefined),
  });

  const { stdout, stderr } = await project.exits(0, "experiment", "--vary", "build.memory=fresh,resume");

  expect(stderr).toMatch(/cannot resume a session, so arm resume will fall back.*hopeless: up to "build"/s);
  const turns = project.turns();
  expect([count(turns, { task: "hopeless" }), count(turns, { task: "one", step: "plan" })]).toEqual([1, 2]);
  expect(stdout).toContain(
    'Arm resume fell back from resume to brief at "build" in 1 of 1 trial: agent "scripted" cannot resume',
  );
  expect(stdout).toContain("resume against fresh: Not tested");
  expect(stdout).toContain("No pair from hopeless: The agent is blocked: No key.");
  expect(stdout).toMatch(/Cost +– +–/);
  expect(project.git("log", "--all", "--format=%s")).toBe("Start");
});

test("with --jobs, tasks run side by side on ports of their own, and fewer jobs carry each on where it was", async () => {
  const project = new Project({
    tasks: ["One", "Two", "Three"],
    config: { steps: { plan: {}, build: { from: "plan", memory: "resume" }, land: {} } },
    agent: async ({ task, step, n, write, mark, until }) => {
      if (step === "build") write(`src/turn-${n}.txt`, "x");
      if (step === "build" && n === 1 && task !== "three") {
        mark(task);
        await until("never");
      }
      return { usage: { input: 1, usd: 1 } };
    },
  });
  const before = snapshotOf(project);
  const command = ["experiment", "--vary", "build.model=a,b"];

  const killed = project.start([...command, "--jobs", "2"]);
  await Promise.all([project.marked("one"), project.marked("two")]);
  killed.child.kill("SIGKILL");
  await killed.done;
  const result = JSON.parse((await project.exits(0, ...command, "--json")).stdout);

  expect(result).toMatchObject({ id: "1", pairs: 3, usage: { usd: 9 } });
  const placesOf = (id) => [
    ...new Set(
      project.turns().flatMap(({ task, slot, directory }) => (task === id ? `${slot} ${directory}` : [])),
    ),
  ];
  expect([placesOf("one"), placesOf("two")]).toEqual([
    [expect.stringMatching(/^0 /)],
    [expect.stringMatching(/^1 /)],
  ]);
  const built = result.trials
    .filter(({ task }) => task === "two")
    .map(({ commit }) => project.git("ls-tree", "--name-only", `${commit}:src`));
  expect(built).toEqual(["app.txt\nturn-1.txt\nturn-2.txt", "app.txt\nturn-3.txt"]);
  expect(snapshotOf(project)).toEqual(before);
});

test("no arm gets what another added to set-up's files, and more tasks are added to a finished experiment", async () => {
  const project = new Project({
    tasks: ["One", "Two"],
    files: { ".gitignore": "node_modules\n" },
    config: { setup: "mkdir -p node_modules", test: "touch left-by-tests", steps: { build: {}, land: {} } },
    agent: ({ write, exists, sh }) => {
      if (exists("node_modules/added")) return { outcome: "blocked", why_stopped: "Another arm was here" };
      write("node_modules/added", "x");
      write("src/work.txt", "x");
      sh("touch left-by-tests");
      return {};
    },
  });
  const command = ["experiment", "--vary", "build.model=a,b", "--tasks"];

  await project.exits(0, ...command, "1");
  const result = await project.json(...command, "2");

  expect(result).toMatchObject({ id: "1", pairs: 2, arms: [{ pass_rate: 1 }, { pass_rate: 1 }] });
  expect(project.turns().map(({ task }) => task)).toEqual(["one", "one", "two", "two"]);
  for (const { commit } of result.trials)
    expect(project.git("ls-tree", commit)).not.toContain("left-by-tests");
  expect((await project.json(...command, "two,")).id).toBe("2");
});

slowTest("an arm that always fails is a result, and pauses nothing", async () => {
  const project = new Project({
    tasks: ["One", "Two", "Three", "Four"],
    config: { steps: { build: {}, land: {} } },
    agent: async ({ task, model, mark, until }) => {
      if (model === "idle") return {};
      // Three tasks meet an idle arm first, and none lands until all have come to this one.
      mark(task);
      for (const each of ["one", "two", "three", "four"]) await until(each);
    },
  });

  const result = await project.json("experiment", "--vary", "build.model=busy,idle,idle,idle", "--jobs", "4");

  expect([result.end, ...result.arms.map(({ pass_rate }) => pass_rate)]).toEqual(["done", 1, 0, 0, 0]);
});

slowTest("the report says when an arm resumed after the cache had expired", async () => {
  const project = new Project({
    config: { steps: { plan: {}, build: { from: "plan" }, land: {} } },
    agent: ({ step }) => (step === "plan" ? { usage: { input: 1, usd: 1 } } : undefined),
  });
  const command = ["experiment", "--vary", "build.memory=fresh,resume"];
  // Each stop leaves a lead-in to cool, and only one is run again.
  for (const hours of [0, 2]) {
    project.secondsAhead = hours * 3600;
    await project.exits(3, ...command, "--budget", "0.5", "--seed", "1");
  }
  project.secondsAhead = 4 * 3600;

  const { stdout } = await project.exits(0, ...command);

  expect(stdout).toContain("Arm resume began 1 trial after its session's cache had expired");
  expect(stdout).not.toContain("Arm fresh began");
});

test("a red base stops an experiment, and its advice names no folder that is gone", async () => {
  const project = new Project({ files: { "src/app.txt": "BROKEN" } });
  const { stderr } = await project.exits(1, "experiment", "--vary", "build.model=a,b");
  expect(stderr).toContain("fresh clone");
  expect(stderr).not.toContain("experiment-1");
});
