/**
 * The rules that verdicts rest on. They hold however often one looks, and whenever one stops or adds pairs.
 * Each measures the evidence against a value as a fair bet on the pairs. By Ville's inequality, the chance that
 * such a bet ever multiplies its stake by 20 is at most 1 in 20.
 */
import { bisect, type Interval, mean, sum } from "./statistics.ts";

/** No verdict is given on fewer pairs. Even a loss on every one of five could be chance. */
export const MIN_PAIRS = 6;

/** The chance of ever being wrong, which an experiment's comparisons share. */
const ERROR = 0.05;

/** The cost rule is exact only for normal values, so it keeps some error in hand for other shapes. */
const MEAN_ERROR = 0.04;

/** Scales the differences that the cost rule bets on. They centre on 0.8 standard deviations, either way. */
const EFFECT_VARIANCE = 1 / 3;

/**
 * How many standard deviations from the mean of `pairs` values its interval reaches. Infinite on too few.
 * The bet is the t test's likelihood ratio, averaged over a normal moment prior on the effect.
 */
export function meanReach(pairs: number, comparisons: number): number {
  const gain = pairs * EFFECT_VARIANCE;
  // `share` is the part of the sum of squares that the mean accounts for.
  const isRuledOut = (share: number): boolean => {
    const fit = (share * gain) / (1 + gain);
    const evidence = (1 + (pairs * fit) / (1 - fit)) / (1 + gain) ** 1.5 / (1 - fit) ** (pairs / 2);
    return evidence >= comparisons / MEAN_ERROR;
  };
  if (pairs < MIN_PAIRS || !isRuledOut(1)) return Number.POSITIVE_INFINITY;
  const share = bisect(0, 1, isRuledOut);
  return Math.sqrt((share / (1 - share)) * ((pairs - 1) / pairs));
}

/** The mean with its interval, or null on too few values. With `pairs`, as if there were so many like these. */
export function anytimeMean(
  values: readonly number[],
  comparisons: number,
  pairs = values.length,
): Interval | null {
  const reach = meanReach(pairs, comparisons);
  if (!Number.isFinite(reach) || values.length < 2) return null;
  const estimate = mean(values);
  const deviation = Math.sqrt(sum(values.map((value) => (value - estimate) ** 2)) / (values.length - 1));
  return { estimate, low: estimate - reach * deviation, high: estimate + reach * deviation };
}

/**
 * The bets on pass rates. Each risks the share `stake` of its money on every pair. The bold one settles arms that
 * seldom disagree, and has most of the weight since pairs are few. The others settle noisy arms in the end.
 */
const BETS = [
  { stake: 0.91, weight: 0.8 },
  { stake: 0.55, weight: 0.13 },
  { stake: 0.2, weight: 0.07 },
];

/**
 * The share of the error that is spent on showing a mean to be above `value`. The rest goes to showing it below,
 * so the interval is a 95% one. It is half at no difference, and nearly all at a margin.
 */
function upwardShare(value: number): number {
  return 0.5 - 0.45 * Math.max(-1, Math.min(1, value / 0.05));
}

/** What the pairs show of the true difference in pass rate. */
export interface RateBounds {
  isAbove: (value: number) => boolean;
  isBelow: (value: number) => boolean;
}

/**
 * `changes` are the tasks' differences in pass rate, from -1 to 1, and may have any distribution. With `pairs`,
 * as if there were so many like these.
 */
export function rateBounds(
  changes: readonly number[],
  comparisons: number,
  pairs = changes.length,
): RateBounds {
  const tally = new Map<number, number>();
  for (const change of changes) tally.set(change, (tally.get(change) ?? 0) + pairs / changes.length);
  const exceeds = (sign: 1 | -1, value: number): boolean => {
    if (value <= -1) return true;
    let money = 0;
    for (const { stake, weight } of BETS) {
      let growth = 0;
      for (const [change, times] of tally)
        growth += times * Math.log1p((stake * (sign * change - value)) / (1 + value));
      money += weight * Math.exp(growth);
    }
    return money * upwardShare(value) >= comparisons / ERROR;
  };
  return { isAbove: (value) => exceeds(1, value), isBelow: (value) => exceeds(-1, -value) };
}

/** The mean of `changes`, with the values that `rateBounds` leaves open. Null for no pair. */
export function anytimeRate(changes: readonly number[], comparisons: number): Interval | null {
  if (changes.length === 0) return null;
  const { isAbove, isBelow } = rateBounds(changes, comparisons);
  const estimate = mean(changes);
  return {
    estimate,
    low: bisect(-1, estimate, (value) => !isAbove(value)),
    high: bisect(estimate, 1, isBelow),
  };
}
