/** Where a task goes, off its line's edges, when a person has answered it, reworded it or handed it back. */
import type { Route } from "../actions.ts";
import type { Ruling } from "../events.ts";
import { findingOf } from "../gate/result.ts";
import { isBuild } from "../steps/kinds.ts";
import type { Cause } from "../verdict.ts";
import { isAuthor, needsSteering } from "./answers.ts";
import { passingPath } from "./judged.ts";
import { actionDue, endPassed, endVisit, harnessReport } from "./rulings.ts";
import type { Journey, Rules, Visit } from "./state.ts";

const REWORDED = "The task was reworded, and the work so far was for its old text";

/** Why a visit with nothing due must end where it is. */
export function whyCutShort(journey: Journey, visit: Visit): Cause | undefined {
  if (journey.handedBack) return { code: "taken", reason: "A person took the task over" };
  if (journey.reworded) return { code: "reworded", reason: REWORDED };
  const canHear = isAuthor(visit.kind) && !visit.route.byHand;
  return !canHear && needsSteering(journey)
    ? { code: "steered", reason: "A person sent an answer, which goes to the task's author first" }
    : undefined;
}

/** The route that comes before any other, between visits. */
export function detourOf({ line }: Rules, { handedBack, reworded, visits }: Journey): Route | undefined {
  if (!handedBack) return reworded ? { to: line[0].name, unfinished: REWORDED } : undefined;
  // It goes on from the build that it had reached, so that no step which has yet to judge it is skipped.
  const builds = passingPath(line)
    .filter(({ kind }) => isBuild(kind))
    .map(({ name }) => name);
  const reached = reworded ? undefined : visits.findLast(({ step }) => builds.includes(step))?.step;
  const to = reached ?? builds[0] ?? line[0].name;
  return handedBack.report ? { to, byHand: true } : { to, memory: "auto" };
}

/** The line's own next move, unless it would start a visit or park while an answer has yet to reach the author. */
export function unlessSteered(journey: Journey, next: Ruling[]): Ruling[] {
  const [move] = next;
  const starts = move?.type === "visit-started" ? move : undefined;
  const parks = move?.type === "action-due" && move.action.kind === "park";
  if (!(starts || parks) || !needsSteering(journey)) return next;
  const hears = starts && isAuthor(starts.kind) && !starts.route.byHand ? starts : undefined;
  // A step's first visit keeps the memory that it was configured with.
  if (hears && !journey.visits.some(({ step }) => step === hears.step)) return next;
  const back = hears?.route ?? { to: journey.visits.findLast(({ kind }) => isAuthor(kind))?.step ?? "" };
  return [{ type: "routed", route: { ...back, memory: back.memory ?? "auto", steered: true } }];
}

/** A person's work goes through the gate like an agent's, but nobody is paid to repair it. */
export function decideByHand(visit: Visit): Ruling[] {
  if (visit.last?.type !== "gated") return actionDue({ kind: "gate", visit: visit.number });
  const { problems, work } = visit.last.gate;
  if (problems.length === 0 && work?.files.length) return endPassed(visit);
  const what = problems.map(({ text }) => text).join(" ") || "It changes nothing.";
  const how = what.includes("decision to the report") ? " `lineage submit --decision` adds one." : "";
  const reason = `The submitted work failed the gate: ${what}${how}`;
  // This report replaces the person's, whose reasons still hold for the next submission.
  const decisions = visit.written?.decisions ?? [];
  const report = { ...harnessReport(visit, reason, false), decisions, findings: problems.map(findingOf) };
  return endVisit(visit, { kind: "blocked", code: "submission", reason }, report);
}
