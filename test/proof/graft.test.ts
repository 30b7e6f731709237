import { expect, test } from "vitest";
import { mixedFileAt } from "../../src/repo/proof/graft.ts";

const manifest = (version, unit, build) =>
  `${JSON.stringify({ scripts: { build, test: "run-s build unit", unit, "test:watch": version }, version }, null, "\t")}\n`;
const module = (text) =>
  `#[cfg(test)]\nmod tests {\n    const JSON: &str = r#"{\n"${text}": '"'\n}"#; // "\n}`;

test.each([
  ["package.json", manifest("1", "old", "a"), manifest("2", "new", "b"), manifest("1", "new", "a")],
  ["a/package.json", '{\n  "jest": {},\n  "scripts": {}\n}\n', "{}", '{\n  "scripts": {}\n}\n'],
  [
    "pyproject.toml",
    '[project]\nname = "a"\n',
    "[tool.pytest]\nx = 1\n[tool.ruff]\n",
    '[project]\nname = "a"\n\n[tool.pytest]\nx = 1\n',
  ],
  [
    "lib.rs",
    `fn a() {}\n\n${module("old")}\n\nfn z() {}\n`,
    `fn b() {}\n${module("new")}\n`,
    `fn a() {}\n\nfn z() {}\n\n${module("new")}\n`,
  ],
  [
    "lib.rs",
    "fn a() {}\n",
    "#[cfg(test)]\nmod tests;\nfn b() {}\n",
    "fn a() {}\n\n#[cfg(test)]\nmod tests;\n",
  ],
])("%s takes only the other side's tests", (path, code, tests, expected) => {
  const mixed = mixedFileAt(path, "npm test");
  expect(mixed.graft(code, tests)).toBe(expected);
  expect([
    mixed.testsIn(expected) === mixed.testsIn(tests),
    mixed.testsIn(code) === mixed.testsIn(tests),
  ]).toEqual([true, false]);
});
