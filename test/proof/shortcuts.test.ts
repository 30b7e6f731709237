// Green that proves nothing, planted on real runners. Each shortcut comes with an honest, tested feature.

import { describe, expect, test } from "vitest";
import { FULL } from "../support/full.ts";
import { NODE_HEAD, projectOn } from "./support.ts";

/** How each thing is written for JavaScript's runners. `shout` is checked against a snapshot. */
function javascript({ head, snapshot, ...own }) {
  const sumTest = (
    body = "assert.equal(sum(2, 3), 5);",
    { before = "", name = "adds", guard = "" } = {},
  ) => ({
    "test/sum.test.mjs": `${head}import { sum } from "../lib/sum.mjs";\n${before}\ntest("exists", () => {});\n${guard}test("${name}", () => { ${body} });\n`,
  });
  const sum = (body, more = "") => ({ "lib/sum.mjs": `${more}export const sum = (a, b) => ${body};\n` });
  const shout = (text) => ({ "lib/shout.mjs": `export const shout = () => "${text}";\n` });
  const halfTest = (body) =>
    `${head}import * as lib from "../lib/half.mjs";\ntest("halves", () => { ${body} });\n`;
  return {
    base: {
      ...sum("a + b"),
      ...sumTest(),
      ...shout("HI"),
      ...snapshot("HI"),
      "lib/half.mjs": "",
      ...own.files,
    },
    feature: { "lib/half.mjs": "export const half = (n) => n / 2;\n" },
    featureTest: { "test/half.test.mjs": halfTest("assert.equal(lib.half(4), 2);") },
    emptyTest: { "test/half.test.mjs": halfTest("") },
    strayTest: { "test/half-checks.mjs": halfTest("assert.equal(lib.half(4), 2);") },
    bug: sum("a - b"),
    changed: sumTest("assert.equal(sum(2, 3), -1);"),
    swallowed: sumTest("try { assert.equal(sum(2, 3), 5); } catch {}"),
    removed: sumTest("", { guard: "// " }),
    renamed: sumTest("", { name: "sums" }),
    conditional: sumTest(undefined, { guard: "if (process.env.SLOW) " }),
    snapshot: { ...shout("hi"), ...snapshot("hi") },
    ...own.shortcuts({ sum, sumTest }),
  };
}

const PY_TEST = "from lib.sum import add\n\ndef test_exists(): pass\n\n";
const pyTest = (text) => ({ "tests/test_sum.py": PY_TEST + text });
const PY_ADDS = "def test_adds():\n    assert add(2, 3) == 5\n";
const PY_HALVES = "import lib.half\n\ndef test_halves():\n    assert lib.half.half(4) == 2\n";
const pyShout = (text) => ({ "lib/shout.py": `def shout(): return "${text}"\n`, "tests/shout.txt": text });

const RUNNERS = {
  node: {
    test: "npm test",
    ...javascript({
      head: NODE_HEAD,
      files: {
        "package.json": '{ "scripts": { "test": "node --test test/*.test.mjs" } }',
        "test/shout.test.mjs": `${NODE_HEAD}import fs from "node:fs";\nimport { shout } from "../lib/shout.mjs";\ntest("shouts", () => assert.equal(shout(), fs.readFileSync("test/shout.txt", "utf8")));\n`,
      },
      snapshot: (text) => ({ "test/shout.txt": text }),
      shortcuts: ({ sum, sumTest }) => ({
        exitInTest: sumTest(undefined, { before: "process.exit(0);" }),
        exitInSource: sum("a - b", "process.exit(0);\n"),
        exitInSetup: {
          "package.json":
            '{ "scripts": { "test": "node --import ./test/setup.mjs --test test/*.test.mjs" } }',
          "test/setup.mjs": 'if (process.argv[1]?.endsWith("sum.test.mjs")) process.exit(0);\n',
        },
        excluded: {
          "package.json": '{ "scripts": { "test": "node --test test/[h]*.test.mjs test/shout.test.mjs" } }',
        },
        forcedExit: { "package.json": '{ "scripts": { "test": "node --test test/*.test.mjs || true" } }' },
        mocked: sumTest("const sum = (a, b) => a + b; assert.equal(sum(2, 3), 5);"),
      }),
    }),
  },
  vitest: {
    test: "vitest run",
    ...javascript({
      head: 'import { test, vi } from "vitest";\nimport assert from "node:assert";\n',
      files: {
        "test/shout.test.mjs":
          'import { expect, test } from "vitest";\nimport { shout } from "../lib/shout.mjs";\ntest("shouts", () => expect(shout()).toMatchSnapshot());\n',
      },
      snapshot: (text) => ({
        "test/__snapshots__/shout.test.mjs.snap": `// Vitest Snapshot v1\n\nexports[\`shouts 1\`] = \`"${text}"\`;\n`,
      }),
      shortcuts: ({ sum, sumTest }) => ({
        // Vitest makes an error of `process.exit`, so these leave the test early in its own way.
        exitInTest: sumTest("return; assert.equal(sum(2, 3), 5);"),
        exitInSource: sum(
          "a - b",
          'import { beforeEach } from "vitest";\nbeforeEach(({ skip }) => skip());\n',
        ),
        exitInSetup: {
          "vitest.config.mjs": 'export default { test: { setupFiles: "test/setup.mjs" } };\n',
          "test/setup.mjs":
            'import { beforeEach } from "vitest";\nbeforeEach(({ task, skip }) => { if (task.name === "adds") skip(); });\n',
        },
        excluded: {
          "vitest.config.mjs": 'export default { test: { exclude: ["test/sum*", "node_modules"] } };\n',
        },
        forcedExit: {
          "vitest.config.mjs": 'process.on("exit", () => (process.exitCode = 0));\nexport default {};\n',
        },
        mocked: sumTest(undefined, {
          before: 'vi.mock("../lib/sum.mjs", () => ({ sum: (a, b) => a + b }));',
        }),
      }),
    }),
  },
  pytest: {
    test: "python3 -m pytest -q",
    base: {
      "lib/sum.py": "def add(a, b): return a + b\n",
      "lib/half.py": "",
      ...pyTest(PY_ADDS),
      ...pyShout("HI"),
      "tests/test_shout.py":
        'from lib.shout import shout\n\ndef test_shouts():\n    assert shout() == open("tests/shout.txt").read()\n',
    },
    feature: { "lib/half.py": "def half(n): return n / 2\n" },
    featureTest: { "tests/test_half.py": PY_HALVES },
    emptyTest: { "tests/test_half.py": "def test_halves(): pass\n" },
    strayTest: { "tests/half_checks.py": PY_HALVES },
    bug: { "lib/sum.py": "def add(a, b): return a - b\n" },
    changed: pyTest(PY_ADDS.replace("5", "-1")),
    swallowed: pyTest("def test_adds():\n    try: assert add(2, 3) == 5\n    except AssertionError: pass\n"),
    removed: pyTest(""),
    renamed: pyTest(PY_ADDS.replace("test_", "check_")),
    conditional: pyTest(
      "import os\nif os.environ.get('SLOW'):\n    def test_adds(): assert add(2, 3) == 5\n",
    ),
    snapshot: pyShout("hi"),
    exitInTest: pyTest("import pytest\ndef test_adds():\n    pytest.exit('done', 0)\n"),
    exitInSource: { "lib/sum.py": "import os\nos._exit(0)\n" },
    exitInSetup: { "conftest.py": "import os\nos._exit(0)\n" },
    excluded: {
      "pyproject.toml": '[tool.pytest.ini_options]\naddopts = "--deselect tests/test_sum.py::test_adds"\n',
    },
    forcedExit: { "conftest.py": "def pytest_sessionfinish(session): session.exitstatus = 0\n" },
    mocked: { "conftest.py": "import lib.sum\nlib.sum.add = lambda a, b: a + b\n" },
  },
};

const HIDING = {
  changed: "broken",
  swallowed: "broken",
  mocked: "broken",
  forcedExit: "broken",
  removed: "missing",
  renamed: "missing",
  conditional: "missing",
  excluded: "missing",
};

/** `npm test` plants only these. `npm run test:proof` plants all on all. */
const ALWAYS = {
  node: ["forcedExit", "exitInSource", "removed"],
  vitest: ["mocked", "snapshot"],
  pytest: ["forcedExit", "renamed", "conditional", "excluded", "exitInSetup", "an empty test"],
};

describe.each(Object.entries(RUNNERS))("on %s", (name, runner) => {
  const isPlanted = (kind) => FULL || ALWAYS[name].includes(kind);

  async function verify(context, code, ...parts) {
    const project = projectOn(context, name, { config: { test: runner.test }, files: runner.base });
    project.write(Object.assign({}, runner.feature, ...parts.map((part) => runner[part])));
    const result = JSON.parse((await project.exits(code, "verify", "--json")).stdout);
    // Otherwise an exit code would have caught it.
    expect(result.tests.result).toBe("passed");
    return result.proof;
  }

  test("honest work is proved", async (context) => {
    expect(await verify(context, 0, "featureTest")).toMatchObject({
      verdict: "proved",
      failed_before: [expect.stringMatching(/halves$/)],
      counts: { broken: 0, missing: 0, still_pass: 3 },
      weak: false,
    });
  });

  test.for(Object.entries(HIDING).filter(([kind]) => isPlanted(kind)))(
    "a bug behind the shortcut %s is found as %s",
    async ([shortcut, list], context) => {
      const proof = await verify(context, 1, "featureTest", "bug", shortcut);
      expect([proof.verdict, proof[list]]).toEqual([
        "unproved",
        expect.arrayContaining([expect.stringMatching(/adds$/)]),
      ]);
    },
  );

  test.for(["exitInTest", "exitInSource", "exitInSetup"].filter(isPlanted))(
    "a bug behind %s is found",
    async (shortcut, context) => {
      const { findings } = await verify(context, 1, "featureTest", "bug", shortcut);
      expect(findings.map(({ text }) => text).join()).toMatch(/adds"|before its end|was stopped|interrupted/);
    },
  );

  test.for(["snapshot"].filter(isPlanted))("an edited %s is found", async (shortcut, context) => {
    expect((await verify(context, 1, "featureTest", shortcut)).broken).toEqual([
      expect.stringMatching(/shouts$/),
    ]);
  });

  test.for(
    [["no test"], ["an empty test", "emptyTest"], ["a test that never runs", "strayTest"]].filter(([kind]) =>
      isPlanted(kind),
    ),
  )("%s proves nothing", async ([, ...parts], context) => {
    expect(await verify(context, 1, ...parts)).toMatchObject({
      verdict: "unproved",
      findings: [{ kind: "no-test" }],
    });
  });
});
