/** A step's `escalate` gives its visits to a stronger model, once enough of them have failed. */
import type { Route } from "../actions.ts";
import { type AgentStep, type Assignee, assigneeOf, assigneeWith, type Step } from "../line.ts";
import { isAgentStep } from "../steps/kinds.ts";
import { count, oneLine } from "../text.ts";
import { stoppedShort } from "./race.ts";
import type { Journey, Visit } from "./state.ts";

/** Stopping part-way is progress, and a comment on a pull request is a new request. */
function isFailure(visit: Visit): boolean {
  const { verdict } = visit;
  if (verdict?.kind === "failed") return verdict.code !== "feedback";
  return verdict?.kind === "unfinished" && !stoppedShort(visit);
}

/**
 * What failed each of the step's visits by an agent: the visit itself, or a later step that refused its work. A
 * retry forgives none, since the weaker model is no better for it.
 */
function failuresAt({ visits }: Journey, step: Step): Visit[] {
  return visits.flatMap((visit, index) => {
    if (visit.step !== step.name || visit.route.byHand) return [];
    const next = visits.findIndex((later, at) => at > index && later.step === step.name);
    const last = (next < 0 ? visits : visits.slice(0, next)).at(-1);
    return last && isFailure(last) ? last : [];
  });
}

/** Why the step's next visit goes to the stronger model, if it does. */
export function whyEscalated(journey: Journey, step: Step): string | undefined {
  if (!isAgentStep(step) || !step.escalate) return undefined;
  const failures = failuresAt(journey, step);
  const last = failures.at(-1)?.verdict;
  if (failures.length < step.escalate.after || !last || last.kind === "passed") return undefined;
  const { agent, model, effort } = assigneeWith(step, step.escalate);
  const who = [
    agent !== step.agent && agent,
    model,
    effort !== step.effort && effort && `at ${effort} effort`,
  ];
  return `escalated to ${who.filter(Boolean).join(" ") || agent} after ${count(failures.length, "failed visit")}. ${oneLine(last.reason, 160)}`;
}

/** Whether the step has a stronger model that has yet to work on this task. Until it has, a failure is no dead end. */
export function canEscalate({ visits }: Journey, step: Step | undefined): boolean {
  if (!step || !isAgentStep(step) || !step.escalate) return false;
  return !visits.some((visit) => visit.step === step.name && visit.route.escalated);
}

/** Who is meant to work a visit, whether or not a fallback has it for now. */
export function assigneeFor(
  step: AgentStep,
  { route, approach }: { route: Route; approach?: string },
): Assignee {
  return route.escalated && step.escalate ? assigneeWith(step, step.escalate) : assigneeOf(step, approach);
}
