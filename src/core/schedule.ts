/** Which task a run takes next, and what its end amounts to. */
import type { TaskStatus } from "./status.ts";

export interface Scope {
  /** Null for every task. */
  only: ReadonlySet<string> | null;
  maxTasks: number;
}

export function inScope(statuses: readonly TaskStatus[], { only }: Scope): TaskStatus[] {
  return statuses.filter(({ task }) => only?.has(task.id) ?? true);
}

/**
 * The tasks that can move, in the order to take them: begun work first, then the backlog's order.
 * `taken` are those that this run has had in hand. One of them comes up again only on a person's word.
 */
export function queueOf(
  statuses: readonly TaskStatus[],
  scope: Scope,
  taken: ReadonlySet<string>,
): TaskStatus[] {
  const movable = inScope(statuses, scope).filter(({ task, state, journey }) =>
    taken.has(task.id)
      ? state === "open" && journey !== undefined
      : state === "open" || (state === "waiting" && Boolean(journey?.held)),
  );
  const rank = ({ task, journey }: TaskStatus): number =>
    task.source === "repair" ? 0 : journey?.visits.length ? 1 : 2;
  let room = scope.maxTasks - taken.size;
  return movable.toSorted((a, b) => rank(a) - rank(b)).filter(({ task }) => taken.has(task.id) || room-- > 0);
}

export type RunEnd = "done" | "parked" | "paused" | "red-base" | "interrupted";

/** What stopped a run from outside its tasks. */
interface Stops {
  interrupted: boolean;
  redBase: boolean;
  obstructed: boolean;
}

/** A failure outranks a pause. */
export function endOf(statuses: readonly TaskStatus[], scope: Scope, stops: Stops): RunEnd {
  const states = inScope(statuses, scope).map(({ state }) => state);
  if (stops.interrupted) return "interrupted";
  if (stops.redBase) return "red-base";
  if (states.includes("parked")) return "parked";
  return stops.obstructed || states.includes("waiting") ? "paused" : "done";
}
