/** Paired statistics for a handful of tasks. Every interval is two-sided, at 95%. */
import { seededRandom } from "./random.ts";

export interface Interval {
  estimate: number;
  low: number;
  high: number;
}

const Z = 1.959963984540054;
const RESAMPLES = 10_000;

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function mean(values: readonly number[]): number {
  return sum(values) / values.length;
}

/** The point between `low` and `high` at which `isPast` turns true. */
export function bisect(low: number, high: number, isPast: (value: number) => boolean): number {
  let [from, to] = [low, high];
  for (let step = 0; step < 60; step++) {
    const middle = (from + to) / 2;
    if (isPast(middle)) to = middle;
    else from = middle;
  }
  return (from + to) / 2;
}

/** P(|T| ≤ t) for Student's t, by the finite series for whole degrees of freedom. */
function centralMass(t: number, freedom: number): number {
  const angle = Math.atan(t / Math.sqrt(freedom));
  const odd = freedom % 2;
  let [series, term] = [0, odd ? Math.cos(angle) : 1];
  for (let power = odd; power <= freedom - 2; power += 2) {
    series += term;
    term *= (Math.cos(angle) ** 2 * (power + 1)) / (power + 2);
  }
  return odd ? ((angle + Math.sin(angle) * series) * 2) / Math.PI : Math.sin(angle) * series;
}

/** The mean, with its t interval. Null for fewer than two values, which have no spread. */
export function meanInterval(values: readonly number[]): Interval | null {
  const freedom = values.length - 1;
  if (freedom < 1) return null;
  const estimate = mean(values);
  const variance = sum(values.map((value) => (value - estimate) ** 2)) / freedom;
  const halfWidth =
    bisect(0, 20, (t) => centralMass(t, freedom) > 0.95) * Math.sqrt(variance / values.length);
  return { estimate, low: estimate - halfWidth, high: estimate + halfWidth };
}

export function exponential({ estimate, low, high }: Interval): Interval {
  return { estimate: Math.exp(estimate), low: Math.exp(low), high: Math.exp(high) };
}

/** The geometric mean of positive ratios, with its t interval. */
export function ratioInterval(ratios: readonly number[]): Interval | null {
  const logs = meanInterval(ratios.map(Math.log));
  return logs && exponential(logs);
}

/**
 * The geometric mean with a percentile bootstrap interval. On few tasks that is too narrow, so no verdict
 * uses it.
 */
export function bootstrapInterval(ratios: readonly number[]): Interval | null {
  if (ratios.length < 2) return null;
  const logs = ratios.map(Math.log);
  const draw = seededRandom(1);
  const resample = (): number =>
    logs.reduce((total) => total + (logs[draw(logs.length)] ?? 0), 0) / logs.length;
  const means = new Float64Array(RESAMPLES).map(resample).sort();
  const tail = RESAMPLES / 40;
  return exponential({ estimate: mean(logs), low: means[tail] ?? 0, high: means.at(-1 - tail) ?? 0 });
}

/** The exact McNemar p, from the counts of pairs that went each way. */
export function mcNemar(gains: number, losses: number): number {
  const differing = gains + losses;
  // In logs, since 2 to the minus n is 0 in floating point for a large n.
  let [tail, logTerm] = [0, -differing * Math.LN2];
  for (let k = 0; k <= Math.min(gains, losses); k++) {
    tail += Math.exp(logTerm);
    logTerm += Math.log((differing - k) / (k + 1));
  }
  return Math.min(1, 2 * tail);
}

/** Tango's score interval for (gains − losses) / pairs, the difference of two paired rates. */
export function tangoInterval(gains: number, losses: number, pairs: number): Interval {
  const score = (difference: number): number => {
    const b = (2 * pairs - gains + losses) * difference - gains - losses;
    const root = Math.sqrt(Math.max(0, b * b + 8 * pairs * losses * difference * (1 - difference)));
    const lossRate = (root - b) / (4 * pairs);
    const variance = pairs * (2 * lossRate + difference * (1 - difference));
    return (gains - losses - pairs * difference) / Math.sqrt(variance);
  };
  const estimate = (gains - losses) / pairs;
  return {
    estimate,
    low: bisect(-1, estimate, (difference) => score(difference) < Z),
    high: bisect(estimate, 1, (difference) => score(difference) < -Z),
  };
}
