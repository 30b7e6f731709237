import { existsSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { HOSTS } from "../hosts/both.ts";
import { needRunner } from "../runners/support.ts";
import { allowSandbox } from "../support/bubblewrap.ts";
import { slowTest } from "../support/full.ts";
import { Sandbox } from "../support/project.ts";
import { feature, PastProject, testFile } from "./support.ts";

const titlesOf = ({ tasks }) => tasks.map(({ title }) => title);
const withBody = (name, body) => ({
  [`lib/${name}.mjs`]: `export const ${name} = 1;\n`,
  [`test/${name}.test.mjs`]: testFile(body, 'import fs from "node:fs";'),
});

test("it finds a task in three runs of its own tests, gives every other commit a cause, and keeps it all", async () => {
  const project = new PastProject({
    config: { setup: 'echo >> "$HOME/setups"; mkdir -p node_modules; touch node_modules/dep' },
    files: {
      "test/other.test.mjs": testFile(
        'fs.appendFileSync(process.env.HOME + "/other", "x");',
        'import fs from "node:fs";',
      ),
    },
  });
  const commit = project.add("Add one \u001b[2J(#12)\n\nSigned-off-by: A <a@example.com>", feature("one"));
  project.add("Docs", { "README.md": "Hello\n", ".lineage/notes.txt": "Own\n" });
  project.add("Untested", { "lib/extra.mjs": "export const extra = 1;\n" });
  project.add("Idle test", withBody("idle", 'test("idles", () => {});'));
  project.git("rm", "-q", "lib/one.mjs");
  project.add("Move", {
    "lib/moved.mjs": feature("one")["lib/one.mjs"],
    "test/one.test.mjs": feature("one")["test/one.test.mjs"].replace("lib/one", "lib/moved"),
  });

  const found = await project.history();
  expect(found.tasks).toEqual([
    {
      commit,
      parent: project.git("rev-parse", `${commit}^`),
      title: "Add one",
      text: "The tests use these new names: `one`.\nThey import these new files: `lib/one.mjs`.",
      origin: "message",
      thin: true,
      failed_before: ["one works"],
      by_name: true,
    },
  ]);
  expect(found.reasons).toEqual({
    Start: "root",
    Docs: "no-code",
    Untested: "no-tests",
    "Idle test": "passes-before",
    Move: "moved",
  });
  expect(["runs", "setups", "other"].map((name) => project.count(name))).toEqual([4, 1, 0]);

  const { stdout, stderr } = await project.exits(0, "history", "--skipped");
  expect(stdout).toMatch(
    /^1 task in the last 6 commits[\s\S]*1 {2}code is only moved or renamed\n +\w{10} {2}Move/,
  );
  expect(stdout).toContain("Next: lineage experiment --history 300 --ask");
  expect([stderr, project.count(), project.count("setups")]).toEqual(["", 4, 1]);
  expect((await project.history("--commits", "2")).commits).toBe(2);
  expect(project.git("status", "--porcelain")).toBe("");
  expect(project.git("worktree", "list").split("\n")).toHaveLength(1);
});

test("a merged change counts once, and a branch that parts code from tests counts as a whole", async () => {
  const project = new PastProject();
  const merge = (branch, message, fill) => {
    project.git("checkout", "-q", "-b", branch);
    fill();
    project.git("checkout", "-q", "main");
    project.git("merge", "-q", "--no-ff", "-m", message, branch);
  };
  merge("a", "Merge a", () => project.add("Add one", feature("one")));
  merge("b", "Merge pull request #2 from x/b\n\nAdd two", () => {
    for (const [path, text] of Object.entries(feature("two"))) project.add(`Write ${path}`, { [path]: text });
  });
  const found = await project.history();
  expect(titlesOf(found)).toEqual(["Add two", "Add one"]);
  expect(found.tasks[0].parent).toBe(project.git("rev-parse", "HEAD^"));
  expect(found.reasons["Merge a"]).toBe("merge");
});

test("a shallow clone with no lineage.yaml and no task says why, and bad input gets its cause", async () => {
  const origin = new PastProject();
  origin.git("rm", "-q", "lineage.yaml");
  origin.add("Add one", { ...feature("one"), "package.json": '{ "scripts": { "test": "node --test" } }' });
  const clone = new Sandbox();
  clone.git("clone", "-q", "--depth", "1", `file://${origin.root}`, ".");
  expect((await clone.exits(0, "history")).stdout).toMatch(
    /^No task in the last 1 commit[\s\S]*git fetch --deepen/,
  );
  expect((await clone.exits(2, "history", "--commits", "0")).stderr).toContain("whole number");
  expect((await clone.exits(2, "history", "--dry-run")).stderr).toContain("--dry-run is for --describe");
  rmSync(join(clone.root, "package.json"));
  expect((await clone.exits(2, "history")).stderr).toContain("lineage history --test");
  const empty = new Sandbox();
  empty.git("init", "-q");
  expect((await empty.exits(2, "history", "--test", "true")).stderr).toContain("no commit yet");
});

slowTest("flaky, red, reverted and repeated changes are no tasks, and drift loses none", async () => {
  const project = new PastProject();
  const counted = (name, check) =>
    withBody(
      name,
      `test("${name}", () => { const f = process.env.HOME + "/${name}"; fs.appendFileSync(f, "x"); const n = fs.statSync(f).size; assert(${check}); });`,
    );
  project.add("Odd runs pass", counted("odd", "n % 2 === 1"));
  project.add("Even runs pass", counted("even", "n % 2 === 0"));
  project.add("First run fails", counted("cold", "n > 1"));
  project.add("Red", withBody("red", 'test("red", () => assert.fail("never"));'));
  const drifted = feature("one");
  drifted["test/one.test.mjs"] += 'test("drifted", () => assert.fail());\n';
  const one = project.add("Add one", drifted);
  project.git("revert", "--no-edit", one);
  project.add("Add one again", drifted);
  project.git("rm", "-q", "test/one.test.mjs", "lib/one.mjs");
  project.add('Revert "Drop two"', feature("two"));
  project.git("update-index", "--add", "--cacheinfo", `160000,${one},vendor/part`);
  project.add("Submodule", feature("three"));

  const found = await project.history();
  expect(found.tasks).toMatchObject([{ commit: one, failed_before: ["one works"] }]);
  expect(found.reasons).toMatchObject({
    "Odd runs pass": "passes-before",
    "Even runs pass": "flaky",
    "First run fails": "flaky",
    Red: "fails-after",
    "Add one again": "duplicate",
    'Revert "Drop two"': "revert",
    Submodule: "submodule",
  });
});

slowTest("a failed set-up stands until --retry, and runs again only for another manifest", async () => {
  const project = new PastProject({ config: { setup: 'echo >> "$HOME/setups"; test -e "$HOME/online"' } });
  project.add("Add one", feature("one"));
  project.add("A manifest", { "package.json": "{}" });
  project.add("Add two", feature("two"));
  project.add("Add three", feature("three"));
  expect((await project.exits(0, "history")).stdout).toMatch(
    /3 {2}set-up fails\n.*exited with code 1[\s\S]*--retry/,
  );
  writeFileSync(join(project.home, "online"), "");
  expect((await project.history()).tasks).toEqual([]);
  expect((await project.history("--retry")).tasks).toHaveLength(3);
  expect([project.count("setups"), project.count()]).toEqual([3 + 2, 9]);
});

slowTest(
  "a set-up that builds runs for each side's code, and a runner with no names goes by its exit code",
  async () => {
    const project = new PastProject({
      config: { setup: "mkdir -p out && cp src/app.txt out/", test: "sh test/check.sh" },
      files: { "test/check.sh": "grep -q app out/app.txt\n" },
    });
    project.add("Say more", { "src/app.txt": "more\n", "test/check.sh": "grep -q more out/app.txt\n" });
    expect((await project.history()).tasks).toMatchObject([
      { failed_before: ["sh test/check.sh"], by_name: false },
    ]);
  },
);

slowTest("Ctrl-C, damage and two calls at once lose nothing", async () => {
  const command =
    'echo >> "$HOME/runs"; if [ -e "$HOME/hold" ] && [ ! -e test/two.test.mjs ]; then sleep 60; fi; node --test';
  const project = new PastProject({ config: { test: command } });
  project.add("Add one", feature("one"));
  const two = project.add("Add two", feature("two"));
  writeFileSync(join(project.home, "hold"), "");
  const first = project.start(["history"]);
  await vi.waitUntil(() => project.count() === 4, { timeout: 60_000 });
  first.child.kill("SIGINT");
  expect(await first.done).toMatchObject({
    code: 130,
    stderr: expect.stringMatching(/\[1\/2\].*a task[\s\S]*carries on/),
  });
  rmSync(join(project.home, "hold"));
  expect(titlesOf(await project.history())).toEqual(["Add two", "Add one"]);
  expect(project.count()).toBe(7);

  const folder = join(project.root, ".git/lineage/past-tasks");
  writeFileSync(join(folder, readdirSync(folder)[0], `${two}.json`), '{"failedBefore": [');
  for (const found of await Promise.all([project.history(), project.history()]))
    expect(found.tasks).toHaveLength(2);
  const runs = project.count();
  await project.history();
  expect(project.count()).toBe(runs);
});

slowTest("a partial clone fetches old files, and says so while it cannot", async () => {
  const origin = new PastProject();
  origin.add("Add one", feature("one"));
  origin.add("Change one", feature("one", 2));
  origin.git("config", "uploadpack.allowFilter", "true");
  const clone = new Sandbox();
  clone.git("clone", "-q", "--filter=blob:none", `file://${origin.root}`, ".");
  clone.git("remote", "set-url", "origin", join(clone.scratch, "gone"));
  expect((await clone.json("history")).skipped.map(({ reason }) => reason)).toEqual([
    "not-fetched",
    "not-fetched",
    "root",
  ]);
  clone.git("remote", "set-url", "origin", `file://${origin.root}`);
  expect(titlesOf(await clone.json("history"))).toEqual(["Change one", "Add one"]);
});

slowTest.for(["base", "branch"])(
  "a landed task comes first, with its own text and not its builder's (log: %s)",
  async (log) => {
    const project = new PastProject({
      tasks: ["Give one\n  - It must be exactly 1."],
      config: { log, steps: { build: {}, land: {} } },
      agent: ({ write }) => {
        write("lib/one.mjs", "export const one = 1;\n");
        write(
          "test/one.test.mjs",
          'import { test } from "node:test";\nimport { one } from "../lib/one.mjs";\ntest("one", () => one);\n',
        );
        return { state: "METHOD", change: { subject: "Export METHOD", body: "By this METHOD." } };
      },
    });
    await project.exits(0, "run");
    project.add(
      "Add two\n\nCallers need a second number, which they have had to work out for themselves until now.",
      feature("two"),
    );
    project.add("Add three", feature("three"));
    project.add("Empty the backlog", { "TODO.md": "- [ ] Other\n" });
    rmSync(join(project.root, ".git/lineage"), { recursive: true });
    const { tasks } = await project.history();
    expect(tasks.map(({ title, origin, thin }) => [title, origin, thin])).toEqual([
      ["Give one", "task", false],
      ["Add two", "message", false],
      ["Add three", "message", true],
    ]);
    expect(tasks[0].text).toContain("It must be exactly 1.");
    expect(JSON.stringify(tasks)).not.toContain("METHOD");
  },
);

slowTest.for(HOSTS)("on $name, the text is the issue that the commit closes", async (each, context) => {
  each.require(context);
  const project = new PastProject({ config: { host: each.name } });
  const host = await each.open(project);
  host.issue("There is no one", {
    body: "It should be 1. <!-- HIDDEN -->See https://github.com/acme/shop/pull/9",
    state: "closed",
  });
  project.add("Add one\n\nBy this METHOD. Fixes #1", feature("one"));
  project.add("Add two\n\nOwn words. Closes #77", feature("two"));
  const texts = async () =>
    (await project.history()).tasks.map(({ origin, text }) => [origin, text.split("\n\nThe tests")[0]]);
  const expected = [
    ["message", "Own words."],
    ["issue", "There is no one\n\nIt should be 1."],
  ];
  expect(await texts()).toEqual(expected);
  await host.close();
  expect(await texts()).toEqual(expected);
});

slowTest("--describe states its cost, keeps each text, and refuses one that quotes the code", async () => {
  const project = new PastProject({
    agent: ({ prompt }) =>
      prompt.includes("function two")
        ? { state: "Write `return Math.abs(1)*Math.sign(1)` there." }
        : {
            goal: "Offer the number one",
            state: "Callers need a function that takes no argument and always gives them the number 1.",
          },
  });
  project.add("Add one. Fixes #3", feature("one"));
  const two = project.add("Add two", feature("two"));
  expect((await project.exits(0, "history", "--describe", "--dry-run")).stdout).toMatch(
    /2 thin tasks.*about \$0\.\d\d.*Nothing was spent/,
  );
  expect(project.turns()).toEqual([]);

  const { stdout, stderr } = await project.exits(1, "history", "--describe", "--json");
  expect(stderr).toMatch(/^Describing 2 thin tasks/);
  const { tasks, described } = JSON.parse(stdout);
  expect(tasks[0]).toMatchObject({ title: "Offer the number one", origin: "agent", thin: false });
  expect(described.refused).toEqual([{ commit: two, cause: "it quotes the commit's code" }]);
  await project.exits(1, "history", "--describe");
  expect(project.turns()).toHaveLength(3);
});

slowTest("--describe stops at its budget", async () => {
  const project = new PastProject({
    agent: () => ({ state: "It must give 1.", usage: { input: 10, output: 10, usd: 0.6 } }),
  });
  for (const name of ["one", "two"]) project.add(`Add ${name}`, feature(name));
  const { stdout } = await project.exits(3, "history", "--describe", "--budget", "0.5");
  expect(stdout).toMatch(/described 1 of 2 thin tasks. Spent: .*\$0.60[\s\S]*the budget is spent/);
});

slowTest("pytest runs only the changed file", async (context) => {
  const { programs } = needRunner(context, "pytest");
  const project = new PastProject({
    config: { test: "python3 -m pytest -q" },
    files: {
      "shop.py": "def total(prices):\n    return sum(prices)\n",
      "tests/test_gone.py": "import a_package_of_its_day\n",
      "tests/test_shop.py": "import shop\n\ndef test_total():\n    assert shop.total([1, 2]) == 3\n",
    },
  });
  symlinkSync(programs.python3, join(project.bin, "python3"));
  project.add("Allow a rebate", {
    "shop.py": "def total(prices, rebate=0):\n    return sum(prices) - rebate\n",
    "tests/test_shop.py": `${project.read("tests/test_shop.py")}\ndef test_rebate():\n    assert shop.total([3], rebate=1) == 2\n`,
  });
  expect((await project.history()).tasks).toMatchObject([
    { failed_before: ["test_rebate"], text: "The tests use these new names: `rebate`." },
  ]);
});

slowTest("an old commit's tests run in the sandbox", async (context) => {
  const project = allowSandbox(context, new PastProject({ config: { sandbox: true, test: "node --test" } }));
  const files = feature("one");
  const outside = join(project.root, "escaped");
  files["test/one.test.mjs"] +=
    `try { (await import("node:fs")).writeFileSync(${JSON.stringify(outside)}, ""); } catch {}\n`;
  project.add("Add one", files);
  expect(titlesOf(await project.history())).toEqual(["Add one"]);
  expect(existsSync(outside)).toBe(false);
});
