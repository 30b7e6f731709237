/** Within a visit: what follows each fact. */
import { type Check, describeCheck, isGreen } from "../check.ts";
import type { Landing, Ruling } from "../events.ts";
import { findingOf, type GateResult } from "../gate/result.ts";
import { type AgentStep, isAgentStep, type Step, stepNamed } from "../line.ts";
import { sourceOf } from "../memory/for-visit.ts";
import type { Finding } from "../report.ts";
import { listed, oneLine } from "../text.ts";
import { afterTurn } from "./after-turn.ts";
import { handover } from "./fallback.ts";
import { lastNumber, waitsForCache } from "./race.ts";
import { due, end, type Rules } from "./rules.ts";
import type { Journey, Visit } from "./state.ts";
import { afterPause, continueTurn, firstTurn, repairOrFail, type Situation, startAgain } from "./turns.ts";
import { blocked, failed } from "./verdicts.ts";

/** A base that moves this often during one landing will not hold still for another try. */
const MAX_OVERTAKES = 10;

export const REWORDED = "The task was reworded, and the work so far was for its old text";

export function decideVisit(rules: Rules, journey: Journey, visit: Visit): Ruling[] {
  const { last } = visit;
  if (journey.phase === "landed") return end(visit, { kind: "passed" });
  if (last?.type === "broke") return blocked(visit, last.reason);
  if (journey.reworded) return end(visit, { kind: "unfinished", reason: REWORDED });
  const step = stepNamed(rules.line, visit.step);
  if (step?.kind !== visit.kind) {
    return end(visit, { kind: "unfinished", reason: `The line no longer has the step "${visit.step}"` });
  }
  if (!isAgentStep(step)) return decideWithoutAgent(step, visit);

  const situation = { rules, journey, step, visit };
  switch (last?.type) {
    case undefined:
      return begin(situation);
    case "surveyed":
      return visit.memory ? afterPause(situation, last.survey) : firstTurn(situation, last.survey);
    case "turn-ended":
      return afterTurn(situation, last.turn);
    case "stranded":
      return startAgain(situation, last.machine);
    case "slept":
      return continueTurn(situation);
    case "gated":
      return afterGate(situation, last.gate);
    case "scored":
      return afterScore(visit, last.check);
    case "landing-tried":
      return afterLanding(situation, last.landing);
    default:
      throw new Error(`A ${visit.kind} visit cannot follow "${last?.type}"`);
  }
}

function decideWithoutAgent(step: Exclude<Step, AgentStep>, visit: Visit): Ruling[] {
  const { last } = visit;
  if (last?.type === "approved") return end(visit, { kind: "passed" });
  if (last?.type === "rejected") {
    const reason = `A person rejected it at "${step.name}": ${oneLine(last.why, 300)}`;
    // A person's second "no" is a new decision, never the same failure twice.
    return failed(visit, reason, `visit ${visit.number}`, [{ severity: "blocker", text: last.why }]);
  }
  if (last?.type === "checked") {
    const { check } = last;
    if (isGreen(check)) return end(visit, { kind: "passed" });
    const text = describeCheck(check);
    return failed(visit, text, text, [findingOf({ rule: "tests", text, output: check.output })]);
  }
  return step.kind === "check" ? due({ kind: "check", visit: visit.number, command: step.run }) : [];
}

function begin(situation: Situation): Ruling[] {
  const { journey, step, visit } = situation;
  // Whatever edges led here, nothing lands that has not passed the gate.
  if (step.kind === "land")
    return journey.proved ? land(situation) : due({ kind: "gate", visit: visit.number });
  return waitsForCache(journey, visit) ? [] : survey(situation);
}

function survey({ journey, step, visit }: Situation): Ruling[] {
  const handed = handover(journey, step, visit);
  const source = sourceOf(journey, step, visit)?.id ?? null;
  return [...(handed ? [handed] : []), ...due({ kind: "survey", visit: visit.number, source })];
}

function land({ visit }: Situation): Ruling[] {
  return due({ kind: "land", visit: visit.number });
}

function afterGate(situation: Situation, gate: GateResult): Ruling[] {
  const { step, visit } = situation;
  if (gate.problems.length > 0) {
    const reason = `The gate failed: ${gate.problems.map(({ text }) => text).join(" ")}`;
    return mend(situation, reason, gate.problems.map(findingOf));
  }
  if (gate.work?.files.length === 0) {
    return blocked(visit, 'The agent reported "done" but changed nothing', { unchanged: true });
  }
  if (step.kind === "land") return land(situation);
  if (step.kind === "race" && step.score)
    return due({ kind: "score", visit: visit.number, command: step.score });
  return end(visit, { kind: "passed" });
}

function afterScore(visit: Visit, check: Check): Ruling[] {
  if (isGreen(check) && lastNumber(check.output) !== null) return end(visit, { kind: "passed" });
  const reason = isGreen(check) ? `\`${check.command}\` printed no number` : describeCheck(check);
  return failed(visit, `It has no score: ${reason}`, reason, []);
}

function afterLanding(situation: Situation, landing: Landing): Ruling[] {
  const { visit } = situation;
  switch (landing.kind) {
    case "landed":
      return end(visit, { kind: "passed" });
    case "proposed":
      return land(situation);
    case "overtaken":
      if (visit.landings.length < MAX_OVERTAKES) return land(situation);
      return blocked(visit, `The base moved during each of ${MAX_OVERTAKES} tries to land`);
    case "conflict": {
      const text = `The work conflicts with the base: ${listed(landing.conflicts)}`;
      return mend(situation, text, [{ severity: "blocker", text }]);
    }
    case "red": {
      const text = `On the newest base, ${landing.cause}`;
      return mend(situation, text, [findingOf({ rule: "tests", text, output: landing.output })]);
    }
  }
}

/** A landing calls its agent only now that it needs one. Any other visit has a session to send back. */
function mend(situation: Situation, reason: string, findings: Finding[]): Ruling[] {
  return situation.visit.memory ? repairOrFail(situation, reason, findings) : survey(situation);
}
