// Timing, medians and ratios for the benchmarks.
export function time(work) {
  const began = performance.now();
  work();
  return performance.now() - began;
}

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** The median milliseconds of each, when they take turns. A first round only warms the file cache. */
export function inTurns(works, rounds) {
  const times = Array.from({ length: rounds + 1 }, () => works.map(time)).slice(1);
  return works.map((_, index) => median(times.map((round) => round[index])));
}

/** A result for a ratio of milliseconds that should be at most `target`. */
export function ratio(title, measured, base, target) {
  const times = measured / base;
  return {
    text: `${title}: ${measured.toFixed(0)} ms against ${base.toFixed(0)} ms, ${times.toFixed(2)}× (target ${target}×)`,
    met: times <= target,
  };
}
