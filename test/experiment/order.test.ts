import { expect, test } from "vitest";
import { NO_USAGE } from "../../src/core/usage.ts";
import { nextPart } from "../../src/experiment/core/next.ts";
import { experimentReportOf } from "../../src/experiment/core/report.ts";
import { reportMarkdown, reportText } from "../../src/frontends/cli/views/experiment.ts";

const usage = (usd) => ({ input: 1, cache_write: 0, cache_read: 0, output: 1, usd });
const planOf = (tasks, fields = {}) => ({
  vary: "land.memory=fresh,resume",
  step: "land",
  arms: [
    { label: "fresh", inherits: false },
    { label: "resume", inherits: true },
  ],
  tasks: Array.from({ length: tasks }, (_, index) => ({ id: `t${index}` })),
  repeat: 1,
  judge: null,
  margin: 0.1,
  seed: 5,
  commit: "start",
  leadIn: "shared",
  stacked: false,
  ...fields,
});

/** Runs a plan to its end. `result` changes what a part gives. */
function play(plan, result = () => ({}), now = "2") {
  const [parts, ran] = [[], []];
  for (let due = nextPart(plan, parts, now); due; due = nextPart(plan, parts, now)) {
    const trial = {
      passed: true,
      untold: 0,
      reviews: 1,
      seconds: 9,
      modes: [],
      fallbacks: [],
      commit: `${due.task} ${due.arm}`,
    };
    const usual = due.kind === "trial" ? trial : { reached: true, warmUntil: null, commit: null };
    parts.push({ ...due, usage: usage(1), reason: null, ...usual, ...result(due) });
    ran.push(due);
  }
  return { ran, parts, report: experimentReportOf(plan, parts) };
}

test("the order is balanced among the tasks that reach the step, and the others are no pair", () => {
  const { ran, report } = play(
    planOf(16),
    ({ kind, task }) => kind === "lead-in" && { reached: task.slice(1) % 2 === 0 },
  );
  const firsts = ran.filter(({ kind }, index) => kind === "trial" && ran[index - 1].kind === "lead-in");
  expect(firsts.map(({ arm }) => arm).sort()).toEqual([0, 0, 0, 0, 1, 1, 1, 1]);
  expect(report).toMatchObject({ finished: true, pairs: 8, unreached: { length: 8 }, usage: { usd: 32 } });
});

test("an arm that resumes gets a lead-in of its own when the shared one's cache has expired", () => {
  const [warm, cooled] = ["3", "1"].map((warmUntil) => play(planOf(2), () => ({ warmUntil })).ran);
  expect(warm).toHaveLength(6);
  for (const [index, due] of cooled.entries()) {
    if (due.kind === "trial" && due.arm === 1)
      expect(cooled[index - 1]).toMatchObject({ kind: "lead-in", arm: 1 });
  }
  expect(cooled.filter(({ kind, arm }) => kind === "lead-in" && arm === 0)).toHaveLength(1);
});

test("the ratio leaves out the lead-in, shared or not", () => {
  const costs = ({ kind, arm }) => ({ usage: usage(kind === "lead-in" ? 100 : 1 + arm) });
  const [shared, own] = ["shared", "own"].map((leadIn) => play(planOf(6, { leadIn }), costs).report);
  expect([shared.usage.usd, own.usage.usd, own.lead_in_usd]).toEqual([618, 1218, 100]);
  expect(shared.comparisons[0].cost.ratio.estimate).toBeCloseTo(2);
  expect(own.comparisons).toEqual(shared.comparisons);
});

test("both arms land on one base, which has only the round's earlier results that passed", () => {
  const plan = planOf(3, { stacked: true, repeat: 2 });
  const { ran } = play(plan, ({ task, arm }) => ({ passed: task === "t0" && arm === 1 }));
  const round = ["start", "start", "t0 1", "t0 1", "t0 1", "t0 1"];
  expect(ran.filter(({ kind }) => kind === "trial").map(({ onto }) => onto)).toEqual([...round, ...round]);
});

test("repeats are averaged, and are not new tasks", () => {
  const { report } = play(planOf(3, { repeat: 4, leadIn: "none" }), ({ arm, round }) => ({
    usage: usage(arm === 1 ? round : 1),
    passed: arm === 0 || round > 1,
  }));
  expect(report).toMatchObject({ pairs: 3, arms: [{ usd: 1 }, { usd: 2.5, pass_rate: 0.75, trials: 12 }] });
  expect(report.comparisons[0]).toMatchObject({
    pass_rate: { losses: 3, difference: { estimate: -0.25 } },
    verdict: { headline: "Not enough data" },
  });
});

test("a crash that tells no usage is noted, and leaves an arm unpriced only if it never tells any", () => {
  const crash = { usage: NO_USAGE, untold: 2, passed: false };
  const { report } = play(
    planOf(7),
    ({ arm, task, kind }) => kind === "trial" && arm === 1 && (task === "t0" ? crash : { usage: usage(2) }),
  );
  expect(report.comparisons[0].verdict.cost).toBe("dearer");
  expect(reportText("1", report)).toMatch(/leaves out 1 pair.*resume had 2 turns that told no usage/s);
  const silent = play(planOf(7), ({ arm }) => arm === 1 && crash).report;
  expect(silent.comparisons[0].verdict.cost).toBe("unpriced");
});

test("each further arm is compared with the first, and a label stays text", () => {
  const arms = ["a", "b|<img>", "c\nd"].map((label) => ({ label, inherits: false }));
  const { report } = play(planOf(6, { arms }), ({ arm }) => ({ usage: usage([2, 1, null][arm]) }));
  expect(report.comparisons.map(({ verdict }) => verdict.cost)).toEqual(["cheaper", "unpriced"]);
  expect(reportText("1", report)).toMatch(/^Cost +\$2\.00 +\$1\.00 +– +0\.50× \(0\.50 to 0\.50\) +–$/m);
  expect(reportMarkdown("1", report)).toContain("|  | a | b\\|\\<img> | c d |");
});

test("an unfinished experiment has no verdict, however clear its figures so far", () => {
  const plan = planOf(8, { leadIn: "none" });
  const { parts, report } = play(plan, ({ arm }) => ({ usage: usage(2 - arm) }));
  expect(report.comparisons[0].verdict.headline).toBe("Cheaper, quality unclear");
  expect(report.comparisons[0].verdict.caveat).toBeUndefined();

  const paused = experimentReportOf(plan, parts.slice(0, 12));
  expect(paused.comparisons[0].verdict).toMatchObject({ headline: "Unfinished", caveat: "unfinished" });
  expect(reportMarkdown("1", paused)).toContain(
    "**Unfinished.** Only 6 of 8 have run, so there is no verdict yet. So far: With resume, cost is 50% lower",
  );
});

const TO_BRIEF = { step: "land", asked: "resume", used: "brief", why: "it cannot resume" };
const TO_CODEX = { step: "land", asked: "its own agent", used: "codex", why: "a usage limit" };
const AS_RUN = ["Cheaper, quality unclear", /^With resume/];

test.each([
  [
    "land.memory",
    TO_BRIEF,
    6,
    "Not tested",
    /^Arm resume fell back to brief in every trial\. The figures are/,
  ],
  [
    "land.memory",
    TO_BRIEF,
    4,
    "Cheaper, quality unclear",
    /^Arm resume fell back to brief in 4 of 6 trials\. With/,
  ],
  ["land.agent", TO_CODEX, 6, "Not tested", /^Arm resume fell back to codex in every trial/],
  ["land.memory", { ...TO_BRIEF, step: "review" }, 6, ...AS_RUN],
  ["land.memory", TO_CODEX, 6, ...AS_RUN],
  ["land.model", TO_BRIEF, 6, ...AS_RUN],
])(
  "varying %s, an arm with the fallback %j in %i trials is: %s",
  (setting, fallback, trials, headline, text) => {
    const { report } = play(planOf(6, { vary: `${setting}=fresh,resume` }), ({ arm, task }) => ({
      usage: usage(arm === 1 ? 1 : 2),
      fallbacks: arm === 1 && task.slice(1) < trials ? [fallback] : [],
    }));
    expect(report.comparisons[0].verdict).toMatchObject({ headline, text: expect.stringMatching(text) });
  },
);
