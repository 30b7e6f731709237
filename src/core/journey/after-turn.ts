/** What each way of ending a turn leads to. */
import type { Ruling } from "../events.ts";
import { shortHash } from "../hash.ts";
import { edits } from "../line.ts";
import { afterLostSession } from "../memory/for-visit.ts";
import { describeFinding, isSerious, type Report } from "../report.ts";
import { count, listed, oneLine } from "../text.ts";
import type { Turn } from "../turn.ts";
import { describeLimit, spentLimit } from "./budget.ts";
import { handover, soonerOf } from "./fallback.ts";
import { due, end } from "./rules.ts";
import { continueTurn, cutShort, inNewSession, repairOrFail, type Situation, wrapUp } from "./turns.ts";
import { unfinished } from "./verdicts.ts";

/** The waits, in seconds, after each refusal in a row that names no reset time. Then the run pauses. */
const BACKOFF = [60, 300, 900, 1800, 3600, 3600, 3600, 3600, 3600];

export function afterTurn(situation: Situation, { end: ending, touched = [] }: Turn): Ruling[] {
  const { step, visit } = situation;
  if (step.kind === "review" && touched.length > 0) {
    return unfinished(visit, `The reviewer changed ${listed(touched)}, which voids its verdict`);
  }
  switch (ending.kind) {
    case "reported":
      return step.kind === "review"
        ? afterReview(situation, ending.report)
        : afterReport(situation, ending.report);
    case "interrupted":
      return continueTurn(situation);
    case "limited":
      return waitOut(situation, ending.detail, ending.until);
    case "locked-out":
      return [...continueTurn(situation), { type: "paused", reason: ending.detail }];
    case "session-lost":
      return replaceSession(situation, ending.why);
    case "over-budget":
      return wrapUp(situation);
    case "context-full":
      return cutShort(situation, "The session's context was full");
    case "crashed":
      return cutShort(situation, ending.cause);
    case "no-report":
      if (step.kind === "review" || spentLimit(step.budget, visit))
        return cutShort(situation, ending.problem);
      return repairOrFail(situation, ending.problem, []);
  }
}

function afterReport({ step, visit }: Situation, report: Report): Ruling[] {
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
function afterReview({ visit }: Situation, report: Report): Ruling[] {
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

/** A lost session gives way to a new one, which cannot be lost in its turn: the fallback happens once. */
function replaceSession(situation: Situation, why: string | undefined): Ruling[] {
  const { step, visit } = situation;
  const last = visit.turns.at(-1);
  if (!last || !visit.memory || last.start.how === "new" || last.purpose === "wrap-up") {
    return cutShort(situation, "The agent could not open its session");
  }
  return inNewSession(situation, afterLostSession(step, visit.memory, why), last.purpose);
}

function waitOut(situation: Situation, why: string, reset: string | null): Ruling[] {
  const { journey, step, visit } = situation;
  const refusals =
    visit.turns.length -
    1 -
    visit.turns.findLastIndex((each) => each.end.kind !== "limited" || each.requests > 0);
  const wait = BACKOFF[Math.max(0, refusals - 1)];
  if (wait === undefined)
    return [...continueTurn(situation), { type: "paused", reason: `The agent is still refused: ${why}` }];
  const relief = relieve(situation);
  if (relief) return relief;
  const until =
    reset && reset > journey.now ? reset : new Date(Date.parse(journey.now) + wait * 1000).toISOString();
  return due({ kind: "sleep", visit: visit.number, until: soonerOf(until, journey, step, visit), why });
}

/** A session cannot cross agents, so the standby begins a new one. With the budget spent, only a report is left to get. */
function relieve(situation: Situation): Ruling[] | undefined {
  const { journey, step, visit } = situation;
  const [handed, last] = [handover(journey, step, visit), visit.turns.at(-1)];
  if (!handed || !last || !visit.memory || spentLimit(step.budget, visit)) return undefined;
  return [handed, ...inNewSession(situation, afterLostSession(step, visit.memory, handed.why), last.purpose)];
}
