/** Decides which tasks a run works and in what order, and what the run's outcome is. */
import { isWhole, type KnownJourney } from "../journey/summary.ts";
import type { TaskStatus } from "../status.ts";
import type { Task } from "../task.ts";

/** The tasks that a run was asked to work. */
export interface RunScope {
  /** Null for every task. A task that is named here is worked even if it is on hold. */
  only: ReadonlySet<string> | null;
  owner?: string;
  maxTasks: number;
  /**
   * Tasks whose proposal waits to be merged. A run only keeps them up to date, so they do not count towards
   * `maxTasks`. The name is also a field of a fleet's payload.
   */
  offered?: ReadonlySet<string>;
}

export const EVERY_TASK: RunScope = { only: null, maxTasks: Number.POSITIVE_INFINITY };

export function isOwnedBy({ owners = [] }: Task, name: string): boolean {
  const plain = (each: string): string => each.trim().replace(/^@/, "").toLowerCase();
  return owners.some((owner) => plain(owner) === plain(name));
}

export function inScope(statuses: readonly TaskStatus[], { only, owner }: RunScope): TaskStatus[] {
  return statuses.filter(
    ({ task }) =>
      (only ? only.has(task.id) : task.onHold === undefined) &&
      (owner === undefined || task.source === "repair" || isOwnedBy(task, owner)),
  );
}

/**
 * The unfinished tasks that hold up later stages. Other owners' tasks do, but not those that are on hold or
 * that `only` leaves out.
 */
export function stageBlockers(statuses: readonly TaskStatus[], scope: RunScope): TaskStatus[] {
  return unfinished(inScope(statuses, { ...scope, owner: undefined }));
}

/** Repairs first, then tasks that have begun, then by priority. Ties keep the backlog's order. */
function byUrgency(a: TaskStatus, b: TaskStatus): number {
  const rank = ({ task, journey }: TaskStatus): number =>
    task.source === "repair" ? 0 : journey?.visits.length ? 1 : 2;
  const priority = ({ task }: TaskStatus): number => task.priority ?? Number.MAX_SAFE_INTEGER;
  return rank(a) - rank(b) || priority(a) - priority(b);
}

/** Whether a run can work the task: it is open, or was held by a problem that may have been cleared since. */
export function canProceed({
  task,
  state,
  journey,
}: Pick<TaskStatus, "task" | "state" | "journey">): boolean {
  return state === "open" || (state === "waiting" && Boolean(journey?.held) && !task.unvetted);
}

/** Whether the task's dependencies are done, and it is in the current `stage` or has none. */
function isUnblocked(task: Task, undone: ReadonlySet<string>, stage: number | undefined): boolean {
  return (task.stage ?? stage) === stage && !task.dependsOn?.some((id) => undone.has(id));
}

function unfinished(statuses: readonly TaskStatus[]): TaskStatus[] {
  return statuses.filter(({ state }) => state !== "done");
}

/**
 * The tasks that can start now, in parallel, in the order to take them. `taken` are those that this run has
 * already started. One of those is returned again only if it is open once more, after a person's decision, or if
 * a watching run has `woken` it.
 */
export function readyTasks(
  statuses: readonly TaskStatus[],
  scope: RunScope,
  taken: ReadonlySet<string>,
  woken?: ReadonlySet<string>,
): TaskStatus[] {
  const undone = new Set(unfinished(statuses).map(({ task }) => task.id));
  const scoped = unfinished(inScope(statuses, scope));
  const stage = stageBlockers(statuses, scope).reduce(
    (low, { task }) => Math.min(low, task.stage ?? low),
    Number.POSITIVE_INFINITY,
  );
  let room = scope.maxTasks - [...taken].filter((id) => !scope.offered?.has(id)).length;
  return scoped
    .filter((status) =>
      taken.has(status.task.id) && !woken?.has(status.task.id)
        ? status.state === "open" && status.journey !== undefined
        : canProceed(status),
    )
    .filter(({ task }) => isUnblocked(task, undone, stage))
    .sort(byUrgency)
    .filter(({ task }) => taken.has(task.id) || scope.offered?.has(task.id) || room-- > 0);
}

/** The order in which a run with one job would take its tasks, if each of them landed. */
export function plannedOrder(statuses: readonly TaskStatus[], scope: RunScope): TaskStatus[] {
  const undone = new Set(unfinished(statuses).map(({ task }) => task.id));
  const left = unfinished(inScope(statuses, scope)).sort(byUrgency);
  const stages = stageBlockers(statuses, scope)
    .flatMap(({ task }) => task.stage ?? [])
    .sort((a, b) => b - a);
  const order: TaskStatus[] = [];
  while (order.length < scope.maxTasks) {
    const index = left.findIndex(
      (status) =>
        canProceed(status) &&
        !scope.offered?.has(status.task.id) &&
        isUnblocked(status.task, undone, stages.at(-1)),
    );
    const [next] = index < 0 ? [] : left.splice(index, 1);
    if (!next) break;
    order.push(next);
    undone.delete(next.task.id);
    if (next.task.stage !== undefined) stages.pop();
  }
  return order;
}

export type RunEnd = "done" | "parked" | "paused" | "red-base" | "interrupted";

/** What stopped a run, other than the outcomes of its tasks. */
interface RunStops {
  interrupted: boolean;
  redBase: boolean;
  obstructed: boolean;
}

/** The run's outcome. A parked task outranks a waiting one. */
export function runEndOf(statuses: readonly TaskStatus[], scope: RunScope, stops: RunStops): RunEnd {
  const states = inScope(statuses, scope).map(({ state }) => state);
  if (stops.interrupted) return "interrupted";
  if (stops.redBase) return "red-base";
  if (states.includes("parked")) return "parked";
  return stops.obstructed || states.includes("waiting") ? "paused" : "done";
}

/** The first hold that would meet the next run too: not a wait for a merge or an approval, and not the run's own limits. */
export function obstacleIn(
  statuses: readonly TaskStatus[],
  journeyOf: (task: string) => KnownJourney | undefined,
): string | undefined {
  // The journal is asked, since a merged task that could not be closed has the status done.
  return statuses
    .map(({ task }) => journeyOf(task.id))
    .flatMap((journey) => (isWhole(journey) && journey.held) || [])
    .find(({ code, pausesRun }) => code === "host" || (pausesRun && code !== "limit"))?.reason;
}
