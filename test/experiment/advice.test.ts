// The report's ending, its tasks and its notes, from made-up trials.
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { experimentReportOf } from "../../src/experiment/core/report.ts";
import { sealOf, sealText } from "../../src/experiment/core/seal.ts";
import { reportMarkdown, reportText } from "../../src/frontends/cli/views/experiment.ts";

const times = (length, make) => Array.from({ length }, (_, index) => make(index));
const usage = (usd) => ({ input: 1, cache_write: 0, cache_read: 0, output: 1, usd });
const linesFor = (value) => `steps:\n  build:\n    model: ${value}\n`;

/**
 * `arms` has each label's trials: their cost, how many tasks from the first they fail, and other fields. The
 * user's file has the arm `has`. `ran` says which trials have finished.
 */
function reportOf(arms, { size = 50, has = "a", ran = () => true, ...fields } = {}) {
  const plan = {
    vary: `build.model=${Object.keys(arms)}`,
    step: "build",
    arms: Object.keys(arms).map((label) => ({
      label,
      change: has === "0.1" ? undefined : label.split(" ")[0] === has ? null : linesFor(label),
    })),
    tasks: times(size, (index) => ({ id: `t${index}`, title: `Task ${index}` })),
    repeat: 1,
    judge: "npm test",
    margin: 0.1,
    commit: "0123456789",
    leadIn: "none",
    ...fields,
  };
  const trialOf = ({ usd = 1, fails = 0, ...more }, arm, index, round) => ({
    kind: "trial",
    task: plan.tasks[index].id,
    round,
    arm,
    usage: usage(typeof usd === "function" ? usd(index) : usd),
    passed: index >= fails,
    untold: 0,
    reviews: 1,
    seconds: 9,
    modes: [],
    fallbacks: [],
    reason: "The judge failed.",
    ...more,
  });
  const parts = times(plan.repeat, (round) =>
    times(plan.tasks.length, (index) =>
      ran(index, round + 1)
        ? Object.values(arms).map((each, arm) => trialOf(each, arm, index, round + 1))
        : [],
    ),
  );
  return experimentReportOf(plan, parts.flat(2));
}

const [PLAIN, CHEAP, CHEAPEST, DEAR] = [{}, { usd: 0.5 }, { usd: 0.2 }, { usd: 2 }];
const WORSE = { fails: 12 };
const FELL = {
  usd: 0.1,
  fallbacks: [{ step: "build", asked: "its own agent", used: "codex", why: "a limit" }],
};
const ONE_HUGE = { usd: (index) => (index === 0 ? 90 : 0.5) };

test.each([
  [
    "cheaper and non-inferior",
    { a: PLAIN, b: CHEAP },
    {},
    "change",
    "b",
    /b is cheaper than a.*10 points\.$/,
  ],
  ["better", { a: WORSE, b: PLAIN }, {}, "change", "b", /b passes more tasks than a\.$/],
  ["the first is cheaper", { a: PLAIN, b: DEAR }, {}, "keep", "a", /a is cheaper than b/],
  ["the first wins, and is new", { a: PLAIN, b: DEAR }, { has: "b" }, "change", "a", /a is cheaper than b/],
  ["the winner is in use", { a: PLAIN, b: CHEAP }, { has: "b" }, "keep", "b", /^Keep what you have: /],
  [
    "neither is in use",
    { a: PLAIN, b: CHEAP },
    { has: "c" },
    "change",
    "b",
    /^Of these arms, use b.*have now was not tested/,
  ],
  ["better but dearer", { a: WORSE, b: DEAR }, {}, "change", "b", /if more passes are worth.*100% more/],
  [
    "cheaper but worse",
    { a: PLAIN, b: { ...CHEAP, ...WORSE } },
    {},
    "keep",
    "a",
    /if more passes.*100% more/,
  ],
  ["no judge", { a: PLAIN, b: CHEAP }, { judge: null }, "change", "b", /only that the task landed/],
  ["better, and unpriced", { a: WORSE, b: { usd: null } }, {}, "change", "b", /cost that is unknown/],
  ["unpriced", { a: PLAIN, b: { usd: null } }, {}, "out-of-reach", null, /until every model has a price/],
  ["too close", { a: PLAIN, b: PLAIN }, {}, "out-of-reach", null, /too close in both/],
  [
    "none passed",
    { a: { fails: 50 }, b: { ...CHEAP, fails: 50 } },
    {},
    "out-of-reach",
    null,
    /why they failed/,
  ],
  ["dearer in total", { a: PLAIN, b: ONE_HUGE }, {}, "out-of-reach", null, /cost more in total/],
  ["dearer, and may be better", { a: { fails: 3 }, b: DEAR }, {}, "more-pairs", null, /rough guide/],
  [
    "a control that differs",
    { a: PLAIN, "a (2)": CHEAP },
    {},
    "none",
    null,
    /difference between them is chance/,
  ],
  ["an arm that fell back", { a: PLAIN, b: FELL }, {}, "none", null, /never ran as it was set/],
  ["a first arm that fell back", { a: FELL, b: DEAR }, { has: "b" }, "none", null, /never ran/],
  ["one of three fell back", { a: PLAIN, b: FELL, c: CHEAP }, {}, "change", "c", /c is cheaper than a/],
  ["a control among three", { a: PLAIN, "a (2)": CHEAPEST, c: DEAR }, {}, "keep", "a", /a is cheaper than c/],
  ["two beat the first", { a: PLAIN, b: CHEAP, c: CHEAPEST }, {}, "change", "c", /also lost to b, which/],
  [
    "better before cheaper",
    { a: WORSE, b: { ...WORSE, ...CHEAP }, c: PLAIN },
    {},
    "change",
    "c",
    /passes more/,
  ],
  [
    "one of those is in use",
    { a: PLAIN, b: CHEAP, c: CHEAPEST },
    { has: "b" },
    "keep",
    "b",
    /also lost to c/,
  ],
  ["the one in use lost", { a: PLAIN, b: DEAR, c: PLAIN }, { has: "b" }, "change", "a", /settled about c/],
  [
    "the one in use is open",
    { a: PLAIN, b: CHEAP, c: PLAIN },
    { has: "c" },
    "out-of-reach",
    null,
    /Put that first/,
  ],
  [
    "the first beat only one",
    { a: PLAIN, b: DEAR, c: CHEAP },
    { size: 20 },
    "more-pairs",
    null,
    /About 21 more/,
  ],
  [
    "a gain that may be chance",
    { a: { fails: 2 }, b: PLAIN },
    { size: 20 },
    "more-pairs",
    null,
    /might settle it.*even 500/,
  ],
  ["too few pairs", { a: PLAIN, b: CHEAP }, { size: 3 }, "more-pairs", null, /at least 31 more.*too few/],
  [
    "a margin out of reach",
    { a: PLAIN, b: CHEAP },
    { size: 3, margin: 0.001 },
    "more-pairs",
    null,
    /least 3 more.*over 500/,
  ],
  [
    "the cheaper passed none",
    { a: { fails: 98 }, b: { ...CHEAP, fails: 100 } },
    { size: 100 },
    "more-pairs",
    null,
    /About/,
  ],
  [
    "hardly any passed",
    { a: { fails: 98 }, b: { ...CHEAP, fails: 98 } },
    { size: 100 },
    "out-of-reach",
    null,
    /Too few trials/,
  ],
  [
    "a loss near the margin, which may be chance",
    { a: PLAIN, b: { ...CHEAP, fails: 1 } },
    { size: 10, margin: 0.1 },
    "more-pairs",
    null,
    /^About(?!.*support)/,
  ],
  [
    "costs all over the place",
    { a: PLAIN, b: { usd: (index) => (index % 2 ? 3 : 1 / 3) } },
    { size: 10 },
    "more-pairs",
    null,
    /^Try as many/,
  ],
  [
    "alike so far",
    { a: PLAIN, b: PLAIN },
    { ran: (index) => index < 8 },
    "more-pairs",
    null,
    /^Finish the experiment/,
  ],
  [
    "a review is off, with no judge",
    { a: PLAIN, b: CHEAP },
    { judge: null, bypassesJudge: true },
    "none",
    null,
    /cannot lose/,
  ],
  [
    "a review is off, with a judge",
    { a: PLAIN, b: CHEAP },
    { bypassesJudge: true },
    "change",
    "b",
    /b is cheaper/,
  ],
])("advice: %s", (_, arms, settings, kind, arm, words) => {
  const { advice } = reportOf(arms, settings);
  expect(advice).toMatchObject({ kind, arm, change: kind === "change" ? linesFor(arm) : null });
  expect(`${advice.headline}: ${advice.text}`).toMatch(words);
});

test("the report ends with the lines to change, or for 0.1's experiments with the setting", () => {
  const report = reportOf({ a: PLAIN, b: CHEAP }, { question: "Is *b* enough?" });
  expect(reportText("1", report)).toMatch(
    /^Experiment 1: Is \*b\* enough\?\n.*\n\nsteps:\n {2}build:\n {4}model: b$/s,
  );
  expect(reportMarkdown("1", report)).toMatch(/^# Experiment 1: Is \\\*b\\\* enough\?\n.*model: b\n```$/s);
  expect(reportText("1", reportOf({ a: PLAIN, b: CHEAP }, { has: "0.1" }))).toMatch(
    /Use b\n.*Set build\.model to b in lineage\.yaml, unless it has that\.$/,
  );
});

test("the pairs that are asked for do settle it, and one fewer does not", () => {
  const adviceAt = (size) => reportOf({ a: PLAIN, b: CHEAP }, { size }).advice;
  const { more_pairs: more, text } = adviceAt(10);
  expect(text).toContain("give the same command more `--tasks`");
  expect([adviceAt(9 + more).kind, adviceAt(10 + more).kind]).toEqual(["more-pairs", "change"]);
});

test("an unfinished experiment is settled only by the tasks before the first that is still due", () => {
  const unfinished = (ran, repeat = 1) => reportOf({ a: PLAIN, b: WORSE }, { ran, repeat });
  const early = unfinished((index) => index < 8);
  expect(early.comparisons[0].verdict).toMatchObject({ headline: "Cost unclear, worse" });
  expect(early.comparisons[0].verdict.caveat).toBeUndefined();
  expect(early.advice).toMatchObject({ kind: "keep", text: expect.stringContaining("can be stopped") });

  for (const report of [
    unfinished((index) => index > 1 && index < 12),
    unfinished((_, round) => round < 2, 2),
  ]) {
    expect(report.comparisons[0].verdict).toMatchObject({ caveat: "unfinished", quality: "worse" });
    expect(report.advice).toMatchObject({ kind: "more-pairs", headline: "Finish the experiment" });
    expect(report.advice.text).not.toContain("--tasks");
  }
});

test("escalations are counted, and an arm that never escalated was not tested", () => {
  const escalating = (escalated) =>
    reportOf(
      { none: PLAIN, "{ after: 2 }": { ...CHEAP, escalated } },
      { vary: "build.escalate=none,{ after: 2 }" },
    );
  const [always, never] = [true, false].map(escalating);
  expect(always).toMatchObject({ arms: [{ escalated: 0 }, { escalated: 50 }], advice: { kind: "change" } });
  expect(reportText("1", always)).toContain(
    "took over in 0 of 50 trials of arm none, and in 50 of 50 trials",
  );
  expect(never.comparisons[0].verdict).toMatchObject({ headline: "Not tested", caveat: "never-escalated" });
  expect(never.advice.kind).toBe("none");
  const unset = { unset: PLAIN, b: { ...CHEAP, escalated: true } };
  expect(reportOf(unset, { vary: "build.escalate=~,b" }).advice.arm).toBe("b");
  expect(reportText("1", reportOf({ a: PLAIN, b: CHEAP }))).not.toContain("took over");
});

test("past tasks are listed within 80 columns, with their commits, their judge and the seal", () => {
  const seal = sealOf({ disk: true, network: null, gaps: [] });
  const titles = ["a | [b](c) <img src=x>\n# d", "漢字".repeat(60)];
  const tasks = times(200, (index) => ({ id: `${index + 1}`, title: titles[index % 2] }));
  const commits = tasks.map(({ id }) => [id, { commit: id.padEnd(40, "f"), thin: id < 4 }]);
  const history = { commits: 900, seal, tasks: Object.fromEntries(commits) };
  const arms = { a: { usd: 12.5, fails: 1 }, b: CHEAP, c: { usd: null }, ["long".repeat(9)]: DEAR };
  const report = reportOf(arms, { tasks, history, judge: null, ran: (index) => index < 20 });

  expect(report.history).toEqual({ commits: 900, thin: 3, built_earlier: 0, seal });
  expect(report.tasks[0]).toMatchObject({
    id: "1",
    title: titles[0],
    commit: "1".padEnd(40, "f"),
    thin: true,
  });
  expect(report.tasks[0].results[0]).toEqual({ arm: "a", trials: 1, passed: 0, usd: 12.5 });
  const text = reportText("1", report);
  const rows = text.split("\n\n")[1].split("\n");
  expect(rows).toHaveLength(201);
  expect(Math.max(...rows.map((row) => stringWidth(row)))).toBeLessThanOrEqual(80);
  expect(rows[1]).toMatch(/^1 +a \| \[b.*… +1ffffff† +fail \$12\.50 +pass \$0\.50 +pass +pass \$2\.00$/);
  expect(rows[200]).toMatch(/^200 +漢字.*200ffff +– +– +– +–$/);
  expect(text).toMatch(
    /its own commit's parent.*commit's own tests are the judge.*3 of 200 tasks had a thin/s,
  );
  expect(text).toContain(sealText(seal));
  expect(text).not.toContain("no judge");
  expect(reportMarkdown("1", report)).toContain("| 1 | a \\| \\[b](c) \\<img src=x> # d | 1ffffff† | fail");

  const few = reportOf({ a: PLAIN, b: CHEAP }, { tasks: tasks.slice(0, 9), history });
  expect(few.advice.text).toContain("a larger `--history` than 900");

  const stacked = { ...history, tasks: { 1: { commit: "c", parent: "b", start: "a" } } };
  expect(reportText("1", reportOf(arms, { tasks: tasks.slice(0, 1), history: stacked }))).toContain(
    "Each landed on its own commit's parent, and 1 of them started from an earlier commit.",
  );
});

test("a task's repeats are counted in its row", () => {
  expect(reportText("1", reportOf({ a: PLAIN, b: WORSE }, { size: 1, repeat: 3 }))).toMatch(
    /^t0 +Task 0 +3\/3 \$1\.00 +0\/3 \$1\.00$/m,
  );
});

test("a stopped turn with no price costs the verdict one pair, and not all", () => {
  const killed = { usd: (index) => (index === 3 ? null : 0.5), paused: true };
  const report = reportOf({ a: PLAIN, b: killed });
  expect(report).toMatchObject({ arms: [{ usd: 1 }, { usd: 0.5, lost_costs: 1 }], advice: { arm: "b" } });
  expect(reportText("1", report)).toContain("leaves out 1 task in which a stopped turn has no price");
  const unpriced = reportOf({ a: PLAIN, b: { ...killed, paused: false } });
  expect(unpriced.comparisons[0].verdict.cost).toBe("unpriced");
});
