import fc from "fast-check";
import { expect, test } from "vitest";
import { compare } from "../../src/experiment/core/compare.ts";
import { armOrder, seededRandom } from "../../src/experiment/core/random.ts";
import { mcNemar, meanInterval, ratioInterval, tangoInterval } from "../../src/experiment/core/statistics.ts";

const RATIOS = [0.5, 0.6, 0.7, 0.8, 1.1];
const outcome = (fields = {}) => ({ usd: 1, passed: 1, reviews: 1, seconds: 60, ...fields });
const ends = ({ low, high }) => [low, high].map((value) => Number(value.toFixed(4)));
const times = (n, make) => Array.from({ length: n }, (_, index) => make(index));
const verdictOn = (pairs, margin = 0.1) => compare("a", "b", pairs, margin).verdict;

test.each([
  [5, 0, 0, [0.4922, 1.034], [0.5697, 0.9143], 1, [-0.4345, 0.4345], "Not enough data"],
  [10, 0, 1, [0.5832, 0.8727], [0.6093, 0.8465], 1, [-0.4042, 0.2053], "Cheaper, quality unclear"],
  [20, 0, 7, [0.6275, 0.8111], [0.6366, 0.8042], 0.015625, [-0.5671, -0.1325], "Cheaper, worse"],
  [40, 3, 1, [0.6542, 0.7779], [0.659, 0.7762], 0.625, [-0.067, 0.1792], "Cheaper, non-inferior"],
])(
  "%i pairs with %i gains and %i losses give the reference figures",
  (n, gains, losses, t, bootstrap, p, tango, headline) => {
    const pairs = times(n, (index) => [
      outcome({ passed: Number(index >= gains) }),
      outcome({ usd: RATIOS[index % 5], passed: Number(index < n - losses) }),
    ]);
    const { cost, pass_rate, verdict } = compare("a", "b", pairs, 0.1);

    expect(cost.ratio.estimate).toBeCloseTo(0.7134, 4);
    expect(cost.ratio_of_totals).toBeCloseTo(0.74, 10);
    expect(ends(cost.ratio)).toEqual(t);
    expect(ends(cost.bootstrap)).toEqual(bootstrap);
    expect(pass_rate.p).toBeCloseTo(p, 10);
    expect(ends(pass_rate.difference)).toEqual(tango);
    expect(verdict.headline).toBe(headline);
  },
);

test.each([
  [0.2, 16],
  [0.1, 34],
  [0.05, 69],
])("with no disagreement, a margin of %d needs %i tasks", (margin, needed) => {
  const quality = (n) =>
    verdictOn(
      times(n, () => [outcome(), outcome()]),
      margin,
    ).quality;
  expect([quality(needed - 1), quality(needed)]).toEqual(["unclear", "non-inferior"]);
});

test("the t interval matches the tables, at odd and even degrees of freedom", () => {
  const critical = (freedom) => meanInterval([freedom + 1, ...times(freedom, () => 0)]).high - 1;
  expect([1, 2, 3, 30, 121].map((freedom) => critical(freedom).toFixed(3))).toEqual([
    "12.706",
    "4.303",
    "3.182",
    "2.042",
    "1.980",
  ]);
  expect(meanInterval([1])).toBeNull();
});

test("swapping the arms mirrors the pass rate's figures, which stay within their bounds", () => {
  const counts = fc.tuple(fc.nat(40), fc.nat(40), fc.nat(40)).filter((each) => each.some(Boolean));
  const property = fc.property(counts, ([gains, losses, ties]) => {
    const pairs = gains + losses + ties;
    const { low, estimate, high } = tangoInterval(gains, losses, pairs);
    expect([-1, low, estimate, high, 1].toSorted((a, b) => a - b)).toEqual([-1, low, estimate, high, 1]);
    expect(tangoInterval(losses, gains, pairs).low).toBeCloseTo(-high, 6);
    expect(mcNemar(gains, losses)).toBe(mcNemar(losses, gains));
  });
  fc.assert(property, { seed: 1, examples: [[[6, 0, 0]], [[0, 6, 0]], [[0, 0, 1]]] });
  expect(mcNemar(600, 600)).toBeCloseTo(1, 6);
});

test("for equal arms with noisy costs, the interval misses 1 about one time in twenty", () => {
  const draw = seededRandom(7);
  const noisy = () => Math.exp((draw(1000) + draw(1000) + draw(1000)) / 1000);
  const intervals = times(2000, () => ratioInterval(times(6, () => noisy() / noisy())));
  const misses = intervals.filter(({ low, high }) => low > 1 || high < 1).length;
  expect(misses / 2000).toBeCloseTo(0.05, 1.5);
});

test.each([0, 5, 6, 80])("%i pairs with no difference at all are never called the same", (n) => {
  const { headline, text } = verdictOn(times(n, () => [outcome(), outcome()]));
  expect(`${headline} ${text}`).not.toMatch(/same|equal|identical|cheaper|dearer|(better|worse)(?! on)/i);
});

test("a verdict goes both ways, and claims nothing from a trifle or a missing price", () => {
  const headline = (first, second) => verdictOn(times(6, () => [outcome(first), outcome(second)])).headline;
  expect(headline({ passed: 0 }, { usd: 2 })).toBe("Dearer, better");
  expect(headline({}, { usd: 1.001 })).toBe("Cost unclear, quality unclear");
  expect(headline({}, { usd: null, passed: 0 })).toBe("Cost unknown, worse");
  expect(headline({ usd: 0 }, { usd: 0 })).toBe("Cost unclear, quality unclear");
});

test("a verdict claims nothing that the totals, the mean pass rate or a lack of passes belie", () => {
  const halved = (n) => times(n, () => [outcome(), outcome({ usd: 0.5 })]);
  const oneSided = compare("a", "b", [...halved(6), [outcome({ usd: 0 }), outcome({ usd: 9 })]], 0.1);
  expect(oneSided).toMatchObject({ cost: { one_sided: 1 }, verdict: { cost: "unclear" } });
  expect(verdictOn([...halved(29), [outcome({ usd: 10 }), outcome({ usd: 60 })]])).toMatchObject({
    cost: "cheaper",
    text: expect.stringContaining("on a typical task, but in total it cost 1.91 times as much."),
  });

  const smallGains = times(12, () => [outcome({ passed: 0.8 }), outcome()]);
  const largeLosses = times(3, () => [outcome(), outcome({ passed: 0 })]);
  expect(verdictOn([...smallGains, ...largeLosses]).quality).toBe("unclear");
  expect(verdictOn(times(35, () => [outcome({ passed: 0 }), outcome({ passed: 0 })])).quality).toBe(
    "unclear",
  );
});

test("arms take each place equally often, in an order that the seed decides", () => {
  const property = fc.property(
    fc.integer({ min: 1, max: 2 ** 31 - 2 }),
    fc.integer({ min: 2, max: 4 }),
    (seed, arms) => {
      const orders = times(arms * 3, (pair) => armOrder(seed, arms, pair));
      for (const order of orders) expect(order.toSorted()).toEqual(times(arms, (arm) => arm));
      for (let place = 0; place < arms; place++)
        expect(orders.filter((order) => order[place] === 0)).toHaveLength(3);
    },
  );
  fc.assert(property, { seed: 1 });
  const firsts = (seed) => times(16, (pair) => armOrder(seed, 2, pair)[0]).join("");
  expect(new Set(times(20, (seed) => firsts(seed + 1))).size).toBeGreaterThan(15);
});
