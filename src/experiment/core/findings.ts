/** What the pairs show of one arm against the first. Every verdict and all advice come from here. */
import { anytimeMean, MIN_PAIRS, rateBounds } from "./anytime.ts";
import { exponential, type Interval, mean, sum } from "./statistics.ts";

/** One arm's figures for one task, averaged over its repeats. */
export interface TaskFigures {
  /** Null when unpriced. */
  usd: number | null;
  /** Its cost was lost, as when a turn is killed before the agent prices it. The other tasks' still compare. */
  lostCost?: boolean;
  /** From 0 to 1. */
  passed: number;
  reviews: number;
  seconds: number;
}

/** The first arm's outcome, and the other's. */
export type Pair = readonly [TaskFigures, TaskFigures];

/** The pairs as the rules read them. */
export interface Sample {
  /** The other arm's pass rate less the first's, for each pair. */
  changes: number[];
  anyPassed: boolean;
  /** The lower of the two arms' pass rates. */
  leastPassed: number;
  priced: boolean;
  costRatios: number[];
  /** The ratio of the arms' total costs. */
  totals: number | null;
  /** The pairs in which only one arm spent anything. They count only towards `totals`. */
  oneSided: number;
}

/** What is fixed for a whole experiment. Its comparisons share the chance of an error. */
export interface Rules {
  margin: number;
  comparisons: number;
}

/** Neither `cost` nor `quality` can be "the same", since no experiment can show that. */
export interface Findings {
  cost: "not-enough-data" | "cheaper" | "dearer" | "unclear" | "unpriced";
  quality: "not-enough-data" | "better" | "worse" | "non-inferior" | "unclear";
  /** The arm that is better, or else cheaper and non-inferior. */
  winner: "first" | "other" | null;
}

/** A pair in which an arm spent nothing has no ratio. */
export function ratiosOf(pairs: readonly Pair[], figure: (outcome: TaskFigures) => number): number[] {
  return pairs.flatMap(([a, b]) => (figure(a) > 0 && figure(b) > 0 ? [figure(b) / figure(a)] : []));
}

export function sampleOf(pairs: readonly Pair[]): Sample {
  const costed = pairs.filter((pair) => !pair.some(({ lostCost }) => lostCost));
  const priced = costed.every(([a, b]) => a.usd !== null && b.usd !== null);
  const total = (side: 0 | 1): number => sum(costed.map((pair) => pair[side].usd ?? 0));
  return {
    changes: pairs.map(([a, b]) => b.passed - a.passed),
    anyPassed: pairs.some(([a, b]) => a.passed + b.passed > 0),
    leastPassed: Math.min(...([0, 1] as const).map((side) => mean(pairs.map((pair) => pair[side].passed)))),
    priced,
    costRatios: priced ? ratiosOf(costed, ({ usd }) => usd ?? 0) : [],
    totals: priced && total(0) > 0 ? total(1) / total(0) : null,
    oneSided: priced ? costed.filter(([a, b]) => (a.usd === 0) !== (b.usd === 0)).length : 0,
  };
}

/** The sample with each difference in pass rate going both ways, as it would if that were all chance. */
export function withEqualRates(sample: Sample): Sample {
  const { changes, costRatios } = sample;
  return {
    ...sample,
    changes: [...changes, ...changes.map((change) => -change)],
    costRatios: [...costRatios, ...costRatios],
  };
}

/** The geometric mean of positive ratios, with the interval of `anytimeMean`. */
export function anytimeRatio(
  ratios: readonly number[],
  comparisons: number,
  pairs?: number,
): Interval | null {
  const logs = anytimeMean(ratios.map(Math.log), comparisons, pairs);
  return logs && exponential(logs);
}

/** The interval is read as it is printed, so a difference of under half a percent is never claimed. */
export function costShownBy(ratio: Interval | null): "cheaper" | "dearer" | "unclear" {
  if (!ratio) return "unclear";
  if (Number(ratio.high.toFixed(2)) < 1) return "cheaper";
  return Number(ratio.low.toFixed(2)) > 1 ? "dearer" : "unclear";
}

/** Whether the total costs go the other way than a typical task's. */
export function isReversed({ totals }: Sample, cost: Findings["cost"]): boolean {
  return totals !== null && cost === (totals < 1 ? "dearer" : "cheaper");
}

/** With `pairs`, what would be found if there were so many like these. */
export function findingsOf(
  sample: Sample,
  { margin, comparisons }: Rules,
  pairs = sample.changes.length,
): Findings {
  const { changes, anyPassed, priced, costRatios, oneSided } = sample;
  if (pairs < MIN_PAIRS) return { cost: "not-enough-data", quality: "not-enough-data", winner: null };

  const withRatio = Math.round((costRatios.length * pairs) / changes.length);
  const typical = costShownBy(anytimeRatio(costRatios, comparisons, withRatio));
  const reversed = isReversed(sample, typical);
  // The interval leaves out one-sided pairs, so it cannot overrule the totals, which include them.
  const cost = priced ? (reversed && oneSided > 0 ? "unclear" : typical) : "unpriced";
  if (!anyPassed) return { cost, quality: "unclear", winner: null };

  const { isAbove, isBelow } = rateBounds(changes, comparisons, pairs);
  if (isAbove(0)) return { cost, quality: "better", winner: "other" };
  if (isBelow(0)) return { cost, quality: "worse", winner: "first" };
  const quality = isAbove(-margin) ? "non-inferior" : "unclear";
  // An arm that passes hardly anything is within the margin of another such, and is still no use.
  if (reversed || sample.leastPassed <= margin) return { cost, quality, winner: null };
  if (cost === "cheaper" && quality === "non-inferior") return { cost, quality, winner: "other" };
  return { cost, quality, winner: cost === "dearer" && isBelow(margin) ? "first" : null };
}
