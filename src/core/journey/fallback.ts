/** A step's `fallback` works its visits while the step's own agent is at a usage limit. */
import type { Ruling } from "../events.ts";
import type { AgentStep, Assignee } from "../line.ts";
import { assigneeFor } from "./escalation.ts";
import { type Journey, sessionNamed, type Visit } from "./state.ts";

/** How long an agent is left alone after a refusal that names no reset time. */
const UNKNOWN_LIMIT_SECONDS = 300;

interface UsageLimit {
  detail: string;
  until: string;
}

type Handover = Extract<Ruling, { type: "handed-over" }>;

/** The limit that an agent is at, going by its newest turn in this task. */
function limitOn(journey: Journey, agent: string): UsageLimit | undefined {
  const last = journey.visits
    .flatMap(({ turns }) => turns)
    .findLast(({ session }) => sessionNamed(journey, session)?.assignee.agent === agent);
  if (last?.end.kind !== "limited") return undefined;
  const { detail, until: named } = last.end;
  const until =
    named && named > last.at
      ? named
      : new Date(Date.parse(last.at) + UNKNOWN_LIMIT_SECONDS * 1000).toISOString();
  return until > journey.now ? { detail, until } : undefined;
}

/** Of the step's own assignee and its fallback, the one that does not have the visit. */
function otherAssignee(step: AgentStep, visit: Visit): Assignee | undefined {
  const pair = step.fallback ? [assigneeFor(step, visit), step.fallback] : [];
  return pair.find(({ agent }) => agent !== visit.assignee?.agent);
}

/** The ruling that gives the visit to the step's other agent, when its present one is at a limit and the other is not. */
export function handoverToFallback(journey: Journey, step: AgentStep, visit: Visit): Handover | undefined {
  const [from, assignee] = [visit.assignee?.agent, otherAssignee(step, visit)];
  const limit = from === undefined ? undefined : limitOn(journey, from);
  if (!limit || !assignee || limitOn(journey, assignee.agent)) return undefined;
  const why = `agent "${from}" is at its usage limit (${limit.detail})`;
  return { type: "handed-over", visit: visit.number, assignee, why };
}

/** When both agents are at a limit, the wait ends with whichever lifts first. */
export function earliestReset(until: string, journey: Journey, step: AgentStep, visit: Visit): string {
  const assignee = otherAssignee(step, visit);
  const other = assignee && limitOn(journey, assignee.agent)?.until;
  return other && other < until ? other : until;
}
