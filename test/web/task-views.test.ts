// What the page makes of journeys, which are played with no process, disk or clock.
import { describe, expect, test } from "vitest";
import { applyDecision } from "../../src/core/journey/evolve-decision.ts";
import { needsOf } from "../../src/core/needs-you.ts";
import { deriveStatuses } from "../../src/core/schedule/statuses.ts";
import { formatSpend } from "../../src/frontends/web/page/parts/figures.ts";
import { headlineOf } from "../../src/frontends/web/views/headline.ts";
import { overviewViewOf } from "../../src/frontends/web/views/overview.ts";
import { taskViewOf } from "../../src/frontends/web/views/task.ts";
import {
  answered,
  approved,
  blocked,
  built,
  costing,
  done,
  doneWith,
  finds,
  green,
  happens,
  interrupted,
  landed,
  later,
  play,
  rejected,
  reports,
  resumed,
  reworded,
  submitted,
  taken,
  time,
  turnStarts,
} from "../core/support.ts";

const APPROVAL = "build:, ok: { do: approve, on_fail: build }, land:";
const DAY = 86_400;

const journeyOf = (facts, line = APPROVAL) => play({ line, facts }).state.journey;
const renamed = (journey, id) => ({ ...journey, id, task: { ...journey.task, id } });

/** As a decision is folded with no run to act on it. */
const deciding = (journey, event) => ({ ...applyDecision(journey, event), now: event.at ?? journey.now });

function viewsOf(
  journeys,
  { line = APPROVAL, inHand = [], lastRun = undefined, dismissed = [], ...more } = {},
) {
  const newest = new Map(journeys.map((journey) => [journey.task.id, journey]));
  const listed =
    more.listed ?? [...newest.values()].map(({ task, phase }) => ({ ...task, done: phase === "landed" }));
  const known = { entries: [], journeys };
  const statuses = deriveStatuses({
    ...known,
    listed,
    onBase: [],
    commits: new Map(),
    running: new Set(inHand),
  });
  const records = {
    ...known,
    statuses,
    line: play({ line, facts: [] }).line,
    needs: needsOf({ ...known, statuses, lastRun, dismissed: new Set(dismissed) }),
    running: inHand.length > 0,
    posted: [],
    forwards: false,
    underWay: new Map(),
    ...more,
  };
  const overview = overviewViewOf(records);
  return { overview, row: overview.tasks[0], task: taskViewOf(records, statuses[0]) };
}

describe("cost", () => {
  const soFar = (journey, usd) =>
    new Map([[journey.visits.at(-1), { ...costing(usd), seconds: 5, activity: "Bash ls" }]]);

  test("a turn under way is in every figure", () => {
    const journey = journeyOf([doneWith(costing(1)), green, rejected, turnStarts]);
    const { overview, row, task } = viewsOf([journey], { inHand: ["one"], underWay: soFar(journey, 2) });
    const [{ usage, visits }] = task.journeys;
    const figures = [overview, overview.lastDay, overview.byStep[0], row, { usage }].map(
      (each) => each.usage.usd,
    );
    expect([...figures, overview.totals.at(-1).usd, visits[2].usage.usd]).toEqual([3, 3, 3, 3, 3, 3, 2]);
    expect(row.doing).toEqual({ since: Date.parse(time(0)), activity: "Bash ls" });
  });

  test("a killed turn keeps its cost, and does not give the reason of an earlier stop", () => {
    const journey = journeyOf([interrupted, resumed, turnStarts]);
    expect(viewsOf([journey], { underWay: soFar(journey, 2) }).row).toMatchObject({
      stopped: true,
      usage: { usd: 2 },
      reason: 'Its run was killed during a turn at "build". The next run goes on from there.',
    });
  });

  test("one unpriced task leaves the dollars that are known, marked as a part", () => {
    const unpriced = renamed(journeyOf([doneWith(costing(null, { input: 500 }))]), "two");
    const { overview } = viewsOf([journeyOf([doneWith(costing(1.8))]), unpriced]);
    expect(overview.usage).toMatchObject({ usd: null, pricedUsd: 1.8, unpricedTokens: 500 });
    expect([overview, ...overview.tasks].map(({ usage }) => formatSpend(usage))).toEqual([
      "$1.80+",
      "$1.80",
      "500 tokens",
    ]);
  });

  test("a decision after a weekend leaves the last day's figures as they were", () => {
    const first = renamed(journeyOf([doneWith(costing(1)), green, approved, landed]), "two");
    const waiting = journeyOf([doneWith(costing(0.8)), green]);
    const { overview } = viewsOf([first, deciding(waiting, { type: "approved", at: time(3 * DAY) })]);
    expect([overview.lastDay.landed, overview.lastDay.usage.usd]).toEqual([1, 1.8]);
    expect(overview.totals.at(-1).at).toBe(Date.parse(time(0)));
  });

  test("the last day has only what landed in it", () => {
    const late = renamed(journeyOf([later(2 * DAY), doneWith(costing(2)), green]), "two");
    const { overview } = viewsOf([journeyOf([doneWith(costing(1)), green, approved, landed]), late]);
    expect([overview.lastDay.landed, overview.lastDay.usage.usd]).toEqual([0, 2]);
  });

  test("a task done twice has each time's commit and cost, and the rows add up to the total", () => {
    const once = (usd, id) => ({
      ...journeyOf([doneWith(costing(usd)), green, approved, landed]),
      id,
      commit: id,
    });
    const journeys = [once(1, "older"), once(2, "newer"), renamed(once(4, "gone"), "gone")];
    const { overview, row, task } = viewsOf(journeys, { listed: [{ ...journeys[0].task, done: true }] });
    expect(task.journeys.map(({ commit, usage }) => [commit, usage.usd])).toEqual([
      ["older", 1],
      ["newer", 2],
    ]);
    expect([row.usage.usd, overview.unlisted.usd, overview.usage.usd]).toEqual([3, 4, 7]);
  });
});

describe("a decision that no run has acted on", () => {
  const answer = { type: "answered", id: "a", text: "Use Adyen" };
  const cases = [
    [[built], { type: "approved" }, null],
    [[built], { type: "rejected", why: "No" }, "No"],
    [[blocked], { type: "retried" }, null],
    [[blocked], answer, "Use Adyen"],
    [[interrupted], answer, "Use Adyen"],
  ];

  test.each(cases)("stays in sight, and can be undone until a run has read it: %#", (facts, event, text) => {
    const journeys = [deciding(journeyOf(facts), event)];
    const posted = [{ ...event, task: "one" }];
    const decidedWith = (more) => viewsOf(journeys, more).row.decided;
    const decided = { type: event.type, text };
    expect(decidedWith({ posted })).toEqual({ ...decided, undoable: true });
    expect(decidedWith({ posted, running: true, forwards: true })).toEqual({ ...decided, undoable: false });
    expect(decidedWith({ running: true })).toEqual({ ...decided, undoable: false });
    expect(decidedWith({ inHand: ["one"] })).toBeNull();
    expect(headlineOf(viewsOf(journeys).overview)).toBe("1 task waits for a run");
  });

  test("is over once a run has worked on it", () => {
    for (const facts of [
      [blocked, answered(), interrupted],
      [built, rejected, interrupted],
      [built, approved],
    ])
      expect(viewsOf([journeyOf(facts)]).row).toMatchObject({ decided: null, stopped: true });
  });
});

describe("an approval", () => {
  const visitsOf = (journey, line) => viewsOf([journey], { line }).task.journeys[0].visits;

  test.each([
    ["with on_fail", APPROVAL, [built], "build"],
    ["with no on_fail", "build:, ok: { do: approve }, land:", [built], null],
    [
      "at the builder's last visit",
      APPROVAL.replace("build:", "build: { max_visits: 2 }"),
      [built, rejected, built],
      null,
    ],
    ["of work by hand", APPROVAL, [blocked, taken, submitted, green], null],
  ])("says where a rejection leads %s", (_, line, facts, sendsBackTo) => {
    expect(viewsOf([journeyOf(facts, line)], { line }).row.approval.sendsBackTo).toBe(sendsBackTo);
  });

  test("shows what was decided, before a run and after a rewording", () => {
    const waiting = journeyOf([built]);
    const approvedOne = deciding(waiting, { type: "approved" });
    expect(visitsOf(approvedOne)[1].decision).toBe("approved");
    expect(visitsOf(deciding(waiting, { type: "rejected", why: "No" }))[1].decision).toBe("rejected");
    const approvedAndReworded = journeyOf([
      built,
      (world) => void (world.state.journey = approvedOne),
      reworded,
    ]);
    expect(visitsOf(approvedAndReworded)[1]).toMatchObject({ decision: "approved", cutShort: true });
    expect(visitsOf(journeyOf([built, reworded]))[1]).toMatchObject({ decision: null, cutShort: true });
  });

  test("of a plan has the plan, and another id for a new plan on the same commit", () => {
    const line = "plan:, ok: { do: approve, on_fail: plan }, build:, land:";
    const [first, second] = [[], [rejected, reports({ state: "Plan B" })]].map(
      (facts) => viewsOf([journeyOf([reports({ state: "Plan A" }), facts], line)], { line }).task,
    );
    expect([first, second].map(({ journeys }) => journeys[0].visits.at(-1).submission.plan)).toEqual([
      "Plan A",
      "Plan B",
    ]);
    expect(second.approval.commit).toBe(first.approval.commit);
    expect(second.approval.id).not.toBe(first.approval.id);
  });

  test("of a change has the newest account and review, and the rejection before it", () => {
    const line = "build:, review:, ok: { do: approve, on_fail: build }, land:";
    const facts = [built, done, rejected, reports({ state: "Now blue." }), green, finds("minor", "A nit")];
    const visits = visitsOf(journeyOf(facts, line), line);
    expect(visits.at(-1).submission).toMatchObject({
      plan: null,
      account: [{ state: "Now blue." }],
      reviews: [{ step: "review", report: { findings: [{ text: "A nit" }] } }],
      rejection: { visit: 3, why: "Wrong colour" },
    });
    expect(visits.map(({ superseded }) => superseded)).toEqual([true, true, true, false, false, false]);
  });
});

describe("what needs a person", () => {
  test("a run that ended on its budget is the heading, until it is dismissed", () => {
    const why = "The run has spent $1.00, and its budget is $1.00.";
    const journeys = [journeyOf([interrupted, happens({ type: "held", reason: why, pausesRun: true })])];
    const lastRun = { startedAt: time(0), end: "paused", why };
    const { overview } = viewsOf(journeys, { lastRun });
    expect([headlineOf(overview), overview.needs]).toMatchObject([
      "The last run ended early",
      [{ text: why }],
    ]);
    const dismissed = [overview.needs[0].id];
    expect(headlineOf(viewsOf(journeys, { lastRun, dismissed }).overview)).toBe("Nothing needs you");
  });

  test("a question can be answered, and its answer is heard once a turn has it", () => {
    expect(viewsOf([journeyOf([blocked])]).row).toMatchObject({
      needsPerson: true,
      answerable: true,
      question: "There is no key",
    });
    const answersAfter = (facts) =>
      viewsOf([journeyOf([blocked, answered(), facts])]).task.journeys[0].answers;
    expect(answersAfter([])).toMatchObject([
      { question: "There is no key", text: "Use Adyen", heard: false },
    ]);
    expect(answersAfter([built])).toMatchObject([{ heard: true }]);
  });

  test("a task that is taken over says so, and so does the visit that a person did", () => {
    expect(viewsOf([journeyOf([blocked, taken])]).row).toMatchObject({ taken: true, needsPerson: true });
    const [{ visits, people }] = viewsOf([journeyOf([blocked, taken, submitted, green])]).task.journeys;
    expect([visits.map(({ byHand }) => byHand), people]).toEqual([
      [false, true, false],
      ["A <a@example.com>"],
    ]);
  });

  test("a long id is shown short", () => {
    const journey = renamed(journeyOf([blocked]), "add-a-login-page-with-a-remember-me-box");
    expect(viewsOf([journey]).row.shortId).toBe("add-a-login-page-with-a");
  });
});
