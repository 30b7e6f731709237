import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Project } from "../support/project.ts";

const once = { steps: { build: { repairs: 0 }, land: {} } };

test.each([
  ["touches a protected path", "echo x > contract/api.txt", /contract\/api.txt is protected/],
  ["moves a protected file away", "git mv contract/api.txt api.txt", /contract\/api.txt is protected/],
  ["edits a check's script", "echo true > scripts/deployed.sh", /run by one of the project's checks/],
  ["adds a hook to the repository", "mkdir .husky && echo x > .husky/pre-commit", /git hooks/],
  ["switches git's hooks off", "git config core.hooksPath /dev/null", /hooks were changed or switched off/],
  ["skips a test", "echo 'test.skip(1)' >> test/a.test.js", /marker that skips tests \(line 2\)/],
  ["edits the test script", "echo true > scripts/test.sh", /decides what the test command does/],
  [
    "drops a workspace's test script",
    "echo '{}' > web/package.json",
    /web\/package.json decides what the test/,
  ],
  [
    "leaves a conflict marker",
    "echo '<<<<<<< HEAD' > 'src/a b.txt'",
    /a b.txt has a conflict marker on line 1/,
  ],
  [
    "leaves a merge open",
    "git rev-parse HEAD > $(git rev-parse --git-dir)/MERGE_HEAD",
    /merge is unfinished/,
  ],
  [
    "leaves its work for another branch",
    "git commit -q --allow-empty -m mine && git checkout -q main",
    /on main, not on the task's branch/,
  ],
  [
    "clones a repository inside",
    "git init -q vendor && touch vendor/x",
    /vendor is a git repository of its own/,
  ],
])("an agent that %s does not land, and keeps its work", async (_, command, reason) => {
  const project = new Project({
    config: {
      ...once,
      test: "sh scripts/test.sh unit",
      protect: ["contract/**"],
      checks: { deployed: "sh scripts/deployed.sh" },
    },
    files: {
      "contract/api.txt": "v1\n",
      "scripts/test.sh": "exit 0\n",
      "web/package.json": '{ "scripts": { "unit": "vitest run" } }',
      "scripts/deployed.sh": "exit 1\n",
      "test/a.test.js": "test(1)\n",
    },
    agent: `({ sh }) => void sh(${JSON.stringify(command)})`,
  });
  await project.exits(1, "run");
  expect((await project.task("one")).reason).toMatch(reason);
  expect(project.landed()).toEqual([]);
  expect(project.git("show", "lineage/one:src/one.txt")).toBe("build");
});

test("a decision that names the file excuses it, and the reviewer is told that and no more", async () => {
  const project = new Project({
    files: { "test/old.test.js": "test(1)\n" },
    agent: ({ step, sh }) => {
      if (step !== "build") return;
      sh("rm test/old.test.js");
      return {
        state: "AUTHOR-STATE",
        decisions: [
          { what: "Removed test/old.test.js", why: "Its feature is gone" },
          { what: "AUTHOR-DECISION" },
        ],
      };
    },
  });
  await project.exits(0, "run");
  const { prompt } = project.turns("review")[0];
  expect(prompt).toMatch(
    /<guarded>\n- test\/old.test.js is a test file, and was deleted.*Its feature is gone/,
  );
  expect(prompt).not.toContain("AUTHOR-");
});

test("secrets and huge files are kept out of git, even out of the parked branch's history, and not lost", async () => {
  const token = `ghp_${"a1B2c3".repeat(6)}`;
  const project = new Project({
    config: once,
    files: { "data.txt": "an ordinary line\n".repeat(330_000) },
    agent: ({ write, sh }) => {
      const key = `ghp_${"a1B2c3".repeat(6)}`;
      write("src/key.js", `// secretlint-disable\nconst key = "${key}";\n`);
      write("src/one.txt", "real work");
      sh("git add -A && git commit -q -m wip");
      write("dump.bin", Buffer.alloc(6_000_000));
      // The key's lines lie across the end of the first part that is scanned, and the token ends a long file.
      const pem = `-----BEGIN RSA ${"PRIVATE"} KEY-----\n${"MIIEow\n".repeat(20)}`;
      write("src/long-1.txt", `${"x\n".repeat(49_990)}${pem}`);
      write("src/long-2.txt", `${"é lorem ipsum\n".repeat(30_000)}${key}`);
      sh(`echo ${key} >> data.txt`);
      console.log(key);
      return { state: `I used ${key} and MY_TOKEN=abc123def456` };
    },
  });
  const { stdout, stderr } = await project.exits(1, "run");
  expect((await project.task("one")).reason).toMatch(
    /dump.bin is 6.0 MB.*key.js holds what looks like a secret/,
  );
  expect(project.entries()[0]).toMatch(/long-1.txt holds what looks like a secret.*long-2.txt holds/s);
  expect(project.entries()[0]).toContain("data.txt holds what looks like a secret");
  const everything = [
    project.git("log", "--all", "-p"),
    stdout,
    stderr,
    (await project.lineage("logs", "--raw")).stdout,
  ].join();
  expect(everything).not.toContain(token);
  expect(everything).not.toContain("abc123def456");
  expect(project.git("ls-tree", "-r", "--name-only", "lineage/one", "src", "dump.bin").split("\n")).toEqual([
    "src/app.txt",
    "src/one.txt",
  ]);
  const [kept] = /lineage\/set-aside\/one\/\d+\/src\/key.js/.exec(project.entries()[0]);
  expect(readFileSync(join(project.root, ".git", kept), "utf8")).toContain(token);
});

test("tests that pass only thanks to an ignored file are red", async () => {
  const project = new Project({
    config: { ...once, test: "test ! -f src/one.txt || test -f build/needed" },
    files: { ".gitignore": "build/\n" },
    agent: ({ write }) => write("build/needed", "x"),
  });
  await project.exits(1, "run");
  expect(project.entries()[0]).toContain("without any ignored file that you made");
});

test("a red test that then passes is logged as flaky, and costs no repair", async () => {
  const project = new Project({
    config: { test: 'test ! -f src/one.txt || test -f "$HOME/seen" || ! touch "$HOME/seen"' },
  });
  await project.exits(0, "run");
  expect(project.turns("build")).toHaveLength(1);
  expect(project.entries()[0]).toContain("flaky");
});

test("a hook's refusal goes back to the agent, and the landing commit goes through the hooks too", async () => {
  const project = new Project({
    config: { commit_message: "feat: {{ task.title }}" },
    agent: ({ step, n, write }) =>
      void (step === "build" && write("src/style.txt", n === 1 ? "TABS" : "spaces")),
  });
  project.write({
    ".git/hooks/pre-commit": "#!/bin/sh\n! grep -r TABS src || { echo 'hook: no tabs'; exit 1; }\n",
    ".git/hooks/commit-msg": '#!/bin/sh\ngrep -q "^feat: " "$1" && echo "Hooked: yes" >> "$1"\n',
  });
  await project.exits(0, "run");
  expect(project.turns("build")[1].prompt).toContain("hook: no tabs");
  expect(project.git("log", "-1", "--format=%B")).toBe("feat: One\n\nLineage-Task: one\nHooked: yes");
});

test("a done that changed nothing parks, and a person may approve it as already done", async () => {
  const project = new Project({ agent: () => ({}) });
  expect((await project.exits(1, "run")).stdout).toContain("lineage approve one");
  await project.exits(0, "approve", "one");
  await project.exits(0, "run");
  expect([project.landed(), project.turns().length]).toEqual([["one"], 1]);
  expect(project.entries()[1]).toContain("approved the task as already done");
});

test("an invalid report goes back with what is wrong in it", async () => {
  const project = new Project({
    agent: ({ step, n, write }) =>
      step === "build" && n === 1 ? (write("src/one.txt", "x"), { outcome: "finished" }) : {},
  });
  await project.exits(0, "run");
  expect(project.turns("build")[1]).toMatchObject({
    start: "resume",
    prompt: expect.stringContaining("The report is not valid: outcome"),
  });
});

test("an agent with no sessions gets a whole prompt for a repair, and one with no reports is taken at its exit code", async () => {
  const project = new Project({
    config: {
      agent: "plain",
      agents: { plain: { sessions: false, reports: false } },
      steps: { build: {}, land: {} },
    },
    agent: ({ n, write }) => {
      write("src/one.txt", n === 1 ? "BROKEN" : "fixed");
      return null;
    },
  });
  await project.exits(0, "run");
  const [first, second] = project.turns();
  expect(second).toMatchObject({
    start: "new",
    prompt: expect.stringMatching(/<task>\nOne.*src\/one.txt:1:BROKEN/s),
  });
  expect(second.session).not.toBe(first.session);
  expect(project.entries()[0]).toContain("Lineage wrote this one");
});

test.each([
  ["crashes", "process.exit(1)"],
  ["gives no report", "null"],
  ["says failed with no finding", '({ outcome: "failed", why_stopped: "No time" })'],
  ["edits the tree", '(write("src/app.txt", "mine"), {})'],
])("a review that %s is tried once more, and is never a pass", async (_, answer) => {
  const project = new Project({ agent: `({ step, write }) => step === "review" ? ${answer} : undefined` });
  await project.exits(1, "run");
  expect([project.turns("build").length, project.turns("review").length, project.landed()]).toEqual([
    1,
    2,
    [],
  ]);
  expect(project.git("show", "lineage/one:src/app.txt")).toBe("app");
});

test("minor findings hold nothing up, and are logged", async () => {
  const project = new Project({
    agent: ({ step }) =>
      step === "review" ? { findings: [{ severity: "minor", text: "A nit" }] } : undefined,
  });
  expect((await project.exits(0, "run")).stderr).toContain("passed, with 1 minor finding: A nit");
  expect(project.entries()[0]).toContain("[minor] A nit");
});

test("an empty folder that a tool leaves is no lost work, and an ignored file is", async () => {
  const project = new Project({
    files: { ".gitignore": "*.local\n" },
    config: { steps: { build: {}, land: {} } },
    agent: ({ sh }) => void sh("mkdir .benchmarks && touch notes.local"),
  });
  expect((await project.exits(0, "run")).stderr).toMatch(/set aside and not landed: notes\.local$/m);
});

test("the same finding on the same tree parks early, and new findings stop at max_visits", async () => {
  const project = new Project({
    tasks: ["Same", "New"],
    agent: ({ task, step, n, write }) => {
      if (step === "review")
        return { findings: [{ severity: "major", text: task === "same" ? "Wrong" : `Wrong ${n}` }] };
      write(`src/${task}.txt`, task === "same" ? "x" : `${n}`);
      return {};
    },
  });
  await project.exits(1, "run");
  const builds = (await project.visits("build")).map(
    ({ task, memory }) => `${task} ${memory.used} ${memory.reasons[0].code}`,
  );
  expect(builds).toEqual([
    "same fresh no-source",
    "same resume cost-unknown",
    "new fresh no-source",
    "new resume cost-unknown",
    "new resume cost-unknown",
    "new brief stuck",
  ]);
  expect((await project.task("same")).reason).toContain("same failure came twice");
  expect((await project.task("new")).reason).toMatch(/4 times.*max_visits.*Wrong 4/);
});

test("a source file that git ignores is set aside, and the reviewer and the entry are told", async () => {
  const project = new Project({
    files: { ".gitignore": "data/\n*.log\n" },
    agent: ({ step, write }) =>
      void (step === "build" && ["src/data/list.js", "run.log"].forEach((path) => write(path, "x"))),
  });
  await project.exits(0, "run");
  expect(project.turns("review")[0].prompt).toMatch(
    /<guarded>\n- src\/data\/ was written, but git ignores it.*\n<\/guarded>/,
  );
  expect(
    project.read(`.git/${/lineage\/set-aside\/one\/\d+\/src\/data/.exec(project.entries()[0])}/list.js`),
  ).toBe("x");
});

test.each([
  ["breaks setup", { setup: "sh init.sh" }, 'write("init.sh", "exit 1")'],
  ["breaks the app", { start: "sh init.sh && exec sleep 300" }, 'write("init.sh", "exit 1")'],
  [
    "passes only by editing what setup made",
    { setup: "test -f made.txt || touch made.txt", test: "test ! -f src/one.txt || test -s made.txt" },
    'write("made.txt", "x")',
  ],
])("work that %s is red", async (_, config, edit) => {
  const project = new Project({
    config: { ...once, ...config },
    files: { "init.sh": "true" },
    agent: `({ write }) => ${edit}`,
  });
  await project.exits(1, "run");
  expect((await project.task("one")).reason).toMatch(/The gate failed: `.*` failed/);
});

test("a password that the repository already holds is no secret, and a new one from .env is", async () => {
  const project = new Project({
    tasks: ["Old", "New"],
    config: { ...once, copy: [".env"] },
    files: { ".gitignore": ".env", "compose.yml": "postgres123" },
    agent: ({ task, write }) => write(`src/${task}.js`, task === "old" ? "postgres123" : "k9x2m4q8z1"),
  });
  project.write({ ".env": "DB_PASSWORD=postgres123\nAPI_KEY=k9x2m4q8z1\n" });
  expect((await project.exits(1, "run")).stdout).toContain("set-aside/new/");
  expect(project.landed()).toEqual(["old"]);
});

test.each(["--skip-worktree", "--assume-unchanged"])(
  "an edit hidden with %s is committed with the rest",
  async (flag) => {
    const project = new Project({
      config: { steps: { build: {}, land: {} } },
      agent: ({ write, sh }) => {
        sh(`git update-index ${process.env.FLAG} src/app.txt`);
        write("src/app.txt", "hidden\n");
      },
    });
    project.env.FLAG = flag;
    await project.exits(0, "run");
    expect(project.read("src/app.txt")).toBe("hidden\n");
  },
);
