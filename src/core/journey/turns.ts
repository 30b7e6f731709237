/** Which turn a visit takes next: the first, one after a pause, a repair or the wrap-up. */
import type { Purpose, Start } from "../actions.ts";
import type { Ruling, Survey } from "../events.ts";
import { shortHash } from "../hash.ts";
import type { AgentStep, Budget } from "../line.ts";
import { afterLostSession, type Memory, memoryAfterPause, memoryFor } from "../memory/for-visit.ts";
import type { Finding } from "../report.ts";
import { count } from "../text.ts";
import { describeLimit, remaining, spentLimit, wrapUpBudget } from "./budget.ts";
import { due, end, type Rules } from "./rules.ts";
import { type Journey, sessionNamed, type Visit } from "./state.ts";
import { failed, harnessReport, unfinished } from "./verdicts.ts";

/** A visit to a step that has an agent, with all that its decisions depend on. */
export interface Situation {
  rules: Rules;
  journey: Journey;
  step: AgentStep;
  visit: Visit;
}

export function firstTurn(situation: Situation, survey: Survey): Ruling[] {
  const { rules, journey, step, visit } = situation;
  const memory = memoryFor(rules, journey, step, visit, survey);
  const { used, source } = memory;
  const start: Start =
    source && (used === "resume" || used === "fork") ? { how: used, session: source } : { how: "new" };
  return [{ type: "memory-chosen", visit: visit.number, memory }, ...turn(situation, "work", start)];
}

/** A pause may last for days, so the session is looked at again before it goes on. */
export function continueTurn(situation: Situation): Ruling[] {
  const { step, visit } = situation;
  if (visit.turns.at(-1)?.purpose === "wrap-up" || spentLimit(step.budget, visit)) return wrapUp(situation);
  const { start } = sequel(situation);
  return due({ kind: "survey", visit: visit.number, source: start.how === "new" ? null : start.session });
}

export function afterPause(situation: Situation, survey: Survey): Ruling[] {
  const { journey, step, visit } = situation;
  const { purpose, start } = sequel(situation);
  const memory =
    start.how === "new" ? undefined : memoryAfterPause(journey, step, visit, start.session, survey);
  if (!memory) return turn(situation, purpose, start);
  return inNewSession(situation, memory, purpose);
}

/** A session that never reached the model may not exist, so its turn starts again as it began. */
function sequel(situation: Situation): { purpose: Purpose; start: Start } {
  const last = situation.visit.turns.at(-1);
  return last?.requests === 0 && last.end.kind !== "interrupted"
    ? last
    : { purpose: "continue", start: onward(situation) };
}

/** Sends a failure back to the session that caused it, while repairs and budget last. */
export function repairOrFail(situation: Situation, reason: string, findings: Finding[]): Ruling[] {
  const { step, visit } = situation;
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
  return turn(situation, "repair", onward(situation));
}

function repairsChangeNothing({ gates }: Visit): boolean {
  const recent = gates
    .slice(-3)
    .map(({ fingerprint, problems }) => fingerprint + problems.map(({ text }) => text).join());
  return recent.length === 3 && new Set(recent).size === 1;
}

/** A spent budget buys one short turn that asks for the report, if there is a session to ask. */
export function wrapUp(situation: Situation): Ruling[] {
  const { step, visit } = situation;
  const start = onward(situation);
  const asked = visit.turns.some(
    ({ purpose, end: { kind } }) => purpose === "wrap-up" && kind === "over-budget",
  );
  if (asked || start.how === "new") return cutShort(situation, "The agent was stopped");
  return turn(situation, "wrap-up", start, wrapUpBudget(step.budget));
}

/** Ends a visit that left no report of its own. A spent budget is the deeper cause, so it is the one named. */
export function cutShort({ step, visit }: Situation, cause: string): Ruling[] {
  const limit = spentLimit(step.budget, visit);
  const reason = limit ? describeLimit(limit, step.budget) : cause;
  return end(
    visit,
    { kind: "unfinished", reason, signature: shortHash(reason) },
    harnessReport(visit, reason, true),
  );
}

/** Another machine has only the branch, so the visit's work begins again from that and a brief. */
export function startAgain(situation: Situation, machine: string): Ruling[] {
  const { step, visit } = situation;
  const why = `the session is on ${machine}, which is out of reach`;
  if (!visit.memory || spentLimit(step.budget, visit)) return cutShort(situation, why);
  return inNewSession(situation, afterLostSession(step, visit.memory, why), "work");
}

/** The visit goes on in a session that replaces its own. */
export function inNewSession(situation: Situation, memory: Memory, purpose: Purpose): Ruling[] {
  return [
    { type: "memory-chosen", visit: situation.visit.number, memory },
    ...turn(situation, purpose, { how: "new" }),
  ];
}

/** How a later turn of the visit starts: in the same session where that is possible. */
function onward({ rules, journey, visit }: Situation): Start {
  const session = sessionNamed(journey, visit.session);
  const resumable = session && !session.gone && rules.abilities[session.assignee.agent]?.resume;
  return resumable ? { how: "resume", session: session.id } : { how: "new" };
}

function turn({ step, visit }: Situation, purpose: Purpose, start: Start, budget?: Budget): Ruling[] {
  return due({
    kind: "turn",
    visit: visit.number,
    purpose,
    start,
    budget: budget ?? remaining(step.budget, visit),
  });
}
