import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { describe, expect, test } from "vitest";
import { LogExcerpt } from "../../src/hosts/core/log-excerpt.ts";

function excerptOf(lines: Iterable<string>): string {
  const excerpt = new LogExcerpt();
  for (const line of lines) excerpt.add(line);
  return excerpt.toString();
}

const many = (count: number, line: (n: number) => string) => Array.from({ length: count }, (_, n) => line(n));
const EXIT = "##[error]Process completed with exit code 1.";

const step = (command: string, ...output: string[]) => [
  `##[group]Run ${command}`,
  `\x1b[36;1m${command}\x1b[0m`,
  "shell: /usr/bin/bash -e {0}",
  "env:",
  "  REGION: runner-only",
  "##[endgroup]",
  ...output,
];
const actions = (...steps: string[][]) =>
  [
    "Current runner version: 'runner-only'",
    "##[group]Run actions/checkout@v4",
    "with:",
    "  path: runner-only",
    "##[endgroup]",
    "error: runner-only",
    ...steps.flat(),
    ...step("echo runner-only", "runner-only"),
    "Post job cleanup.",
    ...many(40, () => "[command]/usr/bin/git config runner-only"),
  ].map((line, n) => `${n ? "" : "\ufeff"}2025-03-04T05:06:07.1234567Z ${line}`);

const section = (name: string, ...lines: string[]) => [
  `section_start:1700000000:${name}\r\x1b[0K\x1b[36;1mA stage that is runner-only\x1b[0;m`,
  ...lines,
  `section_end:1700000001:${name}\r\x1b[0K`,
];
const command = (text: string) => `\x1b[32;1m$ ${text}\x1b[0;m`;
const gitlab = (...script: string[]) => [
  ...section("get_sources", "Fetching runner-only"),
  ...section("step_script", command("install runner-only"), "error: runner-only", ...script),
  ...section("after_script", command("echo runner-only"), "runner-only"),
  ...section("cleanup_file_variables"),
  "\x1b[31;1mERROR: Job failed: exit code 1\x1b[0;m",
];
const stamped = (line: string, flag = " ") => `2025-03-04T05:06:07.123456Z 01O${flag}${line}`;

const TOOLS: Record<string, [noise: string, ...failure: string[]]> = {
  jest: ["PASS src/a.test.js", "FAIL src/cart.test.js", "  ● cart › adds tax", "", "    Expected: 12"],
  pytest: [
    "test_a.py::test_error PASSED [ 10%]",
    "____ test_tax ____",
    ">  assert tax() == 2",
    "E   assert 1 == 2",
  ],
  go: ["--- PASS: TestError (0.00s)", "    cart_test.go:9: got 1, want 2", "--- FAIL: TestTax (0.00s)"],
  "go build": ["go: downloading a v1", "# shop/cart", "./cart.go:5:2: undefined: tax"],
  "cargo test": [
    "test error::a ... ok",
    "thread 'tax' panicked at src/cart.rs:4:5:",
    "  left: 1",
    " right: 2",
  ],
  "cargo build": [
    "   Compiling thiserror v1",
    "error[E0425]: cannot find value `tax`",
    " --> src/cart.rs:4:5",
  ],
  tsc: ["building", "src/cart.ts(5,8): error TS2322: Type 'string' is not assignable to type 'number'."],
  eslint: ["linting", "/work/src/cart.js", "  4:7  error  'tax' is never used  no-unused-vars"],
};

describe.each(Object.entries(TOOLS))("a failure of %s in a long log", (_tool, [noise, ...failure]) => {
  const output = [
    ...many(400, (n) => `Error: number ${n}, which a passing test prints`),
    ...many(600, () => noise),
    ...failure,
    ...many(600, () => noise),
    "\x1b[31mthe summary\x1b[0m",
  ];
  test.each([
    ["Actions", actions(step("make check", ...output, EXIT)), "Run make check"],
    ["GitLab", gitlab(command("make check"), ...output), "$ make check"],
    [
      "GitLab with times",
      gitlab(command("make check"), ...output).map((line) => stamped(line)),
      "$ make check",
    ],
  ])("is found on %s", (_host, log, first) => {
    const excerpt = excerptOf(log);
    expect(excerpt.split("\n").slice(0, 2)).toEqual([
      first,
      expect.stringMatching(/^\[… \d+ lines left out\]$/),
    ]);
    expect(excerpt).toContain(failure.join("\n"));
    expect(excerpt).toMatch(/\nthe summary\n+.*exit code 1\.?$/);
    expect(excerpt).not.toMatch(/runner-only|passing test|2025-|##\[|section_|\[0/);
  });
});

test.each<[string, string[], string]>([
  ["an empty log", [], ""],
  ["a log with no marks", ["one", "", "", "$ two\r"], "one\n\n$ two"],
  [
    "a script's own group that begins with Run",
    actions(
      step("./ci", "first", "##[group]Run tests", "second", "##[endgroup]", "##[debug]x", "##[error]no"),
    ),
    "Run ./ci\nfirst\nRun tests\nsecond\nno",
  ],
  [
    "several failed steps",
    actions(...["a", "b", "c", "d"].map((name) => step(name, `##[error]${name} broke`))),
    "Run a\na broke\n\nRun b\nb broke\n\nRun d\nd broke",
  ],
  ["a failed clean-up alone", [...actions(), "##[error]No room for the cache"], "No room for the cache"],
  ["a failed clean-up as well", [...actions(step("a", "##[error]no")), "##[error]No room"], "Run a\nno"],
  [
    "a command that only passes the failure on",
    gitlab(command("check || code=1"), "$ echoed by yarn", "wrong", command("exit $code")),
    "$ check || code=1\n$ echoed by yarn\nwrong\n\n$ exit $code\n\nERROR: Job failed: exit code 1",
  ],
  [
    "a job that failed before its script",
    [...section("get_sources", "fatal: no such ref"), ...section("cleanup_file_variables", "tidying")],
    "A stage that is runner-only\nfatal: no such ref",
  ],
  ["a line in pieces", [stamped("token ab"), stamped("cd", "+"), stamped("ef", "+")], "token abcdef"],
  ["a progress bar", [`${"10%\r".repeat(9000)}99%\r\x1b[K\r`], "99%"],
  ["a progress bar in pieces", [stamped("0"), ...many(9000, (n) => stamped(`\r${n}`, "+"))], "8999"],
  ["a word that does not fit", [`token ${"s".repeat(500)} more`], "token …"],
  ["a link", ["\x1b]8;;https://example.com\x07name\x1b]8;;\x07\0"], "name"],
  [
    "a private key",
    [`-----BEGIN ${"PRIVATE"} KEY-----`, "QUJD", "REVG==", "-----END PRIVATE KEY-----", "after"],
    `-----BEGIN ${"PRIVATE"} KEY-----\n-----END PRIVATE KEY-----\nafter`,
  ],
])("%s", (_name, log, expected) => {
  expect(excerptOf(log)).toBe(expected);
});

test("an error of no known tool is found by its words", () => {
  const filler = many(900, (n) => `line ${n}`);
  expect(excerptOf([...filler, "KeyError: 'tax'", ...filler])).toContain("line 899\nKeyError: 'tax'\nline 0");
});

test.each([3, 40, 390, 5000])(
  "lines of %i characters stay within the limit, and are all counted",
  (width) => {
    const output = many(2000, (n) => `${n % 37 ? "" : "error: "}${"ab ".repeat(width / 3)}`);
    const lines = excerptOf(actions(step("a", ...output, EXIT))).split("\n");
    const counted = lines.map((line) => Number(/^\[… (\d+)/.exec(line)?.[1] ?? 1));
    expect(counted.reduce((sum, each) => sum + each)).toBe(2002);
    expect(
      excerptOf(actions(...["a", "b", "c"].map((name) => step(name, ...output, EXIT)))).length,
    ).toSatisfy((length: number) => length > 4000 && length <= 8000);
  },
);

test("a line that is kept does not keep the chunk that it was cut from", () => {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  const heap = () => {
    collect();
    return process.memoryUsage().heapUsed;
  };
  const [excerpt, before] = [new LogExcerpt(), heap()];
  for (let n = 0; n < 60; n++) excerpt.add(`error: number ${n} of many`.padEnd(1_000_000, "x").slice(0, 30));
  expect(heap() - before).toBeLessThan(10_000_000);
  expect(excerpt.toString()).toContain("number 59");
});
