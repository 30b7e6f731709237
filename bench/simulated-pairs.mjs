// Made-up pairs for which the truth is known, for bench/verdicts.mjs and the tests of the verdict's rules.

/** `draw(below)` is a seeded source of whole numbers. Each function that is returned draws one pair's figures. */
export function simulatedPairs(draw) {
  const uniform = () => draw(2 ** 31 - 1) / (2 ** 31 - 1);
  const normal = () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
  const exponential = () => -Math.log(uniform());
  const both = (cost) => () => cost() / cost();
  const rate = (chance) => [0, 1, 2].filter(() => uniform() < chance).length / 3;
  return {
    /** Cost ratios around `ratio`, which spread by a factor of 1.5. */
    costRatio: (ratio) => () => ratio * 1.5 ** normal(),
    /** Cost ratios whose geometric mean is 1. In the first four, both arms' costs have one distribution. */
    equalCosts: {
      "log-normal": both(() => Math.exp(normal())),
      skewed: both(exponential),
      "heavy-tailed": both(() => 1 / uniform()),
      "now and then thirtyfold": both(() => 1.3 ** normal() * (uniform() < 0.1 ? 30 : 1)),
      "skewed in one arm only": () => (exponential() * Math.exp(0.5772157)) / Math.exp(normal()),
    },
    /** As `equalCosts`, in shapes that are far enough from normal to break the rule for cost. */
    awkwardCosts: {
      "always exactly half or double": () => (uniform() < 0.5 ? 0.5 : 2),
      "a fifth cheaper, but sixfold on one task in ten": () =>
        Math.exp(0.3 * normal() + (uniform() < 0.1 ? 1.8 : -0.2)),
    },
    /** The change in passes, where the second arm gains and loses these shares of the tasks. */
    change: (gains, losses) => () => {
      const at = uniform();
      return at < gains ? 1 : -Number(at < gains + losses);
    },
    /** The change in pass rate over three repeats, where the second arm's chance is `loss` lower. */
    repeatedChange: (loss) => () => {
      const chance = 0.5 + uniform() / 2;
      return rate(chance - loss) - rate(chance);
    },
    /** A mean change of nothing, from many small gains and a few whole losses. */
    lopsidedChange: () => (uniform() < 0.25 ? -1 : 1 / 3),
  };
}
