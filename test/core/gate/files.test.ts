// Which files decide what a command does, and what lies in a clone beside its commit: docs/reference/gate.md.
import { expect, test } from "vitest";
import { changesSetup, isGenerated } from "../../../src/core/gate/known-files.ts";
import { changesWorkspaceScripts, filesRunBy } from "../../../src/core/gate/scripts.ts";

test.each([
  ["./lint && python -m pytest tests/a.py && grep x src/a.js", ["lint"]],
  ["CI=true env LEVEL=10 bash -x ci/unit.sh data.txt", ["ci/unit.sh"]],
  ["/usr/bin/python3.12 tools/run.py", ["tools/run.py"]],
  ["npx tsx 'my tools/run.ts'; sh \"a;b.sh\"", ["my tools/run.ts", "a;b.sh"]],
  ["deno run --allow-all main.ts | tee out/log", ["main.ts"]],
  ["node --test test/a.js", []],
  ["node --experimental-vm-modules run-e", ["run-e"]],
  ["node -e 'process.exit(0)'", []],
  ["node", []],
  ["shellcheck a.sh && fish b.sh", []],
  ["make test", ["Makefile", "makefile", "GNUmakefile"]],
])("`%s` runs the scripts %j, and the rest is data", (command, scripts) => {
  expect(filesRunBy(command, {}, {}).direct).toEqual(scripts);
});

const SCRIPTS = { test: "npm run unit", unit: "CI=1 bash ./ci/unit.sh", build: "tsc" };

test.each(["pnpm test", "npm t", "npm run-script unit", "npm --silent run --if-present unit", "yarn unit"])(
  "`%s` runs a file by way of package.json",
  (command) =>
    expect(filesRunBy(command, SCRIPTS, SCRIPTS)).toEqual({ direct: [], indirect: ["ci/unit.sh"] }),
);

test.each([
  ["a script that it runs", { unit: "true" }, ["package.json"]],
  ["a new script that runs before it", { pretest: "rm -r test" }, ["package.json"]],
  ["a script that it does not run", { build: "true" }, []],
])("`npm test`, after a change to %s", (_, edit, direct) => {
  expect(filesRunBy("npm test", SCRIPTS, { ...SCRIPTS, ...edit }).direct).toEqual(direct);
});

test("writing the first test script weakens nothing, and one that calls itself is read once", () => {
  expect(filesRunBy("npm test", {}, { test: "npm test" }).direct).toEqual([]);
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
  const rewrites = (edit) => changesWorkspaceScripts(command, root, before, { ...before, ...edit });
  expect([{ test: "true" }, { unit: "true" }, { test: undefined }].map(rewrites)).toEqual([true, true, true]);
  expect([{ dev: "vite --open" }, { docs: "typedoc" }].map(rewrites)).toEqual([false, false]);
});

test.each([
  ...[
    "package.json",
    "web/package-lock.json",
    "yarn.lock",
    "requirements.txt",
    "requirements-dev.txt",
    "App.csproj",
    "ci/setup.sh",
  ].map((path) => [path, true]),
  ...["src/app.js", "my-package.json", "package.json.md", "src/clock.js"].map((path) => [path, false]),
])("a change to %s has the clone set up again: %s", (path, again) => {
  expect(changesSetup(["README.md", path], "sh ci/setup.sh")).toBe(again);
});

test.each([
  ...[
    "node_modules/",
    "web/dist/",
    ".pytest_cache/",
    "venv/",
    ".venv/",
    "debug.log",
    "web/.DS_Store",
    ".coverage",
  ].map((path) => [path, true]),
  ...[".env", "layout/", "build/notes.txt", "debug.log.md", "my.coverage", ".coveragerc"].map((path) => [
    path,
    false,
  ]),
])("the ignored path %s is a tool's output, and need not be set aside: %s", (path, generated) => {
  expect(isGenerated(path)).toBe(generated);
});
