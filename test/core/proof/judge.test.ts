import { describe, expect, test } from "vitest";
import { acceptanceNamesOf, claimsIn } from "../../../src/core/proof/claims.ts";
import { proofProblems } from "../../../src/core/proof/findings.ts";
import { judgeProof } from "../../../src/core/proof/judge.ts";
import { proofLine } from "../../../src/core/proof/proof.ts";
import { nextOnNewCode, nextOnOldCode } from "../../../src/core/proof/questions.ts";
import { differsInCode, ownerOf, sideOf } from "../../../src/core/proof/sides.ts";
import { runOf } from "./support.ts";

const OLD = ["test/a.js: adds passed", "test/b.js: joins passed"];
const NEW = "test/c.js: halves passed";
const change = (status, path, side = "test") => ({ status, path, side });
const ADDED = [change("added", "test/c.js")];
const EDITED = [change("modified", "test/a.js")];
const asRun = (given) => (given.check ? given : runOf(given));

/** Answers each run that the questions ask for, and expects that they ask for no more and no fewer. */
function prove({ base = OLD, now, code = ["lib/x.js"], tests = [], onOld = [], onNew = [], decisions = [] }) {
  const facts = { code, tests, base: asRun(base), now: asRun(now), alone: [], onOldCode: [], onNewCode: [] };
  const skipped = [];
  for (const [next, runs, given] of [
    [nextOnNewCode, facts.onNewCode, onNew],
    [nextOnOldCode, facts.onOldCode, onOld],
  ]) {
    for (const run of given) {
      skipped.push(next(facts).join());
      runs.push(asRun(run));
    }
    expect(next(facts)).toBeUndefined();
  }
  const proof = judgeProof(
    facts,
    { base: "b", commit: "c" },
    decisions.map((what) => ({ what, why: "" })),
  );
  return { ...proof, skipped, line: proofLine(proof), kinds: proof.findings.map(({ kind }) => kind) };
}

test.each([
  [
    "a new test that fails on the old code, which is all that is run there",
    { now: [...OLD, NEW], tests: ADDED, onOld: [["test/c.js: halves failed"]] },
    {
      line: "proved: 1 new test fails without this change; 2 old tests still pass",
      failed_before: ["halves"],
      skipped: ["test/a.js,test/b.js"],
      kinds: [],
    },
  ],
  [
    "one that only does not load there",
    { now: [...OLD, NEW], tests: ADDED, onOld: [["test/c.js: unloaded"]] },
    { verdict: "proved", weak: true, failed_before: ["halves"] },
  ],
  [
    "one that does not build there",
    { now: [...OLD, NEW], tests: ADDED, onOld: [101] },
    { verdict: "proved", weak: true, failed_before: ["halves"] },
  ],
  [
    "one that passes there",
    { now: [...OLD, NEW], tests: ADDED, onOld: [[NEW]] },
    { verdict: "unproved", kinds: ["no-test"] },
  ],
  [
    "one that is skipped",
    { now: [...OLD, "test/c.js: halves skipped"], tests: ADDED, onOld: [["test/c.js: unloaded"]] },
    { verdict: "unproved", kinds: ["no-test"] },
  ],
  [
    "one that the runner never finds",
    { now: OLD, tests: ADDED, onOld: [OLD] },
    { verdict: "unproved", skipped: [""] },
  ],
  [
    "one whose hook fails there",
    {
      now: [...OLD, "test/c.js: half > works passed"],
      tests: ADDED,
      onOld: [["test/c.js: half failed", "test/c.js: half > works skipped"]],
    },
    { verdict: "proved", weak: false, failed_before: ["half > works"] },
  ],
  [
    "one whose conftest does not load there",
    { now: [...OLD, NEW], tests: ADDED, onOld: [["conftest.py: unloaded"]] },
    { verdict: "proved", weak: true, failed_before: ["halves"] },
  ],
  [
    "a part that only misses a threshold for coverage",
    {
      now: [...OLD, NEW],
      tests: ADDED,
      onOld: [
        {
          ...runOf([NEW]),
          check: {
            ...runOf(1).check,
            output: "ERROR: Coverage for lines (5%) does not meet global threshold (100%)",
          },
        },
      ],
    },
    { verdict: "unproved" },
  ],
  [
    "an old parent that fails before its subtest",
    {
      base: ["test/a.js: sum > zero passed"],
      now: ["test/a.js: sum > zero passed"],
      code: [],
      tests: EDITED,
      onNew: [["test/a.js: sum failed"], ["test/a.js: sum failed"]],
    },
    { verdict: "unproved", broken: ["sum > zero"], cause: null },
  ],
  [
    "an old hook that fails after its tests",
    {
      now: OLD,
      code: [],
      tests: EDITED,
      onNew: Array(2).fill([OLD[0], 'test/a.js: "after all" hook failed']),
    },
    { broken: ['"after all" hook'] },
  ],
  [
    "an old conftest that does not load",
    {
      now: OLD,
      code: [],
      tests: [change("modified", "conftest.py", "settings")],
      onNew: Array(2).fill(["conftest.py: unloaded"]),
    },
    { broken: ["conftest.py"], kinds: ["broken", "unknown"], counts: { still_pass: 0 } },
  ],
  [
    "an old script that fails after the runner",
    { now: OLD, code: [], tests: [change("modified", "test/cli.sh")], onNew: Array(2).fill(runOf(OLD, 1)) },
    { broken: ["npm test"] },
  ],
  [
    "a test that gains subtests",
    { now: ["test/a.js: adds > zero passed", OLD[1]], code: [], tests: EDITED, onNew: [[OLD[0]]] },
    { missing: [] },
  ],
  [
    "a helper that Node runs as a test",
    {
      base: [...OLD, "test/h.js: test/h.js passed"],
      now: [...OLD, "test/h.js: test/h.js passed"],
      code: [],
      tests: [change("modified", "test/h.js")],
      onNew: [OLD],
    },
    { skipped: [""] },
  ],
  [
    "no test, and so no run",
    { now: OLD },
    { line: "unproved: no test fails without this change; 2 old tests still pass" },
  ],
  [
    "no code",
    { now: [...OLD, NEW], code: [], tests: ADDED },
    { line: "not needed: no code changed; 2 old tests still pass" },
  ],
  [
    "a known failure that now passes",
    { base: [OLD[0], "test/b.js: joins failed"], now: OLD },
    { verdict: "proved", failed_before: ["joins"] },
  ],
  [
    "a fixture that an old test reads",
    {
      now: [...OLD, NEW],
      tests: [...ADDED, change("added", "test/case.json")],
      onOld: [[NEW], ["test/a.js: adds failed"]],
    },
    { verdict: "proved", skipped: ["test/a.js,test/b.js", ""] },
  ],
  [
    "a rewritten assertion",
    {
      now: OLD,
      tests: EDITED,
      onNew: [["test/a.js: adds failed"], ["test/a.js: adds failed", OLD[1]]],
      onOld: [["test/a.js: adds failed"]],
    },
    {
      line: "unproved: 1 new test fails without this change; 1 old test breaks (adds); 1 old test still passes",
      broken: ["adds"],
      skipped: ["test/b.js", "", "test/b.js"],
    },
  ],
  [
    "an old test that fails only alone",
    { now: OLD, code: [], tests: EDITED, onNew: [["test/a.js: adds failed"], OLD] },
    { verdict: "not-needed", broken: [] },
  ],
  [
    "a new setting, which may affect any test",
    { now: OLD, code: [], tests: [change("added", "conftest.py", "settings")], onNew: [OLD] },
    { skipped: [""] },
  ],
  [
    "a forced exit code",
    { now: runOf(["test/a.js: adds failed", OLD[1]], 0), code: [] },
    { verdict: "unproved", broken: ["adds"] },
  ],
  [
    "an early exit in the code",
    { now: [OLD[1]] },
    { verdict: "unproved", missing: ["adds"], kinds: ["missing", "no-test"] },
  ],
  [
    "a skipped old test",
    { now: ["test/a.js: adds skipped", OLD[1]], code: [], tests: EDITED, onNew: [[OLD[0]]] },
    { missing: ["adds"] },
  ],
  [
    "a renamed one",
    { now: ["test/a.js: sums passed", OLD[1]], code: [], tests: EDITED, onNew: [[OLD[0]]] },
    { verdict: "unproved", missing: ["adds"] },
  ],
  [
    "a moved one",
    {
      now: ["test/c.js: adds passed", OLD[1]],
      code: [],
      tests: [...ADDED, change("deleted", "test/a.js")],
      onNew: [[OLD[0]]],
    },
    { verdict: "not-needed", missing: [] },
  ],
  [
    "one of two with one name removed",
    { base: [...OLD, OLD[0]], now: OLD, code: [], tests: EDITED, onNew: [[OLD[0], OLD[0]]] },
    { missing: ["adds"] },
  ],
  ["a runner that no longer starts", { now: 0 }, { verdict: "unproved", missing: ["adds", "joins"] }],
  [
    "old duplicates that the change leaves alone",
    {
      base: [...OLD, OLD[0]],
      now: [...OLD, OLD[0], NEW],
      tests: ADDED,
      onOld: [["test/c.js: halves failed"]],
    },
    { verdict: "proved" },
  ],
  [
    "new duplicates",
    { now: [...OLD, NEW, NEW], tests: ADDED, onOld: [["test/c.js: halves failed", NEW]] },
    { verdict: "unknown", cause: 'more than one test is named "halves" in test/c.js', kinds: ["unknown"] },
  ],
  [
    "an old name that changes",
    {
      base: [OLD[0], "test/b.js: at 1 passed"],
      now: [OLD[0], "test/b.js: at 2 passed", NEW],
      tests: ADDED,
      onOld: [["test/c.js: halves failed"]],
    },
    {
      verdict: "unknown",
      cause: 'the name of "at 1" in test/b.js is not the same in every run',
      missing: [],
      kinds: [],
    },
  ],
  [
    "a new name that changes",
    { now: [...OLD, "test/c.js: at 2 passed"], tests: ADDED, onOld: [["test/c.js: at 3 failed"]] },
    { verdict: "unknown", kinds: ["unknown"] },
  ],
  [
    "results that the work made unreadable",
    { now: "mocha did not finish", tests: ADDED },
    { line: "unknown: mocha did not finish", missing: [], kinds: ["unknown"] },
  ],
  [
    "results that never were readable",
    { base: "no file", now: "no file", tests: ADDED },
    { verdict: "unknown", kinds: [] },
  ],
  [
    "a crash on the old code",
    { now: [...OLD, NEW], tests: ADDED, onOld: [runOf("jest crashed", 1)] },
    { line: "unknown: on the old code, jest crashed; 2 old tests still pass" },
  ],
  [
    "a runner that is not there on the old code",
    { now: [...OLD, NEW], tests: ADDED, onOld: [127] },
    { verdict: "unknown" },
  ],
  [
    "with no names, a command that fails on the old code",
    { base: 0, now: 0, tests: ADDED, onOld: [1] },
    {
      line: "proved: the tests fail without this change; the runner gives no test names",
      failed_before: ["npm test"],
    },
  ],
  [
    "with no names, one that is killed there",
    { base: 0, now: 0, tests: ADDED, onOld: [137] },
    { verdict: "unknown" },
  ],
  [
    "with no names, old tests that fail",
    { base: 0, now: 0, tests: EDITED, onNew: [1, 1], onOld: [1] },
    { verdict: "unproved", broken: ["npm test"] },
  ],
  [
    "a red checkout, of which nothing more is asked",
    { now: ["test/a.js: adds failed"], tests: [...ADDED, ...EDITED] },
    { verdict: "unproved", broken: ["adds"], missing: [], kinds: ["broken"] },
  ],
  ["one whose base is as red, with no names", { base: 1, now: 1, tests: ADDED }, { verdict: "unknown" }],
])("%s", (_, facts, expected) => {
  expect(prove(facts)).toMatchObject(expected);
});

describe("a decision answers a finding that it names", () => {
  const open = (facts, what) => proofProblems(prove({ ...facts, decisions: [what] })).length;
  test.each([
    ["Dropped test/a.js", 0],
    ["Rewrote everything under test/", 0],
    ['"adds" is gone with its feature', 0],
    ["This adds a flag", 1],
    ["Changed test/b.js", 1],
  ])("a missing test: %s", (what, problems) =>
    expect(open({ now: [OLD[1]], code: [] }, what)).toBe(problems),
  );
  test.each([
    ["Dropped test/a.js", 1],
    ["No test is left: test/a.js went with its feature", 0],
  ])("both: %s", (what, problems) => expect(open({ now: [OLD[1]] }, what)).toBe(problems));
  test.each([
    ["No test: this only renames things", 0],
    ["lib/x.js is only tidied", 0],
    ["Used the latest parser", 1],
  ])("no test: %s", (what, problems) => expect(open({ now: OLD }, what)).toBe(problems));
});

test.each([
  [
    "test",
    "test/a.js src/a.test.ts pkg/a_test.go test/specs/list.md src/__snapshots__/a.snap pkg/testdata/x.json fixtures/a.json src/test-utils/a.ts",
  ],
  [
    "settings",
    "jest.config.js vitest-setup.mjs src/setupTests.ts a/vitest.config.mts .mocharc.yml tests/conftest.py pytest.ini src/__mocks__/fs.js run.sh",
  ],
  ["code", "src/a.ts lib/x.rs Makefile lib/db.config.ts src/file-lock.js patches/a.patch prompts/a.liquid"],
  [
    "other",
    "README.md test/README.md specs/001/plan.md package.json yarn.lock .github/workflows/a.yml eslint.config.js docs/conf.py",
  ],
])("the %s side", (side, paths) => {
  expect(paths.split(" ").filter((path) => sideOf(path, ["run.sh"]) !== side)).toEqual([]);
});

test.each([
  ["a.js", "/**\n * Old.\n */\nf();\n", "// New.\r\n\r\nf();\n", false],
  ["a.py", "# Old.\nf()\n", "f()\n", false],
  ["a.js", "/* A. */ f(); /* B. */\n", "/* A. */ g(); /* B. */\n", true],
  ["a.js", "a = b\n  * 2;\n", "a = b\n  * 3;\n", true],
  ["a.js", "f();\n", "// f();\n", true],
  ["a.go", "//go:build linux\n", "//go:build darwin\n", true],
  ["a.yaml", "# Old.\n", "# New.\n", true],
])("%s from %j to %j differs in code: %s", (path, before, after, differs) => {
  expect(differsInCode(path, before, after)).toBe(differs);
});

test("a snapshot belongs to its test file", () => {
  expect(["a/__snapshots__/x.test.js.snap", "a/x.test.js.snapshot"].map(ownerOf)).toEqual([
    "a/x.test.js",
    "a/x.test.js",
  ]);
});

test.each([
  ["Check: smoke", ["smoke"]],
  ["- **Acceptance:** `e2e:login`.\r", ["e2e:login"]],
  ["More.\n\nacceptance_check: smoke\n\ncheck: lint", ["smoke", "lint"]],
  ["Check: that it works\nWe check: smoke\nAcceptance:\n- smoke", []],
])("the acceptance in %j", (description, names) => {
  expect(acceptanceNamesOf({ description })).toEqual(names);
});

test("each claim's command is run once, and must pass while the builder's or the newest report makes it", () => {
  const claiming = (...commands) => ({
    refuted: [],
    verified: commands.map((command) => ({ fact: `Flag ${command} works`, command })),
  });
  const claims = claimsIn([
    { builds: true, reports: [claiming("old", "kept", undefined), claiming("kept", "wrong")] },
    { builds: false, reports: [{ ...claiming("new"), refuted: [{ claim: "Flag wrong works" }] }] },
  ]);
  expect(claims.map(({ command, isCurrent }) => `${command} ${isCurrent}`)).toEqual([
    "old false",
    "kept true",
    "new true",
  ]);
});
