// Proofs and claims as a gate gives them, for the tests of what shows them.
import { checkOf } from "../support.ts";

export const HOSTILE = "``<img src=x onerror=alert(1)>` [a](http://a.test) __init__ @octocat fixes #3";

export const PROVED = {
  verdict: "proved",
  failed_before: ["adds", "subtracts"],
  broken: [],
  missing: [],
  counts: { failed_before: 2, broken: 0, missing: 0, still_pass: 477 },
  weak: false,
  by_name: true,
  cause: null,
  findings: [],
  base: "base",
  commit: "commit1",
};
export const PROVED_LINE = "proved: 2 new tests fail without this change; 477 old tests still pass";

export const UNPROVED = {
  ...PROVED,
  verdict: "unproved",
  broken: ["rounds down"],
  missing: Array.from({ length: 40 }, (_, index) => `parses ${index}`),
  counts: { failed_before: 2, broken: 1, missing: 40, still_pass: 436 },
  findings: [
    {
      kind: "broken",
      file: "round.test.js",
      text: "An old test fails on the new code: rounds down.",
      output: "expected 2 to be 1",
      decision: "The task asks for rounding up.",
    },
    { kind: "missing", text: `40 old tests no longer run: ${HOSTILE}` },
  ],
};

export const CLAIM = {
  fact: "The command prints the sum",
  check: checkOf("passed", { command: "node cli.js 1 2", output: "sum: 3\n```\n## Goal\n<b>bold</b>\n" }),
};
