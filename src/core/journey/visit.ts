/** Within a visit: what follows each fact. The step's kind decides what is its own, and the rest is shared. */
import type { Ruling } from "../events.ts";
import { type StepKind, stepNamed } from "../line.ts";
import { sourceSession } from "../memory/for-visit.ts";
import type { Answer, AtStep, Next } from "../steps/definition.ts";
import { definitionOf, isAgentStep } from "../steps/kinds.ts";
import { afterTurn } from "./after-turn.ts";
import { decideByHand, whyCutShort } from "./detours.ts";
import { handoverToFallback } from "./fallback.ts";
import { stepToJudgeAgain } from "./judged.ts";
import { actionDue, endBlocked, endPassed, endVisit } from "./rulings.ts";
import type { AgentVisit, Journey, Rules, Visit } from "./state.ts";
import { afterPause, afterWorkerLost, continueTurn, firstTurn, repairOrFail } from "./turns.ts";

export function decideVisit(rules: Rules, journey: Journey, visit: Visit): Ruling[] {
  const { last } = visit;
  if (journey.phase === "landed")
    return last?.type === "landing-tried" && last.landing.kind === "landed"
      ? endPassed(visit)
      : endVisit(visit, {
          kind: "unfinished",
          code: "merged",
          reason: "Its pull request was merged as it was",
        });
  if (last?.type === "broke") return endBlocked(visit, { code: "action-failed", reason: last.reason });
  const cause = whyCutShort(journey, visit);
  if (cause) return endVisit(visit, { kind: "unfinished", ...cause });
  const step = stepNamed(rules.line, visit.step);
  if (step?.kind !== visit.kind) {
    const reason = `The line no longer has the step "${visit.step}"`;
    return endVisit(visit, { kind: "unfinished", code: "step-removed", reason });
  }
  if (visit.route.byHand) return decideByHand(visit);
  if (isAgentStep(step))
    return unlessUnjudged(rules, journey, visit, decideWithAgent({ rules, journey, step, visit }));
  const next = decideByKind({ journey, step, visit });
  if ("turn" in next) throw new Error(`A ${visit.kind} step has no agent to take a turn`);
  return next;
}

/** Every landing is asked for through here. While a step must judge the work again, the visit ends in its place. */
function unlessUnjudged(rules: Rules, journey: Journey, visit: Visit, rulings: Ruling[]): Ruling[] {
  const wouldLand = rulings.some((ruling) => ruling.type === "action-due" && ruling.action.kind === "land");
  return wouldLand && stepToJudgeAgain(rules.line, journey) ? endPassed(visit) : rulings;
}

function decideWithAgent(at: AgentVisit): Ruling[] {
  const { last, memory } = at.visit;
  switch (last?.type) {
    case "surveyed":
      return memory ? afterPause(at, last.survey) : firstTurn(at, last.survey);
    case "turn-ended":
      return afterTurn(at, last.turn);
    case "stranded":
      return afterWorkerLost(at, last.machine);
    case "slept":
      return continueTurn(at);
    default: {
      const next = decideByKind(at);
      if (!("turn" in next)) return next;
      // A landing has had no turn before its first repair, so it has no session to send that back to.
      return next.turn === "repair" && memory ? repairOrFail(at, next.cause, next.findings) : surveyDue(at);
    }
  }
}

function decideByKind(at: AtStep<StepKind>): Next {
  const { kind, last } = at.visit;
  // `decideVisit` has checked that the step is of this kind, and `on` is keyed by the answer's type.
  const { begin, on } = definitionOf(kind) as {
    begin: (at: AtStep<StepKind>) => Next;
    on: Partial<Record<string, (at: AtStep<StepKind>, answer: Answer) => Next>>;
  };
  if (!last) return begin(at);
  const decide = on[last.type];
  if (!decide) throw new Error(`A ${kind} visit cannot follow "${last.type}"`);
  return decide(at, last as Answer);
}

/** A visit's first turn begins with a survey, from which its memory is chosen. */
function surveyDue({ journey, step, visit }: AgentVisit): Ruling[] {
  const handover = handoverToFallback(journey, step, visit);
  const source = sourceSession(journey, step, visit)?.id ?? null;
  return [...(handover ? [handover] : []), ...actionDue({ kind: "survey", visit: visit.number, source })];
}
