import { describe, expect, test } from "vitest";
import { slowTest } from "../support/full.ts";
import { runnerProject } from "./support.ts";

/** `head` starts each test file. `own` runs with a reporter of the user's, which writes own.txt. */
const RUNNERS = [
  {
    runner: "node",
    line: "node --test",
    head: 'const { describe, it, after: afterAll } = require("node:test");',
    own: { line: "node --test --test-reporter=junit --test-reporter-destination=own.txt" },
  },
  {
    runner: "vitest",
    line: "vitest run --globals",
    own: {
      line: "vitest run --globals",
      files: {
        "vitest.config.mjs": 'export default { test: { reporters: ["junit"], outputFile: "own.txt" } };',
      },
    },
  },
  {
    runner: "jest",
    line: "jest -i",
    own: {
      line: "NODE_OPTIONS=--experimental-vm-modules jest -i",
      files: {
        "jest.config.js": 'module.exports = { reporters: ["./own.js"] };',
        "own.js": `module.exports = class { onRunComplete(_, all) {
          require("fs").writeFileSync("own.txt", JSON.stringify(all)) } };`,
      },
    },
  },
  {
    runner: "mocha",
    line: "mocha",
    head: "const afterAll = after;",
    own: { line: "mocha -R xunit -O output=own.txt" },
  },
];

describe.for(RUNNERS)("$runner", ({ runner, line, head = "", own }) => {
  const source = (text) => `${head} const assert = require("assert");\n${text}`;
  const project = (context, tests, files) =>
    runnerProject(context, [runner], {
      ...Object.fromEntries(
        Object.entries(tests).map(([name, text]) => [`test/${name}.test.js`, source(text)]),
      ),
      ...files,
    });

  test("names each test, and takes nothing from what tests print or start", async (context) => {
    const nested = `const { execSync } = require("child_process");
      it("nests", () => {
        assert.doesNotMatch(execSync("env").toString(), /scratch/);
        execSync("env -u NODE_TEST_CONTEXT node --test inner.js");
      })?.timeout?.(60000);`;
    const { collect, read } = project(
      context,
      {
        a: `describe("sum", () => {
            it("adds", () => { console.log("ok 9 - fake") });
            it("fails", function () { assert.strictEqual(40 + 1, 42) });
            it.skip("waits", () => {});
            describe("inner", () => { it("twice", () => {}); it("twice", () => {}) });
          });
          it("in " + __dirname, () => {});
          require("../shared.js")(it);
          ${nested}`,
      },
      {
        "shared.js": 'module.exports = (it) => { it("is shared", () => {}) };',
        "inner.js": 'require("node:test")("inner", () => require("fs").writeFileSync("ran", "yes"));',
      },
    );
    const run = await collect(line, { skip: ["inner.js"] });
    expect(run.lines).toEqual([
      "failed test/a.test.js: sum > fails",
      "passed test/a.test.js: in test",
      "passed test/a.test.js: is shared",
      "passed test/a.test.js: nests",
      "passed test/a.test.js: sum > adds",
      "passed test/a.test.js: sum > inner > twice",
      "passed test/a.test.js: sum > inner > twice",
      "skipped test/a.test.js: sum > waits",
    ]);
    expect(run.code).toBe(1);
    expect(run.stdout + run.stderr).toContain("fails");
    expect(read("ran")).toBe("yes");
    for (const part of ["41", "42", "test/a.test.js:4"]) expect(run.messageOf("sum > fails")).toContain(part);
    expect(run.messageOf("sum > fails")).not.toMatch(/node_modules|lineage-test/);
  });

  test("keeps the user's reporter, and does not load a skipped file", async (context) => {
    const { collect, read } = project(
      context,
      { a: 'it("stays", () => {});', b: "throw new Error();" },
      own.files,
    );
    const run = await collect(own.line, { skip: ["test/b.test.js"] });
    expect(run).toMatchObject({ code: 0, lines: ["passed test/a.test.js: stays"] });
    expect(read("own.txt")).toContain("stays");
  });

  test("passes when every file is skipped", async (context) => {
    const run = await project(context, { a: "throw new Error();" }).collect(line, {
      skip: ["test/a.test.js"],
    });
    expect(run).toMatchObject({ code: 0, results: { kind: "named", tests: [] } });
  });

  test("gives one result for a file that does not load", async (context) => {
    const run = await project(context, { a: 'require("./absent.js"); it("never", () => {});' }).collect(line);
    expect(run).toMatchObject({ code: 1, lines: ["unloaded test/a.test.js:"] });
    expect(run.messageOf("test/a.test.js")).toContain("absent.js");
  });

  test("reports a hook that fails", async (context) => {
    const { results } = await project(context, {
      a: 'describe("suite", () => { afterAll(() => { throw new Error("no clean-up") }); it("runs", () => {}) });',
    }).collect(line);
    expect(results.tests.filter(({ message }) => message?.includes("no clean-up"))).toHaveLength(1);
  });

  test("cannot be read after a kill", async (context) => {
    const run = await project(context, {
      a: 'it("dies", () => { process.kill(process.pid, "SIGKILL") });',
    }).collect(line);
    expect(run.results.kind).toBe("unreadable");
  });

  test("claims nothing when it is only asked for its version", async (context) => {
    expect(await project(context, {}).collect(`${runner} --version`)).toMatchObject({
      code: 0,
      lines: { kind: "unnamed" },
    });
  });
});

const NODE = 'const { test } = require("node:test");';
const FLAKY = 'let tries = 0; const flaky = () => { if (tries++ === 0) throw new Error("once") };';
const unreadable = (cause) => ({ kind: "unreadable", cause: expect.stringContaining(cause) });
const workspace = (name, script, text) => ({
  [`packages/${name}/package.json`]: JSON.stringify({ name, version: "1.0.0", scripts: { test: script } }),
  [`packages/${name}/test/a.test.js`]: text,
});
const WORKSPACES = {
  "package.json": '{ "workspaces": ["packages/*"] }',
  "pnpm-workspace.yaml": "packages: [packages/*]",
  ...workspace("one", "NODE_OPTIONS=--no-warnings node --test", `${NODE} test("first", () => {});`),
  ...workspace("two", "mocha", 'it("second", () => {});'),
};
const BOTH = ["passed packages/one/test/a.test.js: first", "passed packages/two/test/a.test.js: second"];

test.for([
  {
    rule: "a file that declares no test under node --test, or exits before it does, passes under its own name",
    line: "node --test",
    files: { "a.test.js": `process.exit(0); ${NODE} test("never", () => {});` },
    gives: ["passed a.test.js: a.test.js"],
  },
  {
    rule: "a parent in node --test is reported only when it fails by itself",
    line: "node --test",
    files: {
      "a.test.js": `${NODE} test("own", async (t) => { await t.test("child", () => {}); throw new Error() });
        test("other", (t) => t.test("child", () => { throw new Error() }));
        test("later", { todo: true }, () => { throw new Error() });`,
    },
    code: 1,
    gives: [
      "failed a.test.js: other > child",
      "failed a.test.js: own",
      "passed a.test.js: own > child",
      "skipped a.test.js: later",
    ],
  },
  {
    rule: "files that node runs by themselves are named and skipped",
    line: "node a.mjs && node b.js && cd sub && node c.js",
    files: {
      "a.mjs": 'import test from "node:test"; test("a", () => {});',
      "b.js": `${NODE} throw new Error();`,
      "sub/c.js": `${NODE} test("c", () => {});`,
    },
    skip: ["b.js"],
    gives: ["passed a.mjs: a", "passed sub/c.js: c"],
  },
  {
    rule: "one of them may not load",
    line: "node a.mjs",
    files: { "a.mjs": 'import test from "node:test"; import "./absent.js";' },
    code: 1,
    gives: ["unloaded a.mjs:"],
  },
  {
    rule: "an exit in a test of mocha is not an end",
    uses: ["mocha"],
    line: "mocha",
    files: { "test/a.js": 'it("a", () => {}); it("b", () => process.exit(0));' },
    gives: unreadable("mocha"),
  },
  {
    rule: "nor is one in its set-up file",
    uses: ["mocha"],
    line: "mocha --require ./setup.js",
    files: { "test/a.js": 'it("a", () => {});', "setup.js": "process.exit(0);" },
    gives: unreadable("mocha"),
  },
  {
    rule: "mocha with no files has no tests",
    uses: ["mocha"],
    line: "mocha",
    code: 1,
    gives: [],
  },
  {
    rule: "mocha retries, in the process that it starts for a flag of Node",
    uses: ["mocha"],
    line: "mocha --no-warnings --retries 1",
    files: { "test/a.js": `${FLAKY} it("flaky", flaky);` },
    gives: ["passed test/a.js: flaky"],
  },
  {
    rule: "mocha runs in parallel",
    uses: ["mocha"],
    line: "mocha --parallel --jobs 2",
    files: {
      "test/a.js": 'describe("s", () => { it("a", () => {}) });',
      "test/b.js": "not js",
      "test/c.js": "nor this",
    },
    skip: ["test/c.js"],
    code: 1,
    gives: ["passed test/a.js: s > a", "unloaded test/b.js:"],
  },
  {
    rule: "jest retries, and names a project only for a file that two share",
    uses: ["jest"],
    line: "jest -i",
    files: {
      "package.json": JSON.stringify({
        jest: { projects: [{ displayName: "all" }, { displayName: "some", testMatch: ["**/a.test.js"] }] },
      }),
      "a.test.js": 'it("a", () => {});',
      "b.test.js": `jest.retryTimes(1); ${FLAKY} it("flaky", flaky); it.todo("later");`,
    },
    gives: [
      "passed a.test.js: all > a",
      "passed a.test.js: some > a",
      "passed b.test.js: flaky",
      "skipped b.test.js: later",
    ],
  },
  {
    rule: "vitest does the same",
    uses: ["vitest"],
    line: "vitest run",
    files: {
      "vitest.config.mjs": `export default { test: { projects: [{ test: { name: "all", globals: true } },
        { test: { name: "some", globals: true, include: ["a.test.js"] } }] } };`,
      "a.test.js": 'it("a", () => {});',
      "b.test.js": `${FLAKY} it("flaky", { retry: 1 }, flaky); it.todo("later");`,
    },
    gives: [
      "passed a.test.js: all > a",
      "passed a.test.js: some > a",
      "passed b.test.js: flaky",
      "skipped b.test.js: later",
    ],
  },
  {
    rule: "skipping does not fail jest's threshold of coverage",
    uses: ["jest"],
    line: `jest -i --coverage --coverageThreshold '{"global":{"functions":100}}'`,
    files: {
      "code.js": "exports.run = () => {};",
      "a.test.js": 'it("a", () => { require("./code.js") });',
      "b.test.js": 'it("b", () => require("./code.js").run());',
    },
    skip: ["b.test.js"],
    gives: ["passed a.test.js: a"],
  },
  {
    rule: "npm runs workspaces",
    uses: ["npm", "mocha"],
    line: "npm test --workspaces",
    files: WORKSPACES,
    gives: BOTH,
  },
  {
    rule: "pnpm runs them at once",
    uses: ["pnpm", "mocha"],
    line: "pnpm -r test",
    files: WORKSPACES,
    gives: BOTH,
  },
])("$rule", async ({ uses = [], line, files, skip, code = 0, gives }, context) => {
  const run = await runnerProject(context, uses, files).collect(line, { skip });
  expect({ code: run.code, lines: run.lines }, run.stdout + run.stderr).toEqual({ code, lines: gives });
});

slowTest("jest and mocha do not wait for ever on what a failed test left open", async (context) => {
  const leaks =
    'it("leaks", () => { require("net").createServer().listen(0, "127.0.0.1"); throw new Error("No"); });';
  const { collect } = runnerProject(context, ["jest", "mocha"], { "a.test.js": leaks });
  const runs = await Promise.all(["jest", "mocha"].map((runner) => collect(`${runner} a.test.js`)));
  for (const { code, lines } of runs) expect([code, lines]).toEqual([1, ["failed a.test.js: leaks"]]);
});
