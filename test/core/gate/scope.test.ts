// The gate's checks "One task" and "Nothing half-done": docs/reference/gate.md.
import { describe, expect, test } from "vitest";
import { noteAddedLine, noteRemovedLine } from "../../../src/core/gate/changes.ts";
import { hazardsIn, judgeFinished, judgeKeeps, judgeScope } from "../../../src/core/gate/judge.ts";
import { isSkipMarker, isTestFile } from "../../../src/core/gate/tests.ts";

function change(status, path, { added = [], removed = [], ...more } = {}) {
  const made = { status, path, bytes: 1, bytesBefore: 1, ...more };
  for (const [index, text] of added.entries()) noteAddedLine(made, index + 1, text);
  for (const text of removed) noteRemovedLine(made, text);
  return made;
}
const added = (path, more?) => change("added", path, more);
const edited = (path, more?) => change("modified", path, more);
const deleted = (path) => change("deleted", path, { bytes: 0 });
const renamed = (from, path) => change("renamed", path, { from });
const lines = (...texts) => ({ added: texts });

const KEPT = "db/[old].sql";
const guards = {
  protect: ["./vendor/", "**/*.pem", "app/(shop)"],
  hooks: [".husky"],
  checkScripts: ["ci/lint.sh"],
  testScripts: ["ci/test.sh"],
  unsettled: [],
  keeps: [{ id: "k-1", what: "Old column", why: "v1 reads it", paths: [KEPT], check: "migrated" }],
};
const decision = (what) => ({ what, why: "It was in the way" });

describe("one task", () => {
  /** Judges a change twice: as it is, and with a decision that names its file. */
  function ruling(each) {
    const passes = (decisions) => judgeScope([each], guards, decisions).problems.length === 0;
    if (passes([])) return "free";
    return passes([decision(`Changed ${each.from ?? each.path}`)]) ? "needs a decision" : "forbidden";
  }

  test.each([
    ["editing source", "free", edited("src/a.js")],
    ["deleting source", "free", deleted("src/a.js")],
    ["editing a file in a protected folder", "forbidden", edited("vendor/lib/a.js")],
    ["adding a file that a protected glob matches", "forbidden", added(".keys/site.pem")],
    ["moving a file out of a protected folder", "forbidden", renamed("vendor/a.js", "src/a.js")],
    ["moving a file into a protected folder", "forbidden", renamed("src/a.js", "vendor/a.js")],
    ["editing a folder whose name only begins alike", "free", edited("vendored/a.js")],
    ["editing a git hook", "forbidden", edited(".husky/pre-commit")],
    ["editing a script that a check runs", "forbidden", edited("ci/lint.sh")],
    ["editing a kept file", "needs a decision", edited(KEPT)],
    ["deleting a kept file", "forbidden", deleted(KEPT)],
    ["emptying a kept file", "forbidden", edited(KEPT, { bytes: 0 })],
    ["renaming a kept file", "forbidden", renamed(KEPT, "new.sql")],
    ["adding a kept file, even empty", "free", added(KEPT, { bytes: 0 })],
    ["editing a test", "free", edited("test/a.test.js", lines("expect(1)"))],
    ["deleting a test file", "needs a decision", deleted("test/a.test.js")],
    ["renaming a test file", "free", renamed("test/a.test.js", "test/b.test.js")],
    ["moving a test to TypeScript", "free", renamed("test/a.test.mjs", "test/a.test.ts")],
    ["renaming a helper among the tests", "free", renamed("test/help.js", "test/support.js")],
    ["renaming a test out of the suite", "needs a decision", renamed("src/a.test.js", "src/a.test.js.bak")],
    ["changing a test's ending", "needs a decision", renamed("test/a.test.js", "test/a.test.js.off")],
    [
      "changing the ending of a file in a test folder",
      "needs a decision",
      renamed("test/a.js", "test/a.txt"),
    ],
    ["moving a file out of a test folder", "needs a decision", renamed("test/a.js", "old/a.js")],
    ["editing a protected path that a glob would misread", "forbidden", edited("app/(shop)/page.js")],
    ["renaming a test into a helper", "needs a decision", renamed("test/a.test.js", "test/a.js")],
    [
      "adding a skip marker",
      "needs a decision",
      edited("a.test.js", { ...lines("it.skip(a)"), removed: ["it(a)"] }),
    ],
    [
      "moving a skip marker",
      "free",
      edited("a.test.js", { ...lines("  it.skip(a)"), removed: ["it.skip(a)"] }),
    ],
    ["editing the script that test runs", "needs a decision", edited("ci/test.sh")],
    ["renaming that script", "needs a decision", renamed("ci/test.sh", "ci/old.sh")],
    ["creating that script", "free", added("ci/test.sh")],
  ])("%s: %s", (_, expected, each) => expect(ruling(each)).toBe(expected));

  test.each([
    ["Removed test/a.test.js.", true],
    ["Removed ./test/a.test.js", true],
    ["`a.test.js` is obsolete", true],
    ["Removed tests", false],
    ["data.test.js", false],
    ["other/a.test.js", false],
    ["a.test.json", false],
    ["a.test.js.map", false],
    ["a-test-js", false],
  ])("the decision %j names test/a.test.js: %s", (what, names) => {
    expect(judgeScope([deleted("test/a.test.js")], guards, [decision(what)]).problems.length === 0).toBe(
      names,
    );
  });

  test("a name with no ending could be any word, so only its whole path names it", () => {
    const problems = (what) => judgeScope([deleted("test/run")], guards, [decision(what)]).problems.length;
    expect([problems("They run twice"), problems("Removed test/run")]).toEqual([1, 0]);
  });

  test("the reviewer is shown the decision that excused a change", () => {
    expect(judgeScope([deleted("a.test.js")], guards, [decision("Removed a.test.js")]).excuses).toEqual([
      {
        file: "a.test.js",
        change: "is a test file, and was deleted",
        why: "Removed a.test.js: It was in the way",
      },
    ]);
  });

  test("a refusal names the file once, with the keep and what would close it", () => {
    expect(judgeScope([edited(KEPT, { bytes: 0 })], guards, []).problems).toEqual([
      {
        rule: "one-task",
        file: KEPT,
        text: expect.stringMatching(/k-1: Old column, because v1 reads it.*"migrated"/),
      },
    ]);
  });

  test("one file's refusal does not hide another's", () => {
    const { problems } = judgeScope([edited("vendor/a.js"), deleted("a.test.js")], guards, []);
    expect(problems.map(({ file }) => file)).toEqual(["vendor/a.js", "a.test.js"]);
  });

  test.each([
    ["is refused when left alone", [edited("a.js", lines("<<<<<<< ours"))], [], 1],
    ["is refused when it has no markers", [edited("logo.png"), edited("a.js")], [], 1],
    ["may be named in a decision", [], [decision("Kept their logo.png")], 0],
    [
      "is the other check's to refuse when it has markers",
      [edited("a.js"), edited("logo.png", lines("<<<<<<< ours"))],
      [],
      0,
    ],
  ])("an unsettled conflict %s", (_, changes, decisions, problems) => {
    expect(judgeScope(changes, { ...guards, unsettled: ["logo.png"] }, decisions).problems).toHaveLength(
      problems,
    );
  });

  test("a landing judges the keeps again, and nothing else", () => {
    const problems = judgeKeeps([deleted(KEPT), deleted("a.test.js")], guards.keeps, []);
    expect(problems.map(({ file }) => file)).toEqual([KEPT]);
  });
});

describe("nothing half-done", () => {
  test.each([
    ["a conflict's first marker", lines("a", "<<<<<<< HEAD"), "conflict marker on line 2", false],
    ["a conflict's last marker", lines(">>>>>>>"), "conflict marker on line 1", false],
    ["a secret", { secret: "AWS key" }, "looks like a secret (AWS key)", true],
    ["a file over 5 MB", { bytes: 5_000_001 }, "is 5.0 MB, over the limit of 5 MB", true],
    ["a large file that more than doubled", { bytes: 13e6, bytesBefore: 6e6 }, "is 13.0 MB", true],
    ["a link out of the repository", { leadsTo: "/elsewhere" }, "leads out of the repository", true],
    ["a nested repository", { nestedRepository: true }, "git repository of its own", false],
    ["an edited submodule", { submodule: "dirty" }, "uncommitted changes", false],
    ["a submodule at a commit that nobody else has", { submodule: "unshared" }, "exists only here", false],
  ])("fails on %s, unless its path is exempt", (_, fields, words, staysOutOfGit) => {
    const changes = [edited("data/a", fields)];
    expect(judgeFinished(changes, ["docs"])).toEqual([
      { rule: "finished", file: "data/a", text: expect.stringContaining(words) },
    ]);
    expect(hazardsIn(changes, [])).toEqual(staysOutOfGit ? changes : []);
    expect([judgeFinished(changes, ["data"]), hazardsIn(changes, ["data"])]).toEqual([[], []]);
  });

  test.each([
    ["a Markdown underline", lines("=======")],
    ["a marker that is quoted, or too long", lines('"<<<<<<< HEAD"', "<<<<<<<<")],
    ["a file of exactly 5 MB", { bytes: 5_000_000 }],
    ["a file that was large already", { bytes: 12e6, bytesBefore: 6e6 }],
  ])("passes %s", (_, fields) => expect(judgeFinished([edited("a", fields)], [])).toEqual([]));

  test.each([
    [2000, "added", [], false],
    [2001, "added", [], true],
    [2001, "added", ["out"], false],
    [2001, "modified", [], false],
  ])("%i files %s, with %j exempt, are too many: %s", (count, status, exempt, tooMany) => {
    const changes = Array.from({ length: count }, (_, index) => change(status, `out/${index}`));
    expect(judgeFinished(changes, exempt).map(({ rule }) => rule)).toEqual(tooMany ? ["finished"] : []);
  });
});

test.each([
  ["a.spec.ts", "describe.only('x', f)", true],
  ["a.spec.ts", "test.concurrent.skip('x', f)", true],
  ["a.spec.ts", "xit('x', f)", true],
  ["a.spec.ts", "  fit('x', f)", true],
  ["test/a.js", "this.skip()", true],
  ["test/a.js", "test('x y', { timeout: 5, skip: true }, f)", true],
  ["test/a.js", "test({ todo: true }, f)", true],
  ["test/a.js", "test('x', { skip: true }, f)", true],
  ["test/a.js", "test('x', { skip: false }, f)", false],
  ["test/a.js", 'test("counts", () => assert.deepEqual(counts(b), { todo: 1 }))', false],
  ["tests/test_a.py", "@pytest.mark.skip(reason='x')", true],
  ["tests/test_a.py", "pytest.skip('x')", true],
  ["tests/test_a.py", "@skip('x')", true],
  ["tests/test_a.py", "@unittest.expectedFailure", true],
  ["a_test.go", 't.Skip("x")', true],
  ["src/lib.rs", "    #[ignore]", true],
  ["src/lib.rs", "// Never write #[ignore]", false],
  ["App.Tests/CartTests.cs", '[Fact(Skip = "x")]', true],
  ["App.Tests/CartTests.cs", '[Theory(Timeout = 5, Skip="x")]', true],
  ["src/CartTest.java", "@Disabled", true],
  ["test/a.js", "rows.skip(2); process.exit(1); model.fit(x); model.fit('x')", false],
  ["README.md", "Never write it.skip(…)", false],
])("in %s, %s skips a test: %s", (path, line, skips) => expect(isSkipMarker(path, line)).toBe(skips));

test.each([
  ...["tests/a.rb", "app/spec/a.rb", "src/__tests__/a.js", "e2e/a.js", "App.Test/A.cs"].map((path) => [
    path,
    true,
  ]),
  ...["test_cart.py", "shop/tests.py", "test.js", "cart_spec.rb", "src/CartTests.swift"].map((path) => [
    path,
    true,
  ]),
  ...["src/latest.js", "src/Contest.java", "attestation/a.js", "contest/a.js"].map((path) => [path, false]),
  ["specs/001-login/plan.md", false],
])("%s is a test file: %s", (path, expected) => expect(isTestFile(path)).toBe(expected));
