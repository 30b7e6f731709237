/** Compares one arm with the first, task by task, and words the verdict. */
import { count, formatShare } from "../../core/text.ts";
import {
  bootstrapInterval,
  type Interval,
  mcNemar,
  meanInterval,
  ratioInterval,
  sum,
  tangoInterval,
} from "./statistics.ts";

/** One arm's figures for one task, averaged over its repeats. */
export interface TaskFigures {
  /** Null when unpriced. */
  usd: number | null;
  /** From 0 to 1. */
  passed: number;
  reviews: number;
  seconds: number;
}

/** The first arm's outcome, and the other's. */
export type Pair = readonly [TaskFigures, TaskFigures];

/** Neither `cost` nor `quality` can be "the same", since no experiment can show that. */
export interface ArmVerdict {
  cost: "not-enough-data" | "cheaper" | "dearer" | "unclear" | "unpriced";
  quality: "not-enough-data" | "better" | "worse" | "non-inferior" | "unclear";
  /** Set when the figures are no verdict on the arm. The headline then says so in their place. */
  caveat?: "unfinished" | "fell-back";
  /** "Cheaper, quality unclear". */
  headline: string;
  text: string;
}

/** Ratios are `arm` over `against`, and differences are `arm` less `against`. An interval needs two pairs. */
export interface ArmComparison {
  arm: string;
  against: string;
  pairs: number;
  /**
   * `one_sided` counts the pairs in which only one arm spent anything. They count only towards
   * `ratio_of_totals`.
   */
  cost: {
    ratio: Interval | null;
    bootstrap: Interval | null;
    ratio_of_totals: number | null;
    one_sided: number;
  };
  /** `gains` are the tasks on which `arm` passed more often, and `losses` those on which `against` did. */
  pass_rate: { difference: Interval | null; gains: number; losses: number; p: number };
  reviews: { difference: Interval | null };
  time: { ratio: Interval | null };
  verdict: ArmVerdict;
}

/** With fewer pairs, no sign test can reach p < 0.05. */
export const MIN_PAIRS = 6;
export const DEFAULT_MARGIN = 0.1;

const COST_HEADLINES = {
  cheaper: "Cheaper",
  dearer: "Dearer",
  unclear: "Cost unclear",
  unpriced: "Cost unknown",
  "not-enough-data": "Not enough data",
};

/** A pair in which an arm spent nothing has no ratio. */
function ratiosOf(pairs: readonly Pair[], figure: (outcome: TaskFigures) => number): number[] {
  return pairs.flatMap(([a, b]) => (figure(a) > 0 && figure(b) > 0 ? [figure(b) / figure(a)] : []));
}

export function compare(against: string, arm: string, pairs: readonly Pair[], margin: number): ArmComparison {
  const priced = pairs.every((pair) => pair.every(({ usd }) => usd !== null));
  const costs = priced ? ratiosOf(pairs, ({ usd }) => usd ?? 0) : [];
  const total = (side: 0 | 1): number => sum(pairs.map((pair) => pair[side].usd ?? 0));
  const changes = pairs.map(([a, b]) => b.passed - a.passed);
  const [gains, losses] = [changes.filter((each) => each > 0), changes.filter((each) => each < 0)];
  const figures = {
    arm,
    against,
    pairs: pairs.length,
    cost: {
      ratio: ratioInterval(costs),
      bootstrap: bootstrapInterval(costs),
      ratio_of_totals: priced && total(0) > 0 ? total(1) / total(0) : null,
      one_sided: priced ? pairs.filter(([a, b]) => (a.usd === 0) !== (b.usd === 0)).length : 0,
    },
    pass_rate: {
      // With repeats, a task counts by how much its pass rate changed, which can only widen the interval.
      difference: pairs.length > 0 ? tangoInterval(sum(gains), -sum(losses), pairs.length) : null,
      gains: gains.length,
      losses: losses.length,
      p: mcNemar(gains.length, losses.length),
    },
    reviews: { difference: meanInterval(pairs.map(([a, b]) => b.reviews - a.reviews)) },
    time: { ratio: ratioInterval(ratiosOf(pairs, ({ seconds }) => seconds)) },
  };
  if (pairs.length < MIN_PAIRS) {
    const text = `There ${pairs.length === 1 ? "is" : "are"} ${count(pairs.length, "pair")}, and a verdict needs ${MIN_PAIRS} or more.`;
    const none = "not-enough-data";
    return { ...figures, verdict: { cost: none, quality: none, headline: COST_HEADLINES[none], text } };
  }
  const [cost, ofCost] = priced ? costVerdict(figures, costs.length) : UNPRICED;
  const [quality, ofQuality] = pairs.flat().some(({ passed }) => passed > 0)
    ? qualityVerdict(figures, margin)
    : NONE_PASSED;
  const headline = `${COST_HEADLINES[cost]}, ${quality === "unclear" ? "quality unclear" : quality}`;
  return { ...figures, verdict: { cost, quality, headline, text: `${ofCost} ${ofQuality}` } };
}

type Figures = Omit<ArmComparison, "verdict">;

const UNPRICED = ["unpriced", "Some turns have no price, so cost cannot be compared."] as const;
const NONE_PASSED = ["unclear", "No trial of either arm passed, so quality cannot be compared."] as const;

/** The interval is read as it is printed, so a difference of under half a percent is never claimed. */
function costVerdict({ arm, against, cost }: Figures, pairs: number): [ArmVerdict["cost"], string] {
  const { ratio, ratio_of_totals: totals, one_sided: oneSided } = cost;
  if (!ratio || pairs < MIN_PAIRS)
    return ["unclear", "Too few pairs spent money in both arms for cost to be compared."];
  const by = (value: number): string => formatShare(Math.abs(value - 1));
  const [low, high] = [ratio.low.toFixed(2), ratio.high.toFixed(2)];
  const lower = Number(high) < 1;
  if (!lower && Number(low) <= 1)
    return ["unclear", `No difference in cost was shown: ${arm} costs ${low} to ${high} times ${against}.`];

  const [least, most] = lower ? [ratio.high, ratio.low] : [ratio.low, ratio.high];
  const word = lower ? "cheaper" : "dearer";
  const claim = `With ${arm}, cost is ${by(ratio.estimate)} ${lower ? "lower" : "higher"} than with ${against} (between ${by(least)} and ${by(most)})`;
  if (totals === null || totals < 1 === lower) return [word, `${claim}.`];
  const reversed = `but in total it cost ${totals.toFixed(2)} times as much.`;
  // The interval leaves out one-sided pairs, so it cannot overrule the totals, which include them.
  return oneSided > 0
    ? ["unclear", `${claim} where both spent money, ${reversed}`]
    : [word, `${claim} on a typical task, ${reversed}`];
}

function qualityVerdict({ pass_rate, pairs }: Figures, margin: number): [ArmVerdict["quality"], string] {
  const { gains, losses, p, difference } = pass_rate;
  const points = (share: number): string => count(Math.round(share * 100), "point");
  const tally = `It did worse on ${losses} of ${count(pairs, "task")} and better on ${gains}`;
  // Under repeats, many small gains can go with a few large losses.
  const agrees = Math.sign(difference?.estimate ?? 0) === Math.sign(gains - losses);
  if (p < 0.05 && agrees)
    return [losses > gains ? "worse" : "better", `${tally}, which is unlikely to be chance.`];
  const low = difference?.low ?? -1;
  if (low > -margin)
    return ["non-inferior", `${tally}, and any loss in pass rate is within the margin of ${points(margin)}.`];
  const chance = gains + losses > 0 && p >= 0.05 ? `, which could be chance (p = ${p.toFixed(2)})` : "";
  return ["unclear", `${tally}${chance}. Its pass rate may be up to ${points(-low)} lower.`];
}
