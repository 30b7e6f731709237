import { expect, test } from "vitest";
import { RunBudget } from "../../src/core/schedule/run-budget.ts";
import { NO_USAGE } from "../../src/core/usage.ts";
import { parseTokens } from "../../src/frontends/cli/flags.ts";

const [DOLLARS, TOKENS] = [{ budget: 1 }, { budgetTokens: 1000 }];

test.each([
  ["priced tokens", DOLLARS, { input: 5, usd: 0.1 }, "reported", false, false],
  ["unpriced tokens, in the middle of a turn", DOLLARS, { input: 5 }, undefined, false, true],
  ["the same, of an agent that will price them", DOLLARS, { input: 5 }, undefined, true, false],
  ["the same, when it has not", DOLLARS, { input: 5 }, "reported", true, true],
  ["the same, when it crashed first", DOLLARS, { input: 5 }, "crashed", true, false],
  ["unpriced tokens under both caps", { ...DOLLARS, ...TOKENS }, { input: 5 }, "reported", false, false],
  ["a crash with no figures", DOLLARS, {}, "crashed", false, false],
  ["a report with no figures", TOKENS, {}, "reported", false, false],
  ["the same, in dollars", DOLLARS, {}, "reported", false, false],
  ["tokens that are known to be free", DOLLARS, { input: 5, usd: 0 }, "reported", false, false],
  ["dollars alone under a cap in tokens", TOKENS, { usd: 1 }, "reported", false, false],
])("what a budget cannot count: %s", (_, caps, usage, kind, pricesItself, lost) => {
  const turn = { usage: { ...NO_USAGE, ...usage }, end: kind && { kind } };
  expect(new RunBudget(caps).cannotCount(turn, pricesItself)).toBe(lost);
});

test.each([
  [DOLLARS, {}, 1, /its cost is unknown, so the run may spend more/],
  [DOLLARS, {}, 0, /^$/],
  [DOLLARS, { usd: 0 }, 1, /^$/],
  [TOKENS, { usd: 1 }, 1, /it tells none/],
  [TOKENS, { input: 5 }, 1, /^$/],
  [{ ...DOLLARS, ...TOKENS }, { input: 5 }, 1, /in dollars leaves out/],
])("under %j, %j in %i requests gets the warning %s", (caps, usage, requests, words) => {
  expect(
    new RunBudget(caps).uncountedWarning("a", { usage: { ...NO_USAGE, ...usage }, requests }) ?? "",
  ).toMatch(words);
});

test("a cap in tokens counts every kind, and a turn that is under way once", () => {
  const purse = new RunBudget(TOKENS);
  purse.recordRunning("a", { ...NO_USAGE, input: 400 });
  purse.recordFinal("a", { ...NO_USAGE, input: 400, output: 100 });
  purse.recordRunning("b", { ...NO_USAGE, cache_read: 499 });
  expect(purse.stopReason).toBeUndefined();
  purse.recordRunning("b", { ...NO_USAGE, cache_read: 499, cache_write: 1 });
  expect(purse.stopReason).toMatch(/spent 1(\.0)?k tokens/);
});

test("--budget-tokens takes a count, and nothing else", () => {
  expect(["1200", "500k", "1.5M"].map(parseTokens)).toEqual([1200, 500_000, 1_500_000]);
  for (const bad of ["0", "-1", "1.5", "$5", "5m", ""])
    expect(() => parseTokens(bad)).toThrow("number of tokens");
});
