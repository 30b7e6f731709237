/** Which turn a visit takes next: the first, one after a pause, a repair or the wrap-up. */
import type { Purpose, Start } from "../actions.ts";
import type { Ruling, Survey } from "../events.ts";
import { shortHash } from "../hash.ts";
import type { Budget } from "../line.ts";
import { memoryAfterLostSession, memoryAfterPause, memoryFor } from "../memory/for-visit.ts";
import type { Memory } from "../memory/memory.ts";
import type { Finding } from "../report.ts";
import { count } from "../text.ts";
import type { Cause } from "../verdict.ts";
import { describeLimit, remainingBudget, spentLimit, wrapUpBudget } from "./budget.ts";
import { actionDue, endFailed, endUnfinished, endVisit, harnessReport } from "./rulings.ts";
import { type AgentVisit, sessionNamed, type Visit } from "./state.ts";

export function firstTurn(at: AgentVisit, survey: Survey): Ruling[] {
  const memory = memoryFor(at, survey);
  const { used, source } = memory;
  const start: Start =
    source && (used === "resume" || used === "fork") ? { how: used, session: source } : { how: "new" };
  return [{ type: "memory-chosen", visit: at.visit.number, memory }, ...turnDue(at, "work", start)];
}

/** A pause may last for days, so a new survey checks that the session is still fit to resume. */
export function continueTurn(at: AgentVisit): Ruling[] {
  const { step, visit } = at;
  if (visit.turns.at(-1)?.purpose === "wrap-up" || spentLimit(step.budget, visit)) return wrapUp(at);
  const { start } = continuation(at);
  const source = start.how === "new" ? null : start.session;
  return actionDue({ kind: "survey", visit: visit.number, source });
}

export function afterPause(at: AgentVisit, survey: Survey): Ruling[] {
  const { purpose, start } = continuation(at);
  const replacement = start.how === "new" ? undefined : memoryAfterPause(at, start.session, survey);
  return replacement ? turnInNewSession(at, replacement, purpose) : turnDue(at, purpose, start);
}

/** How a paused turn goes on. One that never reached the model may have no session, so it starts as it did before. */
function continuation(at: AgentVisit): { purpose: Purpose; start: Start } {
  const last = at.visit.turns.at(-1);
  return last?.requests === 0 && last.end.kind !== "interrupted"
    ? last
    : { purpose: "continue", start: laterStart(at) };
}

/** Sends a failure back to the session that caused it, while repairs and budget last. A conflict spends no repair. */
export function repairOrFail(at: AgentVisit, cause: Cause, findings: Finding[]): Ruling[] {
  const { step, visit } = at;
  const taken = visit.turns.filter((each) => each.purpose === "repair" && each.requests > 0).length;
  const repairs = taken - (visit.freeRepairs ?? 0);
  if (cause.code !== "conflict" && (repairs >= step.repairs || repairsChangeNothing(visit))) {
    const reason = repairs > 0 ? `After ${count(repairs, "repair")}: ${cause.reason}` : cause.reason;
    return endFailed(visit, { ...cause, reason }, findings, cause.reason);
  }
  const limit = spentLimit(step.budget, visit);
  if (!limit) return turnDue(at, "repair", laterStart(at));
  const reason = `${describeLimit(limit, step.budget)}. ${cause.reason}`;
  return endUnfinished(visit, { code: "budget", reason }, findings);
}

/** Whether the last three gates saw the same files and found the same problems. */
function repairsChangeNothing({ gates }: Visit): boolean {
  const recent = gates
    .slice(-3)
    .map(({ fingerprint, problems }) => fingerprint + problems.map(({ text }) => text).join());
  return recent.length === 3 && new Set(recent).size === 1;
}

/** When the budget is spent, one short turn asks for the report, if there is a session to ask. */
export function wrapUp(at: AgentVisit): Ruling[] {
  const start = laterStart(at);
  const asked = at.visit.turns.some(
    ({ purpose, end }) => purpose === "wrap-up" && end.kind === "over-budget",
  );
  if (asked || start.how === "new") return cutShort(at, { code: "budget", reason: "The agent was stopped" });
  return turnDue(at, "wrap-up", start, wrapUpBudget(at.step.budget));
}

/** Ends a visit whose agent left no report. If the budget is spent, that is named in place of `cause`. */
export function cutShort({ step, visit }: AgentVisit, cause: Cause): Ruling[] {
  const limit = spentLimit(step.budget, visit);
  const named: Cause = limit ? { code: "budget", reason: describeLimit(limit, step.budget) } : cause;
  return endVisit(
    visit,
    { kind: "unfinished", ...named, signature: shortHash(named.reason) },
    harnessReport(visit, named.reason, true),
  );
}

/** The worker that had the session is gone. Another has only the branch, so it starts from that and a brief. */
export function afterWorkerLost(at: AgentVisit, worker: string): Ruling[] {
  const { step, visit } = at;
  const reason = `the session is on ${worker}, which is out of reach`;
  if (!visit.memory || spentLimit(step.budget, visit)) return cutShort(at, { code: "session-lost", reason });
  return turnInNewSession(at, memoryAfterLostSession(step, visit.memory, reason), "work");
}

/** The visit goes on in a session that replaces its own. */
export function turnInNewSession(at: AgentVisit, memory: Memory, purpose: Purpose): Ruling[] {
  return [{ type: "memory-chosen", visit: at.visit.number, memory }, ...turnDue(at, purpose, { how: "new" })];
}

/** How any turn after the visit's first starts: in the same session, where the agent can resume it. */
function laterStart({ rules, journey, visit }: AgentVisit): Start {
  const session = sessionNamed(journey, visit.session);
  const resumable = session && !session.gone && rules.abilities[session.assignee.agent]?.resume;
  return resumable ? { how: "resume", session: session.id } : { how: "new" };
}

function turnDue(
  { step, visit }: AgentVisit,
  purpose: Purpose,
  start: Start,
  budget: Budget = remainingBudget(step.budget, visit),
): Ruling[] {
  return actionDue({ kind: "turn", visit: visit.number, purpose, start, budget });
}
