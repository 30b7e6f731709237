// The chance of ever giving a false verdict, with a look after every pair. bench/verdicts.mjs measures more.
import fc from "fast-check";
import { expect, test } from "vitest";
import { simulatedPairs } from "../../bench/simulated-pairs.mjs";
import { anytimeMean, MIN_PAIRS, meanReach, rateBounds } from "../../src/experiment/core/anytime.ts";
import { compare, pointsOf } from "../../src/experiment/core/compare.ts";
import { findingsOf, sampleOf } from "../../src/experiment/core/findings.ts";
import { pairsForMargin, reachText } from "../../src/experiment/core/power.ts";
import { seededRandom } from "../../src/experiment/core/random.ts";
import { mcNemar, ratioInterval, tangoInterval } from "../../src/experiment/core/statistics.ts";

const LOOKS = 300;
const times = (length, make) => Array.from({ length }, (_, index) => make(index));
const outcome = (fields = {}) => ({ usd: 1, passed: 1, reviews: 1, seconds: 60, ...fields });
const pairOf = (usd, change) => [
  outcome({ passed: 1 - Math.max(0, change) }),
  outcome({ usd, passed: 1 + Math.min(0, change) }),
];
const simulated = () => simulatedPairs(seededRandom(1));

/** The share of runs in which `claims` is true at any look. */
function everClaimed(runs, next, claims, looks = LOOKS) {
  const run = () => {
    const values = times(MIN_PAIRS - 1, next);
    while (values.push(next()) <= looks) if (claims(values)) return true;
    return false;
  };
  return times(runs, run).filter(Boolean).length / runs;
}

const REACHES = times(LOOKS + 1, (pairs) => meanReach(pairs, 1));

/** As `anytimeMean` would say, and quickly enough for thousands of runs. */
function excludesZero(values) {
  let [total, squares] = [0, 0];
  for (const value of values) {
    total += value;
    squares += value * value;
  }
  const n = values.length;
  return Math.abs(total / n) > REACHES[n] * Math.sqrt((squares - total ** 2 / n) / (n - 1));
}

test.each(Object.keys(simulated().equalCosts))("equal costs, %s, are seldom said to differ", (shape) => {
  const ratio = simulated().equalCosts[shape];
  const next = () => Math.log(ratio());
  expect(everClaimed(3000, next, excludesZero)).toBeLessThan(0.05);
  for (const values of times(50, (index) => times(6 + index, () => next() + 0.5))) {
    const { low, high } = anytimeMean(values, 1);
    expect(low > 0 || high < 0).toBe(excludesZero(values));
  }
});

const differs = (changes) => {
  const { isAbove, isBelow } = rateBounds(changes, 1);
  return isAbove(0) || isBelow(0);
};
const holds = (changes) => rateBounds(changes, 1).isAbove(-0.1);

test.each([
  ["equal pass rates are seldom said to differ", (pairs) => pairs.change(0.15, 0.15), differs],
  ["nor are many small gains and a few large losses", (pairs) => pairs.lopsidedChange, differs],
  ["a loss of just the margin is seldom called non-inferior", (pairs) => pairs.change(0, 0.1), holds],
  ["nor is it over three repeats", (pairs) => pairs.repeatedChange(0.1), holds],
])("%s", (_, source, claims) => {
  expect(everClaimed(800, source(simulated()), claims)).toBeLessThan(0.05);
});

test("four equal arms share one chance in twenty of a false difference in cost", () => {
  const cost = simulated().costRatio(1);
  const differ = (tasks) =>
    [1, 2, 3].some((arm) => {
      const sample = sampleOf(tasks.map((usd) => pairOf(usd[arm] / usd[0], 0)));
      return findingsOf(sample, { margin: 0.1, comparisons: 3 }).cost !== "unclear";
    });
  expect(everClaimed(400, () => times(4, cost), differ, 40)).toBeLessThan(0.05);
});

test("the tests for one look fail the same simulation, well before its end", () => {
  const pairs = simulated();
  const tally = (changes) => [1, -1].map((way) => changes.filter((each) => each === way).length);
  const byT = (ratios) => {
    const { low, high } = ratioInterval(ratios);
    return low > 1 || high < 1;
  };
  const byTango = (changes) => tangoInterval(...tally(changes), changes.length).low > -0.1;
  expect(everClaimed(200, pairs.equalCosts.skewed, byT, 50)).toBeGreaterThan(0.15);
  expect(everClaimed(300, pairs.change(0.15, 0.15), (all) => mcNemar(...tally(all)) < 0.05)).toBeGreaterThan(
    0.1,
  );
  expect(everClaimed(300, pairs.change(0.1, 0.2), byTango, 100)).toBeGreaterThan(0.08);
});

test("a verdict is what its intervals show, as they are printed", () => {
  const tallies = fc.tuple(fc.nat(12), fc.nat(12), fc.integer({ min: 6, max: 45 }));
  const settings = [fc.constantFrom(0.03, 0.1, 0.2), fc.integer({ min: 1, max: 3 }), fc.constantFrom(1, 0.5)];
  const property = fc.property(tallies, ...settings, ([gains, losses, ties], margin, comparisons, size) => {
    const changes = [...times(gains, () => size), ...times(losses, () => -1), ...times(ties, () => 0)];
    const pairs = changes.map((change, index) => pairOf(0.4 + losses / 12 + (index % 3) / 4, change));
    const { cost, pass_rate, verdict } = compare("a", "b", pairs, margin, comparisons);
    const [low, high] = [pass_rate.anytime.low, pass_rate.anytime.high].map((end) => pointsOf(end, margin));
    const within = low > -margin * 100 ? "non-inferior" : "unclear";
    expect(verdict.quality).toBe(low > 0 ? "better" : high < 0 ? "worse" : within);
    const [least, most] = [cost.anytime?.low ?? 0, cost.anytime?.high ?? 9].map((end) =>
      Number(end.toFixed(2)),
    );
    expect(verdict.cost).toBe(least > 1 ? "dearer" : most < 1 ? "cheaper" : "unclear");
  });
  const examples = [
    [[0, 6, 6], 0.1, 1, 1],
    [[0, 0, 33], 0.1, 1, 1],
    [[0, 0, 34], 0.1, 1, 1],
  ];
  fc.assert(property, { seed: 1, numRuns: 80, examples });
});

test.each([
  [2, 34, 6],
  [3, 41, 8],
  [4, 46, 8],
])("with %i arms, what the dry run promises is what the verdict gives", (arms, needed, losses) => {
  const found = (pairs) => findingsOf(sampleOf(pairs), { margin: 0.1, comparisons: arms - 1 });
  const quality = (size, lost) => found(times(size, (index) => pairOf(1, -Number(index < lost)))).quality;
  expect(pairsForMargin(0.1, arms)).toBe(needed);
  expect([quality(needed - 1, 0), quality(needed, 0)]).toEqual(["unclear", "non-inferior"]);
  expect(reachText(needed - 1, 0.1, arms)).toContain("cannot show that any loss is within the margin");
  expect(reachText(needed, 0.1, arms)).toContain("can show that any loss is within the margin");

  const text = reachText(20, 0.1, arms);
  expect(text).toContain(`${losses * 5} points: ${losses} tasks lost`);
  expect([quality(20, losses - 1), quality(20, losses)]).toEqual(["unclear", "worse"]);

  const ratio = simulated().costRatio(1 - /a saving of (\d+)%/.exec(text)[1] / 100);
  const runs = times(400, () => found(times(20, () => pairOf(ratio(), 0))).cost);
  expect(runs.filter((cost) => cost === "cheaper").length / 400).toBeCloseTo(0.5, 0.7);
});

test("the dry run promises nothing of too few pairs, or of a margin that is out of reach", () => {
  expect(reachText(1, 0.1, 2)).toMatch(/^1 pair can give no verdict, which needs 6 or more\..*34 pairs/);
  expect(reachText(6, 0.001, 4)).toMatch(/can show no loss in pass rate.*over 500 pairs/);
});
