/** The turns of a visit: the first one, repairs, the wrap-up, and what each ending means. */
import type { Purpose, Start } from "../actions.ts";
import type { Ruling, Survey } from "../events.ts";
import { shortHash } from "../hash.ts";
import { type AgentStep, type Budget, edits } from "../line.ts";
import { afterLostSession, memoryAfterPause, memoryFor } from "../memory/for-visit.ts";
import { describeFinding, type Finding, isSerious, type Report } from "../report.ts";
import { count, listed, oneLine } from "../text.ts";
import type { Turn } from "../turn.ts";
import { describeLimit, remaining, spentLimit, wrapUpBudget } from "./budget.ts";
import { handover, soonerOf } from "./fallback.ts";
import { due, end, type Rules } from "./rules.ts";
import { type Journey, sessionNamed, type Visit } from "./state.ts";
import { failed, harnessReport, unfinished } from "./verdicts.ts";

export interface Context {
  rules: Rules;
  journey: Journey;
  step: AgentStep;
  visit: Visit;
}

/** The waits, in seconds, after each refusal in a row that names no reset time. Then the run pauses. */
const BACKOFF = [60, 300, 900, 1800, 3600, 3600, 3600, 3600, 3600];

export function firstTurn(context: Context, survey: Survey): Ruling[] {
  const { rules, journey, step, visit } = context;
  const memory = memoryFor(rules, journey, step, visit, survey);
  const { used, source } = memory;
  const start: Start =
    source && (used === "resume" || used === "fork") ? { how: used, session: source } : { how: "new" };
  return [{ type: "memory-chosen", visit: visit.number, memory }, ...turn(context, "work", start)];
}

/** A pause may last for days, so the session is looked at again before it goes on. */
export function continueTurn(context: Context): Ruling[] {
  const { step, visit } = context;
  if (visit.turns.at(-1)?.purpose === "wrap-up" || spentLimit(step.budget, visit)) return wrapUp(context);
  const { start } = sequel(context);
  return due({ kind: "survey", visit: visit.number, source: start.how === "new" ? null : start.session });
}

export function afterPause(context: Context, survey: Survey): Ruling[] {
  const { journey, step, visit } = context;
  const { purpose, start } = sequel(context);
  const memory =
    start.how === "new" ? undefined : memoryAfterPause(journey, step, visit, start.session, survey);
  if (!memory) return turn(context, purpose, start);
  return [{ type: "memory-chosen", visit: visit.number, memory }, ...turn(context, purpose, { how: "new" })];
}

/** A session that never reached the model may not exist, so its turn starts again as it began. */
function sequel(context: Context): { purpose: Purpose; start: Start } {
  const last = context.visit.turns.at(-1);
  return last?.requests === 0 && last.end.kind !== "interrupted"
    ? last
    : { purpose: "continue", start: onward(context) };
}

export function afterTurn(context: Context, { end: ending, touched = [] }: Turn): Ruling[] {
  const { step, visit } = context;
  if (step.kind === "review" && touched.length > 0) {
    return unfinished(visit, `The reviewer changed ${listed(touched)}, which voids its verdict`);
  }
  switch (ending.kind) {
    case "reported":
      return step.kind === "review"
        ? afterReview(context, ending.report)
        : afterReport(context, ending.report);
    case "interrupted":
      return continueTurn(context);
    case "limited":
      return waitOut(context, ending.detail, ending.until);
    case "locked-out":
      return [...continueTurn(context), { type: "paused", reason: ending.detail }];
    case "session-lost":
      return replaceSession(context, ending.why);
    case "over-budget":
      return wrapUp(context);
    case "context-full":
      return cutShort(context, "The session's context was full");
    case "crashed":
      return cutShort(context, ending.cause);
    case "no-report":
      if (step.kind === "review" || spentLimit(step.budget, visit)) return cutShort(context, ending.problem);
      return repairOrFail(context, ending.problem, []);
  }
}

function afterReport({ step, visit }: Context, report: Report): Ruling[] {
  const why = oneLine(report.why_stopped ?? "", 400);
  switch (report.outcome) {
    case "done":
      return edits(step.kind) ? due({ kind: "gate", visit: visit.number }) : end(visit, { kind: "passed" });
    case "blocked":
      return end(visit, { kind: "blocked", reason: `The agent is blocked: ${why}` });
    case "partial": {
      const limit = spentLimit(step.budget, visit);
      const reason = `${limit ? `${describeLimit(limit, step.budget)}. ` : ""}The agent stopped part-way: ${why}`;
      return end(visit, { kind: "unfinished", reason });
    }
    case "failed": {
      const signature = shortHash(report.failure?.cause ?? why);
      return end(visit, {
        kind: report.failure?.retryable ? "unfinished" : "failed",
        reason: `The agent failed: ${why}`,
        signature,
      });
    }
  }
}

/** Only a finished review with no serious finding passes. */
function afterReview({ visit }: Context, report: Report): Ruling[] {
  const serious = report.findings.filter(isSerious);
  const [first] = serious;
  const why = oneLine(report.why_stopped ?? "", 400);
  if (first) {
    const reason = `The review found ${count(serious.length, "serious problem")}: ${oneLine(describeFinding(first), 300)}`;
    return end(visit, { kind: "failed", reason, signature: shortHash(serious.map(describeFinding).join()) });
  }
  if (report.outcome === "done") return end(visit, { kind: "passed" });
  if (report.outcome === "blocked")
    return end(visit, { kind: "blocked", reason: `The reviewer is blocked: ${why}` });
  return end(visit, { kind: "unfinished", reason: `The review was not finished: ${why}` });
}

/** Sends a failure back to the session that caused it, while repairs and budget last. */
export function repairOrFail(context: Context, reason: string, findings: Finding[]): Ruling[] {
  const { step, visit } = context;
  const limit = spentLimit(step.budget, visit);
  const repairs = visit.turns.filter((each) => each.purpose === "repair" && each.requests > 0).length;
  if (repairs >= step.repairs || repairsChangeNothing(visit)) {
    return failed(
      visit,
      repairs > 0 ? `After ${count(repairs, "repair")}: ${reason}` : reason,
      reason,
      findings,
    );
  }
  if (limit) return unfinished(visit, `${describeLimit(limit, step.budget)}. ${reason}`, findings);
  return turn(context, "repair", onward(context));
}

function repairsChangeNothing({ gates }: Visit): boolean {
  const recent = gates
    .slice(-3)
    .map(({ fingerprint, problems }) => fingerprint + problems.map(({ text }) => text).join());
  return recent.length === 3 && new Set(recent).size === 1;
}

/** A spent budget buys one short turn that asks for the report, if there is a session to ask. */
function wrapUp(context: Context): Ruling[] {
  const { step, visit } = context;
  const start = onward(context);
  const asked = visit.turns.some(
    ({ purpose, end: { kind } }) => purpose === "wrap-up" && kind === "over-budget",
  );
  if (asked || start.how === "new") return cutShort(context, "The agent was stopped");
  return turn(context, "wrap-up", start, wrapUpBudget(step.budget));
}

/** Ends a visit that left no report of its own. A spent budget is the deeper cause, so it is the one named. */
function cutShort({ step, visit }: Context, cause: string): Ruling[] {
  const limit = spentLimit(step.budget, visit);
  const reason = limit ? describeLimit(limit, step.budget) : cause;
  return end(
    visit,
    { kind: "unfinished", reason, signature: shortHash(reason) },
    harnessReport(visit, reason, true),
  );
}

/** A lost session gives way to a new one, which cannot be lost in its turn: the fallback happens once. */
function replaceSession(context: Context, why: string | undefined): Ruling[] {
  const { step, visit } = context;
  const last = visit.turns.at(-1);
  if (!last || !visit.memory || last.start.how === "new" || last.purpose === "wrap-up") {
    return cutShort(context, "The agent could not open its session");
  }
  const memory = afterLostSession(step, visit.memory, why);
  return [
    { type: "memory-chosen", visit: visit.number, memory },
    ...turn(context, last.purpose, { how: "new" }),
  ];
}

/** Another machine has only the branch, so the visit's work begins again from that and a brief. */
export function startAgain(context: Context, machine: string): Ruling[] {
  const { step, visit } = context;
  const why = `the session is on ${machine}, which is out of reach`;
  if (!visit.memory || spentLimit(step.budget, visit)) return cutShort(context, why);
  return [
    { type: "memory-chosen", visit: visit.number, memory: afterLostSession(step, visit.memory, why) },
    ...turn(context, "work", { how: "new" }),
  ];
}

function waitOut(context: Context, why: string, reset: string | null): Ruling[] {
  const { journey, step, visit } = context;
  const refusals =
    visit.turns.length -
    1 -
    visit.turns.findLastIndex((each) => each.end.kind !== "limited" || each.requests > 0);
  const wait = BACKOFF[Math.max(0, refusals - 1)];
  if (wait === undefined)
    return [...continueTurn(context), { type: "paused", reason: `The agent is still refused: ${why}` }];
  const relief = relieve(context);
  if (relief) return relief;
  const until =
    reset && reset > journey.now ? reset : new Date(Date.parse(journey.now) + wait * 1000).toISOString();
  return due({ kind: "sleep", visit: visit.number, until: soonerOf(until, journey, step, visit), why });
}

/** A session cannot cross agents, so the standby begins a new one. With the budget spent, only a report is left to get. */
function relieve(context: Context): Ruling[] | undefined {
  const { journey, step, visit } = context;
  const [handed, last] = [handover(journey, step, visit), visit.turns.at(-1)];
  if (!handed || !last || !visit.memory || spentLimit(step.budget, visit)) return undefined;
  return [
    handed,
    { type: "memory-chosen", visit: visit.number, memory: afterLostSession(step, visit.memory, handed.why) },
    ...turn(context, last.purpose, { how: "new" }),
  ];
}

/** How a later turn of the visit starts: in the same session where that is possible. */
function onward({ rules, journey, visit }: Context): Start {
  const session = sessionNamed(journey, visit.session);
  const resumable = session && !session.gone && rules.abilities[session.assignee.agent]?.resume;
  return resumable ? { how: "resume", session: session.id } : { how: "new" };
}

function turn({ step, visit }: Context, purpose: Purpose, start: Start, budget?: Budget): Ruling[] {
  return due({
    kind: "turn",
    visit: visit.number,
    purpose,
    start,
    budget: budget ?? remaining(step.budget, visit),
  });
}
