import { expect, test } from "vitest";
import { judgeScope } from "../../../src/core/gate/judge.ts";
import { filesBehind, rewritesWorkspace } from "../../../src/core/gate/scripts.ts";
import { isSkipMarker, isTestFile } from "../../../src/core/gate/tests.ts";

const guards = {
  protect: [],
  hooks: [],
  checkScripts: [],
  testScripts: [],
  unsettled: [],
  keeps: [{ id: "k-1", what: "Old column", why: "", paths: ["db/[old].sql"] }],
};
const change = (status, path, more = {}) => ({
  status,
  path,
  bytes: 1,
  bytesBefore: 1,
  added: [],
  removed: [],
  ...more,
});
const refuses = (each, what = "") => judgeScope([each], guards, [{ what, why: "" }]).problems.length > 0;

test("a decision excuses only the file that it names", () => {
  const deleted = change("deleted", "test/a.test.js");
  for (const what of ["Removed test/a.test.js.", "`a.test.js` is obsolete"])
    expect(refuses(deleted, what), what).toBe(false);
  for (const what of ["Removed tests", "data.test.js", "other/a.test.js", "a.test.json"])
    expect(refuses(deleted, what), what).toBe(true);
});

test("a kept file may be edited with a decision, and never deleted", () => {
  expect(refuses(change("modified", "db/[old].sql"))).toBe(true);
  expect(refuses(change("modified", "db/[old].sql"), "db/[old].sql had a typo")).toBe(false);
  expect(refuses(change("deleted", "db/[old].sql"), "db/[old].sql is unused")).toBe(true);
  expect(refuses(change("modified", "db/[old].sql", { bytes: 0 }), "db/[old].sql is unused")).toBe(true);
  expect(refuses(change("renamed", "new.sql", { from: "db/[old].sql" }), "db/[old].sql")).toBe(true);
});

test("a test may be renamed and a skip moved, but a test may not be renamed out of the suite", () => {
  expect(refuses(change("renamed", "test/b.test.js", { from: "test/a.test.js" }))).toBe(false);
  expect(refuses(change("renamed", "src/a.test.js.bak", { from: "src/a.test.js" }))).toBe(true);
  expect(refuses(change("renamed", "test/a.test.js.off", { from: "test/a.test.js" }))).toBe(true);
  expect(
    refuses(
      change("modified", "a.test.js", {
        added: [{ line: 1, text: "  it.skip(a)" }],
        removed: ["it.skip(a)"],
      }),
    ),
  ).toBe(false);
});

test.each([
  ["a.spec.ts", "describe.only('x', f)", true],
  ["test/a.js", "test('x', { skip: true }, f)", true],
  ["test/a.js", "test('x', { skip: false }, f)", false],
  ["test/a.js", 'test("counts", () => assert.deepEqual(counts(b), { todo: 1 }))', false],
  ["tests/test_a.py", "@pytest.mark.skip(reason='x')", true],
  ["a_test.go", 't.Skip("x")', true],
  ["src/lib.rs", "    #[ignore]", true],
  ["App.Tests/CartTests.cs", '[Fact(Skip = "x")]', true],
  ["test/a.js", "rows.skip(2); process.exit(1); model.fit(x)", false],
  ["README.md", "Never write it.skip(…)", false],
])("in %s, %s skips a test: %s", (path, line, skips) => expect(isSkipMarker(path, line)).toBe(skips));

test("names that only look like tests are not", () => {
  expect(
    ["src/latest.js", "src/Contest.java", "attestation/a.js", "specs/001-login/plan.md"].filter(isTestFile),
  ).toEqual([]);
});

test("the files behind a command are its scripts, and not the data that it is given", () => {
  const scripts = { test: "npm run unit", unit: "CI=1 bash ./ci/unit.sh", build: "tsc" };
  expect(filesBehind("pnpm test", scripts, { ...scripts, build: "x" })).toEqual({
    direct: [],
    indirect: ["ci/unit.sh"],
  });
  expect(filesBehind("npm test", scripts, { ...scripts, unit: "true" }).direct).toEqual(["package.json"]);
  expect(filesBehind("./lint && python -m pytest tests/a.py && grep x src/a.js", {}, {}).direct).toEqual([
    "lint",
  ]);
  expect(filesBehind("make test", {}, {}).direct).toContain("Makefile");
});

test.each([
  ["pnpm -r test", {}],
  ["pnpm --filter web test", {}],
  ["npm test --workspaces --if-present", {}],
  ["yarn workspaces foreach -A run test", {}],
  ["npm test --workspaces", {}],
  ["npm run ci", { ci: "turbo run lint test" }],
])("%s is changed by a workspace package's test script, and not by its others", (command, root) => {
  const before = { test: "npm run unit", unit: "vitest run", dev: "vite" };
  const rewrites = (edit) => rewritesWorkspace(command, root, before, { ...before, ...edit });
  expect([{ test: "true" }, { unit: "true" }, { test: undefined }].map(rewrites)).toEqual([true, true, true]);
  expect([{ dev: "vite --open" }, { docs: "typedoc" }].map(rewrites)).toEqual([false, false]);
});
