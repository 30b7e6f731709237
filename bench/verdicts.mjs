// Measures an experiment's verdicts on simulated pairs: how often they are false, and how often they find what is
// there. "Fixed" is the t interval, McNemar's test and Tango's interval. docs/benchmarks.md has the results.
import { MIN_PAIRS } from "../build/experiment/core/anytime.js";
import { costShownBy, findingsOf } from "../build/experiment/core/findings.js";
import { seededRandom } from "../build/experiment/core/random.js";
import { mcNemar, ratioInterval, sum, tangoInterval } from "../build/experiment/core/statistics.js";
import { simulatedPairs } from "./simulated-pairs.mjs";

const RUNS = 2000;
const LOOKS = 300;
const SIZES = [10, 20, 35, 70];
const RULES = { margin: 0.1, comparisons: 1 };
const SAMPLE = { anyPassed: true, leastPassed: 1, priced: true, totals: null, oneSided: 0 };

const COST = {
  anytime: (costRatios) =>
    findingsOf({ ...SAMPLE, costRatios, changes: costRatios.map(() => 0) }, RULES).cost,
  fixed: (ratios) => costShownBy(ratioInterval(ratios)),
};
const QUALITY = {
  anytime: (changes) => findingsOf({ ...SAMPLE, costRatios: [], changes }, RULES).quality,
  fixed(changes) {
    const [gains, losses] = [changes.filter((each) => each > 0), changes.filter((each) => each < 0)];
    const way = Math.sign(gains.length - losses.length);
    if (mcNemar(gains.length, losses.length) < 0.05 && way === Math.sign(sum(changes)))
      return way > 0 ? "better" : "worse";
    return tangoInterval(sum(gains), -sum(losses), changes.length).low > -RULES.margin
      ? "non-inferior"
      : "unclear";
  },
};

const pairs = simulatedPairs(seededRandom(1));
const times = (length, make) => Array.from({ length }, make);
const percent = (trial, digits) => `${((100 * sum(times(RUNS, trial))) / RUNS).toFixed(digits)}%`;
const printRow = (...cells) => console.log(`| ${cells.join(" | ")} |`);

function isEverGiven(rule, next, verdicts) {
  const values = times(MIN_PAIRS - 1, next);
  while (values.push(next()) <= LOOKS) if (verdicts.includes(rule(values))) return true;
  return false;
}

const [UNEQUAL, DIFFERENT, HOLDS] = [
  ["cheaper", "dearer"],
  ["better", "worse"],
  ["non-inferior", "better"],
];
const costs = Object.entries({ ...pairs.equalCosts, ...pairs.awkwardCosts });

console.log(`False verdicts in ${RUNS} runs, with a look after every pair up to ${LOOKS}\n`);
printRow("Truth", "Anytime", "Fixed");
for (const [truth, { anytime, fixed }, next, verdicts] of [
  ...costs.map(([name, draw]) => [`Equal cost: ${name}`, COST, draw, UNEQUAL]),
  ["Equal pass rates, 30% of tasks disagree", QUALITY, pairs.change(0.15, 0.15), DIFFERENT],
  ["Equal pass rates, three repeats", QUALITY, pairs.repeatedChange(0), DIFFERENT],
  ["A loss of just the margin", QUALITY, pairs.change(0, 0.1), HOLDS],
  ["A loss of just the margin, 30% disagree", QUALITY, pairs.change(0.1, 0.2), HOLDS],
  ["A loss of just the margin, three repeats", QUALITY, pairs.repeatedChange(0.1), HOLDS],
])
  printRow(truth, ...[anytime, fixed].map((rule) => percent(() => isEverGiven(rule, next, verdicts), 1)));

console.log("\nTrue verdicts at one look: anytime (fixed)\n");
printRow("Truth", ...SIZES.map((size) => `${size} pairs`));
for (const [truth, { anytime, fixed }, next, verdicts] of [
  ["30% cheaper", COST, pairs.costRatio(0.7), ["cheaper"]],
  ["15% cheaper", COST, pairs.costRatio(0.85), ["cheaper"]],
  ["Worse: loses 35% of tasks, gains 5%", QUALITY, pairs.change(0.05, 0.35), ["worse"]],
  ["Worse: loses 15%, gains none", QUALITY, pairs.change(0, 0.15), ["worse"]],
  ["Non-inferior: 2% of tasks disagree", QUALITY, pairs.change(0.01, 0.01), HOLDS],
  ["Non-inferior: 10% disagree", QUALITY, pairs.change(0.05, 0.05), HOLDS],
]) {
  const found = (rule, size) => percent(() => verdicts.includes(rule(times(size, next))), 0);
  printRow(truth, ...SIZES.map((size) => `${found(anytime, size)} (${found(fixed, size)})`));
}
