// Limits, outages, stopped runs and fallbacks: "Limits and outages" in docs/reference/safety.md, and docs/reference/agents.md.
import { expect } from "vitest";
import {
  built,
  costing,
  done,
  doneWith,
  finds,
  happens,
  interrupted,
  later,
  limited,
  overBudget,
  partial,
  red,
  report,
  resumed,
  sessionLost,
  slept,
  table,
  times,
  turn,
} from "../support.ts";

const midway = { requests: 3 };
const lockedOut = turn({ kind: "locked-out", detail: "The login has expired" }, { requests: 0 });

table("a usage limit", {}, [
  { name: "is waited out until its reset", facts: [limited(7200)], follows: ["sleep 7200s: Out of quota"] },
  ...[1, 5, 15, 30, 60, 60, 60, 60, 60].map((minutes, waits) => ({
    name: `with no reset time, makes wait ${waits + 1} last ${minutes} min`,
    facts: [times(waits, limited(), slept), limited()],
    follows: [`sleep ${minutes * 60}s`],
  })),
  {
    name: "pauses the run after nine such waits",
    facts: [times(9, limited(), slept), limited()],
    follows: ["pause the run: still refused: Out of quota"],
    due: [],
  },
  {
    name: "starts from the shortest wait again once the model has answered",
    facts: [times(3, limited(), slept), limited(undefined, midway)],
    follows: ["sleep 60s"],
  },
  {
    name: "whose reset is not in the future counts as having none",
    facts: [later(500), limited(500)],
    follows: ["sleep 60s"],
  },
  {
    name: "lets the same session go on afterwards",
    facts: [limited(600, midway), slept],
    follows: ["continue in s1"],
  },
  {
    name: "before the first request starts the turn again, since its session may not exist",
    facts: [limited(600), slept],
    follows: ["work in a new session"],
  },
  {
    name: "spends no visit",
    line: "build: { max_visits: 1 }, land:",
    facts: [times(5, limited(undefined, midway), slept), built],
    follows: ["build passed", "start land", "land"],
  },
  {
    name: "leaves a note of where the visit stood",
    facts: [limited(600, midway)],
    journey: { visits: [{ written: { outcome: "partial", why_stopped: "The agent was refused at build" } }] },
  },
  {
    name: "takes the shortest wait after a refusal of another kind",
    facts: [lockedOut, resumed, limited()],
    follows: ["sleep 60s"],
  },
]);

table("a refused login", {}, [
  {
    name: "pauses the run at once",
    facts: [lockedOut],
    follows: ["pause the run: The login has expired"],
    journey: { held: { pausesRun: true } },
    due: [],
  },
  { name: "is tried again by the next run", facts: [lockedOut, resumed], follows: ["work in a new session"] },
  {
    name: "leaves a note of where the visit stood",
    facts: [lockedOut],
    journey: { visits: [{ written: { outcome: "partial" } }] },
  },
]);

table("a run that is stopped under a turn", {}, [
  {
    name: "goes on in the same session and visit, with Lineage's own note of where it stood",
    facts: [interrupted],
    follows: ["continue in s1"],
    journey: { visits: [{ written: { outcome: "partial", why_stopped: "The run was stopped at build" } }] },
  },
  {
    name: "needs no such note when the agent gave a report",
    facts: [turn({ kind: "interrupted", report: report({ outcome: "partial" }) })],
    journey: { visits: [{ written: null }] },
  },
  {
    name: "goes on in the same session even when no request was counted",
    facts: [turn({ kind: "interrupted" }, { requests: 0 })],
    follows: ["continue in s1"],
  },
  {
    name: "goes on in a new session if the agent cannot resume",
    cannot: ["resume"],
    facts: [interrupted],
    follows: ["continue in a new session"],
  },
  {
    name: "asks only for the report if the budget is spent",
    facts: [turn({ kind: "interrupted" }, { seconds: 3600 })],
    follows: ["wrap-up in s1"],
  },
]);

const inTheWay = happens({ type: "held", reason: "Your file is in the way", pausesRun: false });

table("an action that needs a person", { facts: [built, done, inTheWay] }, [
  { name: "holds the task", facts: [], follows: [], due: [], journey: { held: { pausesRun: false } } },
  { name: "is due again in the next run", facts: [resumed], follows: [], due: ["land"] },
]);

const FORKING = "plan:, build: { from: plan, memory: fork }, review: { on_fail: build }, land:";

table("a session that is lost", {}, [
  {
    name: "gives way to a new one, for the same purpose",
    facts: [done, red, sessionLost()],
    follows: ["repair in a new session"],
    memory: "brief: unavailable",
  },
  {
    name: "ends the visit if it was new itself",
    facts: [done, red, sessionLost(), sessionLost()],
    follows: ["build unfinished: could not open its session", "save", "start build", "work in a new session"],
  },
  {
    name: "in a fork takes its source with it",
    line: FORKING,
    facts: [done, sessionLost(), built, finds("major")],
    memory: "brief from s1: unavailable",
  },
  {
    name: "leaves the source alone, if that only could not be forked this time",
    line: FORKING,
    facts: [done, sessionLost("It is busy"), built, finds("major")],
    memory: "fork from s1: configured",
  },
  {
    name: "in a wrap-up is not resumed later",
    line: "build: { memory: resume }, land:",
    facts: [overBudget("time"), sessionLost()],
    journey: { sessions: [{ id: "s1", gone: true }] },
  },
  {
    name: "may be one whose context is full",
    facts: [turn({ kind: "context-full" })],
    journey: { sessions: [{ id: "s1", gone: true }] },
  },
]);

const FALLBACK = "build: { model: opus, effort: high, fallback: codex }, review: { on_fail: build }, land:";

table("a fallback", { line: FALLBACK }, [
  {
    name: "takes over at a limit, with a brief and none of the step's model or effort",
    facts: [limited(600, midway)],
    follows: ['hand over to codex: agent "claude" is at its usage limit', "work in a new session"],
    memory: "brief: unavailable",
    journey: { visits: [{ assignee: expect.toSatisfy(({ model, effort }) => !model && !effort) }] },
  },
  {
    name: "takes over a repair as a repair",
    facts: [done, red, limited(600)],
    follows: ["hand over to codex", "repair in a new session"],
  },
  {
    name: "starts a review cold",
    line: "build:, review: { fallback: codex }, land:",
    facts: [built, limited(600)],
    follows: ["hand over to codex", "work in a new session"],
    memory: "cold: unavailable",
  },
  {
    name: "shares the visit's budget",
    facts: [limited(9000, { seconds: 600 })],
    action: { kind: "turn", budget: { seconds: 3000 } },
  },
  {
    name: "is not called when that budget is spent",
    facts: [limited(9000, { seconds: 3600 })],
    follows: ["sleep 5400s"],
  },
  {
    name: "is not called for a refused login",
    facts: [lockedOut],
    follows: ["pause the run"],
  },
  ...[
    ["until the limit resets", 600, 600],
    ["for five minutes when no reset time was given", undefined, 300],
  ].flatMap(([howLong, reset, seconds]) => [
    {
      name: `works later visits too, ${howLong}`,
      facts: [limited(reset), later(seconds - 1), partial],
      follows: ["build unfinished", "save", "start build", "hand over to codex", "work in a new session"],
    },
    {
      name: `works them only ${howLong}`,
      facts: [limited(reset), later(seconds), partial],
      follows: ["build unfinished", "save", "start build", "work in a new session"],
    },
  ]),
  {
    name: "that is limited too waits for its own reset, if that is earlier",
    facts: [limited(900), limited(600)],
    follows: ["sleep 600s"],
  },
  {
    name: "that is limited too waits for the first agent's reset, if that is earlier",
    facts: [limited(600), limited(900)],
    follows: ["sleep 600s"],
  },
  {
    name: "hands the visit back when it is limited and the first agent no longer is",
    facts: [limited(600), later(600), limited(9000)],
    follows: ["hand over to claude", "work in a new session"],
  },
  {
    name: "takes over when the named reset has passed, and the agent is refused all the same",
    facts: [later(500), limited(500)],
    follows: ["hand over to codex", "work in a new session"],
  },
]);

const own = { agentSession: "theirs", model: "opus", runningTotal: costing(3).usage };

table("an agent's own id for a session, and its running total", { line: FORKING }, [
  {
    name: "outlast a turn that tells neither, so that nothing is billed twice",
    facts: [done, doneWith(own), red, interrupted],
    journey: { sessions: [{ id: "s1" }, { id: "s2", ...own }] },
  },
  {
    name: "are not both given to a fork, which would then resume its source",
    facts: [doneWith(own), interrupted],
    journey: { sessions: [own, { ...own, agentSession: undefined }] },
  },
]);
