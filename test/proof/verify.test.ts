import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { slowTest } from "../support/full.ts";
import { Project, Sandbox } from "../support/project.ts";
import { HALF, NODE_HEAD, projectOn, SUM } from "./support.ts";

const proofIn = async (project, code, ...args) =>
  JSON.parse((await project.exits(code, "verify", ...args, "--json")).stdout).proof;

/** A repository with no lineage.yaml, on a branch that has these files committed. */
function branchWith(files, base = {}) {
  const project = new Sandbox();
  project.git("init", "-q");
  project.commit({ ...SUM, "package.json": '{ "scripts": { "test": "node --test" } }', ...base });
  project.git("checkout", "-q", "-b", "work");
  project.commit(files);
  return project;
}

test("it needs no configuration and no identity, takes in what is uncommitted, and leaves nothing behind", async () => {
  const project = branchWith({ "lib/sum.mjs": HALF["lib/sum.mjs"] });
  project.git("checkout", "-q", "main");
  project.commit({ "test/later.test.mjs": `${NODE_HEAD}test("came later", () => {});\n` });
  project.git("checkout", "-q", "work");
  project.write({ "../home/.gitconfig": "[user]\nuseConfigOnly = true\n" });
  expect((await project.exits(1, "verify")).stdout).toContain("No test was added or changed");

  project.write(HALF);
  const { stdout } = await project.exits(0, "verify", "main");
  expect(stdout).toContain("with 1 uncommitted file");
  expect(stdout).toContain("proved: 1 new test fails without this change; 1 old test still passes");
  expect(project.git("status", "--porcelain")).toBe("?? test/half.test.mjs");
  expect(project.git("worktree", "list").split("\n")).toHaveLength(1);
  expect(readdirSync(join(project.home, ".local/state/lineage"), { recursive: true })).toHaveLength(1);
});

test("in Markdown, a test's name is only text", async () => {
  const name = "<img src=x> fixes #1 for @someone";
  const project = branchWith(
    { "test/odd.test.mjs": "" },
    { "test/odd.test.mjs": `${NODE_HEAD}test("${name}", () => {});\n` },
  );
  const { stdout } = await project.exits(1, "verify", "--markdown");
  expect(stdout).toMatch(/^## ❌ Proof\n\n\*\*unproved:\*\*[\s\S]*### Findings/);
  expect(stdout).not.toMatch(/[^\\]<img|fixes #1|@someone/);
});

slowTest("a red branch names its tests, and a red base offers --known-failures", async () => {
  const red = { "test/old.test.mjs": `${NODE_HEAD}test("long broken", () => assert.fail());\n` };
  const project = branchWith(HALF, red);
  expect((await project.exits(1, "verify")).stdout).toMatch(
    /FAILED test\/old.test.mjs: long broken[\s\S]*--known-failures/,
  );
  expect((await proofIn(project, 0, "--known-failures")).verdict).toBe("proved");
  project.write({ "lib/sum.mjs": HALF["lib/sum.mjs"].replace("+", "-") });
  expect(await proofIn(project, 1, "--known-failures")).toMatchObject({
    verdict: "unproved",
    broken: ["adds"],
  });
});

test("bad input gets its cause and the next step", async () => {
  const project = branchWith({ "package.json": "{}" });
  expect((await project.exits(2, "verify")).stderr).toMatch(/No test command was found.\s+Give one/);
  expect((await project.exits(2, "verify", "mian", "--test", "true")).stderr).toMatch(
    /no branch or commit "mian".\s+.*main/,
  );
  const { stdout } = await project.exits(1, "verify", "--test", "true", "--setup", "exit 3");
  expect(stdout).toMatch(/unknown: `setup` \(exit 3\) exited with code 3[\s\S]*--setup/);

  const shallow = new Sandbox();
  shallow.git("clone", "-q", "--depth=1", `file://${project.root}`, ".");
  expect((await shallow.exits(2, "verify", "main", "--test", "true")).stderr).toContain("fetch-depth: 0");
});

test("what a killed verify left is removed by the next", async () => {
  const project = branchWith(HALF);
  const killed = project.start(["verify", "--test", 'echo "$PWD" > "$HOME/where"; sleep 300']);
  await expect
    .poll(() => project.has("../home/where") && project.read("../home/where"), { timeout: 60_000 })
    .toMatch(/\n/);
  killed.child.kill("SIGKILL");
  await killed.done;
  await project.exits(0, "verify");
  expect(existsSync(project.read("../home/where").trim())).toBe(false);
  expect(project.git("worktree", "list").split("\n")).toHaveLength(1);
});

test("check shows it, and handoff records it with the decision that answers a finding", async () => {
  const project = branchWith(
    { "lib/sum.mjs": HALF["lib/sum.mjs"] },
    { "lineage.yaml": "test: node --test\n" },
  );
  await project.exits(
    0,
    "handoff",
    "--verify",
    "--state",
    "Tidied.",
    "--done",
    "--decision",
    "No test, since nothing calls it yet",
    "--commit",
  );
  expect(project.git("show", "HEAD")).toMatch(/\*\*unproved:\*\*[\s\S]*The author's reason: No test, since/);
  await project.exits(0, "check");
  expect((await project.exits(1, "check", "--verify", "main")).stdout).toMatch(/✗ proof +unproved/);
});

test("with no names, the command as a whole still answers two questions", async () => {
  const files = { "value.sh": "echo 1\n", "test/value.sh": 'test "$(sh value.sh)" = 1\n' };
  const project = new Project({
    files,
    config: { test: "for each in test/*.sh; do sh $each || exit; done" },
  });
  project.write({ "more.sh": "true\n", "test/more.sh": "test -f more.sh\n" });
  expect(await proofIn(project, 0)).toMatchObject({ verdict: "proved", by_name: false });
  project.write({ "value.sh": "echo 2\n", "test/value.sh": "true\n" });
  expect(await proofIn(project, 1)).toMatchObject({ verdict: "unproved", counts: { broken: 1 } });
});

describe("with result files", () => {
  const RUN = `for each in test/*.sh; do if sh $each; then echo "ok - $each"; else echo "not ok - $each"; fi; done > out.tap
echo "1..$(ls test/*.sh | wc -l)" >> out.tap; ! grep "not ok" out.tap`;
  const withResults = (files) => {
    const project = new Project({
      files: { "test/old.sh": "true\n" },
      config: { test: `${RUN} && sh -c '! test -f after.sh || . ./after.sh'`, results: "out.tap" },
    });
    project.write({ "more.sh": "", "test/more.sh": "test -f more.sh\n", ...files });
    return project;
  };

  test("any runner gives names", async () => {
    expect(await proofIn(withResults({}), 0)).toMatchObject({
      verdict: "proved",
      failed_before: ["test/more.sh"],
    });
  });

  test.each([
    ["missing", "rm out.tap", /out\.tap/],
    ["cut off", "head -1 out.tap > cut; mv cut out.tap", /out\.tap/],
  ])("one that is %s gives unknown", async (_, script, cause) => {
    expect(await proofIn(withResults({ "after.sh": script }), 1)).toMatchObject({
      verdict: "unknown",
      cause: expect.stringMatching(cause),
    });
  });

  test("one that was committed is not believed", async () => {
    const project = new Project({ config: { test: "true", results: "out.tap" } });
    project.write({ "src/app.txt": "more", "test/a.sh": "", "out.tap": "ok - all is well\n1..1\n" });
    expect(await proofIn(project, 1)).toMatchObject({ verdict: "unknown", failed_before: [] });
  });
});

const commonJs = (sum, adds, more = "") => ({
  "lib/sum.js": `exports.sum = (a, b) => ${sum};\n`,
  "test/sum.test.js": `const { sum } = require("../lib/sum");\nconst { equal } = require("assert");\nit("adds", () => equal(sum(2, 3), ${adds}));\n${more}`,
  "package.json": "{}",
});
const go = (sum, adds) => ({
  "go.mod": "module sum\n",
  "sum.go": `package sum\n\nfunc Sum(a, b int) int { return ${sum} }\n`,
  "sum_test.go": `package sum\n\nimport "testing"\n\nfunc TestAdds(t *testing.T) { if Sum(2, 3) != ${adds} { t.Fatal("wrong") } }\n`,
});
const rust = (sum, adds) => ({
  "Cargo.toml": '[package]\nname = "sum"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n',
  "src/lib.rs": `pub fn sum(a: i32, b: i32) -> i32 { ${sum} }\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() { assert_eq!(super::sum(2, 3), ${adds}); }\n}\n`,
});

test.for([
  ["jest", "jest", commonJs],
  ["mocha", "mocha", commonJs],
  ["go", "go test ./...", go],
  ["cargo", "cargo test", rust],
])(
  "on %s, a rewritten assertion both shows the change and breaks the old test",
  async ([name, command, files], context) => {
    const project = projectOn(context, name, { config: { test: command }, files: files("a + b", 5) });
    project.write(files("a * b", 6));
    const adds = [expect.stringMatching(/adds$/i)];
    expect(await proofIn(project, 1)).toMatchObject({
      verdict: "unproved",
      failed_before: adds,
      broken: adds,
      weak: false,
    });
  },
);

test("a file of plain assertions counts as one test", async () => {
  const plain = (sum) => ({
    "test/plain.test.mjs": `import assert from "node:assert";\nimport * as lib from "../lib/sum.mjs";\nassert.equal(lib.half?.(4), ${sum});\n`,
  });
  const project = branchWith({ "lib/sum.mjs": HALF["lib/sum.mjs"], ...plain(2) }, plain(undefined));
  expect(await proofIn(project, 1)).toMatchObject({
    failed_before: ["test/plain.test.mjs"],
    broken: ["test/plain.test.mjs"],
  });
});

test("under mocha, a test that fails only alone is no proof, and a file that does not load hides no other", async (context) => {
  const files = {
    ...commonJs("a + b", 5),
    "lib/old.js": "",
    "test/a.js": 'require("../lib/old");\nglobal.ok = () => {};\nit("loads", () => {});\n',
  };
  const project = projectOn(context, "mocha", { config: { test: "mocha" }, files });
  project.write({ "lib/half.js": "", "test/half.js": 'it("halves", () => ok());\n' });
  expect(await proofIn(project, 1)).toMatchObject({ verdict: "unproved", failed_before: [] });
  project.git("rm", "-q", "lib/old.js");
  project.write({ ...commonJs("a * b", 6), "test/a.js": files["test/a.js"].replace(/.*/, "") });
  expect((await proofIn(project, 1)).broken).toEqual(["adds", "loads"]);
});

test("under Go, a known failure does not hide a package that no longer builds", async (context) => {
  const files = {
    ...go("a + b", 6),
    "print_test.go": 'package sum\n\nimport "testing"\n\nfunc TestPrints(t *testing.T) { print("hello") }\n',
    "cmd/main.go": "package main\n\nfunc main() {}\n",
  };
  const project = projectOn(context, "go", {
    config: { test: "go test ./...", known_failures: true },
    files,
  });
  project.write({ "cmd/main.go": "package main\n\nfunc main() { nope() }\n" });
  expect((await project.exits(1, "verify")).stdout).toMatch(/failed with exit code[\s\S]*undefined: nope/);
});

test("a line that the hooks would turn red runs without them", async () => {
  const { stdout, stderr } = await branchWith(HALF).exits(
    0,
    "verify",
    "--test",
    'test -x "$(dirname "$(command -v node)")/npm" && node --test',
  );
  expect(stderr).toContain("pass only without the hooks");
  expect(stdout).toContain("the runner gives no test names");
});

test("known failures that only show once an earlier one is left out are known too", async (context) => {
  const gone = 'require("./gone");\n';
  const red = {
    "test/a.js": gone,
    "test/b.js": gone,
    "test/c.js": 'it("long broken", () => { throw 1; });\n',
  };
  const project = projectOn(context, "mocha", {
    config: { test: "mocha", known_failures: true },
    files: { ...commonJs("a + b", 5), ...red },
  });
  project.write({ "README.md": "More" });
  expect((await project.exits(0, "verify")).stdout).toMatch(
    /apart from 3 known failures[\s\S]*1 old test still passes/,
  );
});
