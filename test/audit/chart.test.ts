import { expect, test } from "vitest";
import { titleIn } from "../../src/cost/audit/titles.ts";
import { chartOf } from "../../src/cost/core/audit/chart.ts";
import { chartTitle } from "../../src/cost/core/audit/wording.ts";

const day = (name, usd) => ({
  day: name,
  priced_usd: usd ?? 0,
  usage: { input: 100, cache_write: 0, cache_read: 0, output: 0, usd },
  rewrites: { priced_usd: (usd ?? 0) / 2, tokens: 10 },
});

function charted(...days) {
  const priced_usd = days.reduce((sum, each) => sum + each.priced_usd, 0);
  const usage = { usd: days.some((each) => each.usage.usd === null) ? null : priced_usd };
  const chart = chartOf({ days, priced_usd });
  return { ...chart, title: chartTitle(chart, { usage }) };
}

test.each([
  ["2025-01-02", "Cost by day", 2],
  ["2025-03-01", "Cost by day", 60],
  ["2025-03-02", "Cost by week", 9],
  ["2026-12-31", "Cost by 2 weeks", 53],
])("the bars from 2025-01-01 to %s add up to the total: %s", (last, title, length) => {
  const { bars, ...chart } = charted(day("2025-01-01", 8), day(last, 2));
  expect([chart.title, bars.length, bars.at(-1).to]).toEqual([title, length, last]);
  expect(bars.filter(({ all }) => all > 0)).toMatchObject([
    { from: "2025-01-01", all: 8, rewritten: 4 },
    { all: 2, rewritten: 1 },
  ]);
});

test("an unpriced model leaves the chart in dollars, and tokens are named when nothing has a price", () => {
  expect(charted(day("2025-01-01", 8), day("2025-01-02", null))).toMatchObject({
    title: "Cost of the priced models by day",
    bars: [{ all: 8 }, { all: 0 }],
  });
  expect(charted(day("2025-01-01", null))).toMatchObject({
    title: "Tokens by day",
    bars: [{ all: 100, rewritten: 10 }],
  });
  expect(charted().bars).toEqual([]);
});

test("a run's session is named by its task, and any other by its prompt", () => {
  expect(titleIn("You are building.\n\n<task>\nAdd (some) tax (id: tax)\n\nMore\n</task>")).toBe(
    "Add (some) tax",
  );
  expect(titleIn("Why is the cart slow?")).toBe("Why is the cart slow?");
});
