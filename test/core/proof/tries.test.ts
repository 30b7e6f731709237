import { expect, test } from "vitest";
import { judgeTries } from "../../../src/core/proof/tries.ts";
import { runOf } from "./support.ts";

const [A, B, A_FAILS, B_FAILS] = ["a: one passed", "b: two passed", "a: one failed", "b: two failed"];
const known = runOf([A_FAILS, B]);

/** Feeds the runs in as they are asked for. Gives what each left out, and the result. */
function play(runs, rules) {
  const tries = [];
  let next = { skip: [] };
  while ("skip" in next) {
    expect(runs.length, "runs left").toBeGreaterThan(tries.length);
    tries.push({ ...runs[tries.length], skipped: next.skip });
    next = judgeTries(tries, { confirmFlakes: false, canSkip: true, ...rules });
  }
  return { skipped: tries.map(({ skipped }) => skipped.join()), ...next };
}

test.each([
  ["a green run is not repeated", [runOf([A, B])], {}, [""], "passed"],
  [
    "only the file that failed is run again",
    [runOf([A_FAILS, B]), runOf([A_FAILS])],
    {},
    ["", "b"],
    "failed",
  ],
  ["a pass on that try is a flake", [runOf([A_FAILS, B]), runOf([A])], {}, ["", "b"], "flaky"],
  ["with no names, all is run again", [runOf(1), runOf(0)], {}, ["", ""], "flaky"],
  ["so it is after a crash", [runOf("jest crashed", 1), runOf("jest crashed", 1)], {}, ["", ""], "failed"],
  [
    "and where nothing can be left out",
    [runOf([A_FAILS, B]), runOf([A, B])],
    { canSkip: false },
    ["", ""],
    "flaky",
  ],
  [
    "what the first failure kept from running still counts",
    [runOf([A_FAILS]), runOf([A, B_FAILS])],
    {},
    ["", ""],
    "failed",
  ],
  [
    "a part that misses a threshold is run whole",
    [runOf([A_FAILS, B]), runOf([A], 1), runOf([A, B])],
    {},
    ["", "b", ""],
    "flaky",
  ],
  [
    "a test that passes only alone does not land",
    [runOf([A_FAILS, B]), runOf([A]), runOf([A_FAILS, B])],
    { confirmFlakes: true },
    ["", "b", ""],
    "failed",
  ],
  [
    "a true flake does",
    [runOf([A_FAILS, B]), runOf([A]), runOf([A, B])],
    { confirmFlakes: true },
    ["", "b", ""],
    "flaky",
  ],
  ["a known failure holds nothing up", [runOf([A_FAILS, B]), runOf([])], { known }, ["", "a,b"], "passed"],
  ["a new one beside it does", [runOf([A_FAILS, B_FAILS]), runOf([B_FAILS])], { known }, ["", "a"], "failed"],
  [
    "so does one that it hid",
    [runOf([A_FAILS]), runOf([B_FAILS]), runOf([B_FAILS])],
    { known },
    ["", "a", "a"],
    "failed",
  ],
  [
    "and a linter after the tests",
    [runOf([A_FAILS, B]), runOf([], 1), runOf([], 1)],
    { known },
    ["", "a,b", "a,b"],
    "failed",
  ],
  [
    "unless that fails on the base too",
    [runOf([A_FAILS, B]), runOf([], 1)],
    { known: { ...known, failsAnyway: true } },
    ["", "a,b"],
    "passed",
  ],
  [
    "a base in which no test ran excuses nothing",
    Array(2).fill(runOf(["conftest.py: unloaded"])),
    { known: runOf(["conftest.py: unloaded"]) },
    ["", "conftest.py"],
    "failed",
  ],
  [
    "but a file that stops the others from loading is passed over",
    [runOf(["a: unloaded"]), runOf([B])],
    { known: runOf(["a: unloaded", B]) },
    ["", "a"],
    "passed",
  ],
  [
    "a runner that leaves nothing out is asked once",
    [runOf([A_FAILS, B]), runOf([A_FAILS, B])],
    { known },
    ["", "a,b"],
    "passed",
  ],
  [
    "a crash is no known failure",
    [runOf("jest crashed", 1), runOf("jest crashed", 1)],
    { known },
    ["", ""],
    "failed",
  ],
  [
    "nor is a second test of its name",
    [runOf([A_FAILS, A_FAILS]), runOf([A_FAILS, A_FAILS])],
    { known },
    ["", ""],
    "failed",
  ],
])("%s", (_, runs, rules, skipped, result) => {
  expect(play(runs, rules)).toMatchObject({ skipped, check: { result } });
});

test("a failure gives the tests and their messages in place of the log, and every file keeps its newest result", () => {
  const red = play([runOf([A_FAILS, B]), runOf([A_FAILS])], {});
  expect(red.check.output).toBe("FAILED a: one\n    one went wrong");
  const flaky = play([runOf([A_FAILS, B]), runOf([A])], {});
  expect(flaky.results.tests.map(({ name, status }) => `${name} ${status}`)).toEqual([
    "two passed",
    "one passed",
  ]);
  expect(play([runOf([A_FAILS, B]), runOf([])], { known }).check.knownFailures).toBe(1);
});
