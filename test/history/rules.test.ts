import { describe, expect, test } from "vitest";
import { onlyInstalls } from "../../src/core/gate/known-files.ts";
import { screenChange } from "../../src/history/core/change.ts";
import { judgeByPastTests } from "../../src/history/core/judge.ts";
import { findNeededNames } from "../../src/history/core/names.ts";
import { filesToSkip, judgeRuns } from "../../src/history/core/runs.ts";
import { cleanSource, closedIssuesIn, sourceOfMessage, wordTask } from "../../src/history/core/wording.ts";

const STATUSES = { "+": "passed", "-": "failed", "~": "skipped", "!": "unloaded" };

/** "+a:x -a:y !b" has a test that passes and one that fails in the file a, and a file b that does not load. A number is a bare exit code. */
function run(text, check = {}) {
  const tests = String(text)
    .split(" ")
    .flatMap((word) => {
      const [file, name = ""] = word.slice(1).split(":");
      return STATUSES[word[0]] ? { file, name: name.replaceAll("_", " "), status: STATUSES[word[0]] } : [];
    });
  const exitCode = typeof text === "number" ? text : Number(/(^| )[-!]/.test(text));
  return {
    check: {
      command: "test",
      result: exitCode ? "failed" : "passed",
      exitCode,
      seconds: 1,
      output: "",
      ...check,
    },
    results: typeof text === "number" ? { kind: "unnamed" } : { kind: "named", tests },
  };
}
const namesIn = (text) => (text ? run(text).results.tests.map(({ file, name }) => ({ file, name })) : []);
const asRun = (each) => (each?.check ? each : run(each));

/** Each side is `{ path: [before, after] }`. */
function changeOf(code = {}, tests = {}, manifests = {}) {
  const filesOf = (files) =>
    Object.entries(files).map(([path, [before, after]]) => ({ path, before, after }));
  return { code: filesOf(code), tests: filesOf(tests), manifests: filesOf(manifests) };
}

describe("what three runs show", () => {
  const task = (failedBefore, passing, weak = false) => ({
    failedBefore: namesIn(failedBefore),
    passing: namesIn(passing),
    weak,
  });
  test.each([
    ["a fix", ["-a:x +a:y", "-a:x +a:y", "+a:x +a:y"], task("+a:x", "+a:x +a:y")],
    ["a new module", ["!a", "!a", "+a:x"], task("+a:x", "+a:x", true)],
    ["tests that do not compile", [2, 2, "+a:x +b:y"], task("+a:x", "+a:x", true)],
    ["drift beside a fix", ["-a:x -a:old", "-a:x -a:old", "+a:x -a:old"], task("+a:x", "+a:x")],
    ["one of two with one name", ["+a:x -a:x", "+a:x -a:x", "+a:x +a:x"], task("+a:x", "+a:x +a:x")],
    ["a varying name beside a fix", ["-a:x +a:t1", "-a:x +a:t2", "+a:x +a:t3"], task("+a:x", "+a:x")],
    ["no names", [1, 1, 0], task("", "")],
    ["nothing fails", ["+a:x"], "passes-before"],
    ["only a linter fails", [run("+a:x", { result: "failed", exitCode: 1 })], "passes-before"],
    ["the failing test is skipped afterwards", ["-a:x +a:y", "-a:x +a:y", "~a:x +a:y"], "passes-before"],
    ["a chance failure", ["-a:x", "+a:x"], "flaky"],
    ["a chance failure with no names", [1, 0], "flaky"],
    ["a flake beside a fix", ["-a:x +a:y", "-a:x -a:y"], "flaky"],
    ["only a varying name fails", ["-a:t1", "-a:t2"], "flaky"],
    ["only drift", ["-a:old +a:y", "-a:old +a:y", "-a:old +a:y"], "fails-after"],
    ["a changed file never loads", ["-a:x !c", "-a:x !c", "+a:x !c"], "fails-after"],
    ["red with no names", [1, 1, 1], "fails-after"],
    ["no such program", [127], "no-results"],
    ["a crash", [139], "no-results"],
    ["a hang", [run(1, { result: "timed-out" })], "timed-out"],
    ["set-up fails on the commit", ["-a:x", "-a:x", run(1, { command: "npm ci" })], "setup-failed"],
  ])("%s", (_name, given, expected) => {
    const runs = given.map(asRun);
    const changes = ["a", "c"].map((path) => ({ path, side: "test", status: "modified" }));
    const judge = (n) =>
      judgeRuns({
        command: "test",
        changes,
        before: runs.slice(0, Math.min(n, 2)),
        after: n > 2 ? runs[2] : undefined,
      });
    expect(runs.map((_, n) => judge(n))).toEqual(["before", "before", "after"].slice(0, runs.length));
    const outcome = judge(runs.length);
    expect(outcome.reason ?? outcome).toEqual(expected);
    if (outcome.reason) return;
    // Doing nothing fails every task, and the commit passes it.
    const passed = [runs[0], runs[2]].map((now) => judgeByPastTests(outcome.passing, runs[0], now).passed);
    expect(passed).toEqual([false, true]);
  });

  test.each([
    ["the other test files", ["test/a.js"], [], ["test/all.js", "test/b.js"]],
    ["not a script that loads the changed one", ["test/a.js"], ["test/all.js"], ["test/b.js"]],
    ["all but a snapshot's owner", ["test/__snapshots__/b.js.snap"], [], ["test/a.js", "test/all.js"]],
    ["all but a test among helpers", ["lib/utils/a.test.js"], [], ["test/a.js", "test/all.js", "test/b.js"]],
    ["none when only a fixture changed", ["test/fixtures/c.js"], [], []],
  ])("left out are %s", (_, changed, started, expected) => {
    const files = [
      "lib/a.js",
      "test/a.js",
      "test/all.js",
      "test/b.js",
      "test/helper.js",
      "test/fixtures/c.js",
    ];
    const changes = changed.map((path) => ({ path, side: "test", status: "modified" }));
    expect(filesToSkip(files, changes, started)).toEqual(expected);
  });
});

test.each([
  ["all pass", "+a:x", "+b:y", "+a:x +b:y", true],
  ["a test fails", "+a:x", "+b:y", "-a:x +b:y", '"x" did not pass'],
  ["a test is skipped", "+a:x", "+b:y", "~a:x +a:new", '"x" did not pass'],
  ["its file exits early", "+a:x", "+b:y", "+a:a +b:y", '"x" did not pass'],
  ["one of two with one name fails", "+a:x +a:x", "+a:x", "+a:x -a:x", '"x" did not pass'],
  ["a name varies", "+a:t1", "+b:t2", "+a:t3 +b:t4", true],
  ["a varying name fails", "+a:t1", "+b:y", "-a:t3 +a:t4", '"t1" did not pass'],
  ["an old test cannot stand in", "+a:x", "+a:old", "+a:old", '"x" did not pass'],
  [
    "an old test breaks",
    "+a:x",
    "+b:y +b:z",
    "+a:x -b:y -b:z",
    '"y" and 1 more passed before, and now failed',
  ],
  ["an old file no longer loads", "+a:x", "+b:y", "+a:x !b", '"y" passed before, and now failed'],
  [
    "an old file's hook fails",
    "+a:x",
    "+b:y",
    '+a:x -b:"before_all"_hook',
    '"y" passed before, and now failed',
  ],
  ["an old test is gone", "+a:x", "+b:y", "+a:x", true],
  ["drift", "+a:x", "-b:y +b:y !c", "+a:x -b:y +b:y !c", true],
  ["a test that fails on the commit too", "+a:x", "+a:y", "+a:x -a:y", true],
  ["no test runs", "+a:x", "+b:y", 0, "no test ran, and `test` passed"],
  ["no names, green", "", 1, 0, true],
  ["no names, red", "", 0, 1, "`test` failed with exit code 1"],
])("the judge: %s", (_, passing, onParent, now, expected) => {
  const judgement = judgeByPastTests(namesIn(passing), run(onParent), run(now));
  expect(judgement.passed || judgement.reason).toBe(expected);
});

const SUM = "export function sum(a, b) {\n  return a + b;\n}\n";
const FOLLOWS = {
  "t.js": ['import { sum } from "./a.js";\ncheck(sum);', 'import { sum } from "./b.js";\ncheck(sum);'],
};
const GROWS = {
  "t.js": ["check(1);", 'import { sum } from "./b.js";\ncheck(1);\ncheck(read("examples/in.txt"));'],
};

test.each([
  ["a renamed file", changeOf({ "a.js": [SUM, null], "b.js": [null, SUM] }, FOLLOWS), "moved"],
  [
    "a move with new tests",
    changeOf({ "a.js": [`${SUM}x();`, "x();"], "b.js": [null, SUM] }, GROWS),
    "moved",
  ],
  [
    "a move that only imports follow",
    changeOf({ "a.js": [SUM, null], "b.js": [null, `${SUM}tidy();`] }, FOLLOWS),
    "moved",
  ],
  [
    "a move with a fix",
    changeOf({ "a.js": [SUM, null], "b.js": [null, SUM.replace("+", "-")] }, GROWS),
    undefined,
  ],
  ["a fix that reorders lines", changeOf({ "a.js": ["a();\nb();", "b();\na();"] }, GROWS), undefined],
  ["a huge change", changeOf({ "a.js": [null, "x();\n".repeat(2000)] }, GROWS), "too-large"],
])("screening %s", (_, change, reason) => expect(screenChange(change)?.reason).toBe(reason));

test("tests that read a changed example are no fair judge", () => {
  expect(screenChange(changeOf({ "b.js": [null, SUM] }, GROWS), ["examples/in.txt"]).reason).toBe(
    "inseparable",
  );
});

test.each([
  [
    "an export",
    { "index.js": ["", "export { default as flow } from './flow.js';"] },
    "R.flow(1);",
    { defined: ["flow"] },
  ],
  ["no private helper", { "a.py": ["", "def _inner():\ndef outer():"] }, "outer()", { defined: ["outer"] }],
  [
    "no changed signature",
    { "a.py": ["def f(a):", "def f(a, strict=False):"] },
    "f(1, strict=True)",
    { members: ["strict"] },
  ],
  [
    "no method that the fix calls",
    { "a.js": ["", "Object.getPrototypeOf(a);"] },
    "Object.getPrototypeOf(b);",
    {},
  ],
  [
    "no local variable",
    { "a.js": ["", "const result = 1;"] },
    "const result = f();\ncheck({ result: 1 });",
    {},
  ],
  [
    "a file",
    { "lib/b.js": [null, "x();"], "lib/c.js": [null, "y();"] },
    'require("../lib/b");',
    { files: ["lib/b.js"] },
  ],
  [
    "a message",
    { "a.js": ["", 'fail("is not a list");'] },
    "throws(f, /is not a list/);",
    { messages: ["is not a list"] },
  ],
  ["a package", { "a.js": ["", "x();"] }, 'import "fast-check";', { packages: ["fast-check"] }],
])("the names that tests need: %s", (_, code, tests, expected) => {
  const manifests = { "package.json": ["", '"fast-check": "3",\n"unused": "1"'] };
  const none = { defined: [], members: [], files: [], packages: [], messages: [] };
  expect(findNeededNames(changeOf(code, { "t.js": [null, tests] }, manifests))).toEqual({
    ...none,
    ...expected,
  });
});

test.each([
  [
    "numbers",
    "fix(32): Keep order (#12) (#13)\n\nIt broke in acme/shop#4, sadly.\nThis fixes #5.",
    "fix: Keep order",
    "It broke, sadly.",
  ],
  [
    "links",
    "Keep order\n\nSee https://host.dev/pull/1\nAs [the guide](https://host.dev/g) says of https://example.com/a",
    "Keep order",
    "As the guide says of https://example.com/a",
  ],
  [
    "commit ids",
    "Keep order\n\nBroken in 1a2b3c4d for 1000000 defaced rows.",
    "Keep order",
    "Broken for 1000000 defaced rows.",
  ],
  [
    "trailers",
    "Keep order\n\nNote: it matters.\n\nCo-authored-by: A <a@b.c>\nChange-Id: I12",
    "Keep order",
    "Note: it matters.",
  ],
  [
    "a patch",
    "Keep order\n\nBefore.\n\ndiff --git a/a b/a\nindex 1..2\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n-a\n\n+b\n\nAfter.",
    "Keep order",
    "Before.\n\nAfter.",
  ],
  [
    "a fenced patch",
    "Keep order\n\n```diff\n-a\n+b\n```\n```js\nsort([2, 1])\n```",
    "Keep order",
    "```js\nsort([2, 1])\n```",
  ],
  [
    "a line of the fix",
    "Keep order\n\nIt is wrong.\n    return rows.toSorted( byDate )",
    "Keep order",
    "It is wrong.",
  ],
  [
    "a squash's diary",
    "Keep order (#3)\n\n* Keep order\n\nRows jump.\r\n\r\n* Use a heap\r\n\r\n* lint",
    "Keep order",
    "Rows jump.",
  ],
  ["a subject that is only a number", "Fix #3\n\nRows jump.", "Rows jump.", ""],
  ["everything", "Fixes #3", "Make the change that the hidden tests ask for", ""],
])("a message loses %s", (_, message, title, body) => {
  const change = changeOf({ "a.js": ["", "return rows.toSorted(byDate);"] });
  expect(cleanSource(sourceOfMessage(message), change)).toEqual({ origin: "message", title, body });
});

test("only a closing keyword names an issue, and only of this repository", () => {
  expect(closedIssuesIn("A (#1)\n\nFixes #2, see #3, closes other/repo#4. Resolved: #5")).toEqual(["2", "5"]);
});

test("a text is thin when it is short, or lacks a message that the tests spell out", () => {
  const body = "A caller who passes something else should be told so at once, and not much later.";
  const isThin = (origin, text, messages) =>
    wordTask(
      { origin, title: "Check", body: text },
      { defined: [], members: [], files: [], packages: [], messages },
    ).thin;
  expect([isThin("message", "", []), isThin("message", body, ["is not a list"])]).toEqual([true, true]);
  expect([isThin("message", body, ["something else"]), isThin("task", "", [])]).toEqual([false, false]);
});

test.each([
  ["npm ci", ["node_modules/"], true],
  ["npm ci", ["node_modules/", "dist/"], false],
  ["python -m venv .venv && .venv/bin/pip install -e .[test]", [".venv/", "shop.egg-info/"], true],
  ["pip install -r ./requirements.txt", [], true],
  ["python -m venv .venv && .venv/bin/pip install '.[test]'", [".venv/"], false],
  ["pip install pytest .", [], false],
])("`%s` that makes %j serves other code: %s", (setup, made, expected) =>
  expect(onlyInstalls(setup, made)).toBe(expected),
);

test("a failed set-up is told by its first error, and not by the warnings before it", () => {
  const output = `It exited with code 1\n${"npm warn deprecated\n".repeat(40)}npm error code ENOTFOUND`;
  const { detail } = judgeRuns({
    command: "test",
    changes: [],
    before: [run(1, { command: "npm ci", output })],
  });
  expect(detail).toBe("It exited with code 1: npm error code ENOTFOUND");
});
