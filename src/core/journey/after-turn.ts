/** What each way of ending a turn leads to. */
import type { Ruling } from "../events.ts";
import { memoryAfterLostSession } from "../memory/for-visit.ts";
import { definitionOf, isReview } from "../steps/kinds.ts";
import { listed } from "../text.ts";
import type { Turn } from "../turn.ts";
import type { Cause } from "../verdict.ts";
import { spentLimit } from "./budget.ts";
import { earliestReset, handoverToFallback } from "./fallback.ts";
import { actionDue, endUnfinished } from "./rulings.ts";
import type { AgentVisit } from "./state.ts";
import { continueTurn, cutShort, repairOrFail, turnInNewSession, wrapUp } from "./turns.ts";

/** The waits, in seconds, after each refusal in a row that names no reset time. Then the run pauses. */
const BACKOFF = [60, 300, 900, 1800, 3600, 3600, 3600, 3600, 3600];

export function afterTurn(at: AgentVisit, { end, touched = [] }: Turn): Ruling[] {
  const { step, visit } = at;
  if (isReview(step.kind) && touched.length > 0) {
    const reason = `The reviewer changed ${listed(touched)}, which voids its verdict`;
    return endUnfinished(visit, { code: "review-voided", reason });
  }
  switch (end.kind) {
    case "reported":
      return definitionOf(step.kind).afterReport(at, end.report);
    case "interrupted":
      return continueTurn(at);
    case "limited":
      return waitForReset(at, end.detail, end.until);
    case "locked-out":
      return [...continueTurn(at), { type: "paused", reason: end.detail }];
    case "session-lost":
      return replaceSession(at, end.why);
    case "over-budget":
      return wrapUp(at);
    case "context-full":
      return cutShort(at, { code: "context-full", reason: "The session's context was full" });
    case "crashed":
      return cutShort(at, { code: "crashed", reason: end.cause });
    case "no-report": {
      const cause: Cause = { code: "no-report", reason: end.problem };
      const repairable = !isReview(step.kind) && !spentLimit(step.budget, visit);
      return repairable ? repairOrFail(at, cause, []) : cutShort(at, cause);
    }
  }
}

/** A session that cannot be resumed or forked is replaced by a new one. If a new one fails too, the visit ends. */
function replaceSession(at: AgentVisit, why: string | undefined): Ruling[] {
  const { step, visit } = at;
  const last = visit.turns.at(-1);
  if (!last || !visit.memory || last.start.how === "new" || last.purpose === "wrap-up") {
    return cutShort(at, { code: "session-lost", reason: "The agent could not open its session" });
  }
  return turnInNewSession(at, memoryAfterLostSession(step, visit.memory, why), last.purpose);
}

/** After a usage limit: hands the visit to the fallback agent if it can, and otherwise sleeps. */
function waitForReset(at: AgentVisit, why: string, reset: string | null): Ruling[] {
  const { journey, step, visit } = at;
  const refusals =
    visit.turns.length -
    1 -
    visit.turns.findLastIndex((each) => each.end.kind !== "limited" || each.requests > 0);
  const wait = BACKOFF[Math.max(0, refusals - 1)];
  if (wait === undefined)
    return [...continueTurn(at), { type: "paused", reason: `The agent is still refused: ${why}` }];
  const byFallback = turnByFallback(at);
  if (byFallback) return byFallback;
  const own =
    reset && reset > journey.now ? reset : new Date(Date.parse(journey.now) + wait * 1000).toISOString();
  const until = earliestReset(own, journey, step, visit);
  return actionDue({ kind: "sleep", visit: visit.number, until, why });
}

/**
 * One agent cannot resume another's session, so the fallback begins a new one. It is not called when the
 * budget is spent, since all that is left then is to ask the old session for its report.
 */
function turnByFallback(at: AgentVisit): Ruling[] | undefined {
  const { journey, step, visit } = at;
  const [handover, last] = [handoverToFallback(journey, step, visit), visit.turns.at(-1)];
  if (!handover || !last || !visit.memory || spentLimit(step.budget, visit)) return undefined;
  const memory = memoryAfterLostSession(step, visit.memory, handover.why);
  return [handover, ...turnInNewSession(at, memory, last.purpose)];
}
