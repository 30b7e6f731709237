/** A step's `escalate` gives its visits to a stronger model, once enough of them have failed. */
import type { Route } from "../actions.ts";
import { type AgentStep, type Assignee, assigneeOf, assigneeWith, type Step } from "../line.ts";
import { isAgentStep } from "../steps/kinds.ts";
import { count, oneLine } from "../text.ts";
import { type Journey, sessionNamed, type Visit } from "./state.ts";

/** Stopping part-way is progress, unless the budget ran out on a gate that was still red. */
function failedItself({ verdict, gates }: Visit): boolean {
  if (verdict?.kind !== "unfinished") return verdict?.kind === "failed" && verdict.code !== "feedback";
  if (verdict.code === "budget") return Boolean(gates.at(-1)?.problems.length);
  return (
    verdict.signature !== undefined && verdict.code !== "context-full" && verdict.code !== "session-lost"
  );
}

/** A reviewer's crash says nothing of the work, and a comment on a pull request is a new request. */
function refused({ verdict }: Visit): boolean {
  return verdict?.kind === "failed" && verdict.code !== "feedback";
}

/**
 * What failed each of the step's visits by an agent: the visit itself, or a later step that refused its work. A
 * retry forgives none, since the weaker model is no better for it.
 */
function failuresAt({ visits }: Journey, step: Step): Visit[] {
  return visits.flatMap((visit, index) => {
    if (visit.step !== step.name || visit.route.byHand) return [];
    const next = visits.findIndex((later, at) => at > index && later.step === step.name);
    return failedItself(visit)
      ? visit
      : (visits.slice(index + 1, next < 0 ? undefined : next).find(refused) ?? []);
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

/** The sessions in which the step's stronger model has worked. A fallback's is none, nor one that a limit refused. */
export function escalatedSessions(journey: Journey, step: Step | undefined): string[] {
  if (!step || !isAgentStep(step) || !step.escalate) return [];
  const { agent } = assigneeWith(step, step.escalate);
  return journey.visits
    .filter((visit) => visit.step === step.name && visit.route.escalated)
    .flatMap(({ turns }) => turns.filter(({ end, requests }) => end.kind !== "limited" || requests))
    .flatMap(({ session }) =>
      session && sessionNamed(journey, session)?.assignee.agent === agent ? session : [],
    );
}

/** Whether the step has a stronger model that has yet to work on this task. Until it has, a failure is no dead end. */
export function canEscalate(journey: Journey, step: Step | undefined): boolean {
  return Boolean(step && isAgentStep(step) && step.escalate) && escalatedSessions(journey, step).length === 0;
}

/** Who is meant to work a visit, whether or not a fallback has it for now. */
export function assigneeFor(
  step: AgentStep,
  { route, approach }: { route: Route; approach?: string },
): Assignee {
  return route.escalated && step.escalate ? assigneeWith(step, step.escalate) : assigneeOf(step, approach);
}
