/** Keeps a task off the branch that another backlog's task of the same id has work on. */
import type { KnownJourney } from "../journey/summary.ts";
import type { EntryOutline } from "../log/outline.ts";
import type { TaskStatus } from "../status.ts";
import { branchOf, caseless, type Task } from "../task.ts";

/** What was recorded of other backlogs' tasks, oldest first. */
export interface OtherTasks {
  entries: readonly EntryOutline[];
  journeys: readonly KnownJourney[];
  /** The tasks' branches that exist, here or on a remote. */
  branches: readonly string[];
}

/** Gives each task the `alias` that its work already goes by, or a new one if its usual branch is another's. */
export function withAliases(
  statuses: readonly TaskStatus[],
  ownEntries: readonly EntryOutline[],
  others: OtherTasks,
): TaskStatus[] {
  const key = (task: Parameters<typeof branchOf>[0]): string => caseless(branchOf(task));
  const inUse = new Set(
    others.journeys.flatMap(({ task, phase }) => (phase === "landed" ? [] : [key(task)])),
  );
  const existing = new Set(others.branches.map(caseless));
  // A merged proposal may have left its branch behind, and a parked task's may be in another clone only.
  const taken = new Set([
    ...others.journeys.map(({ task }) => key(task)).filter((branch) => existing.has(branch)),
    ...[...newestBy(others.entries, (task) => `${task?.backlog?.id} ${task?.id}`).values()].flatMap(
      ({ task, branch }) => (task && (branch !== null || existing.has(key(task))) ? [key(task)] : []),
    ),
  ]);
  const newest = newestBy(ownEntries, (task) => task?.id);

  const aliasOf = ({ task, state, journey }: TaskStatus): Task["alias"] => {
    if (journey && state !== "done") return journey.task.alias;
    const entry = newest.get(task.id);
    if (entry?.task && entry.branch && !inUse.has(key(entry.task))) return entry.task.alias;
    const usual = key({ id: task.id });
    return inUse.has(usual) || taken.has(usual) ? `${task.id}-${task.backlog?.id ?? task.source}` : undefined;
  };
  return statuses.map((status) => {
    const alias = aliasOf(status);
    return alias === status.task.alias ? status : { ...status, task: { ...status.task, alias } };
  });
}

function newestBy<Key>(
  entries: readonly EntryOutline[],
  keyOf: (task: EntryOutline["task"]) => Key,
): Map<Key, EntryOutline> {
  const endings = entries.filter(({ kind }) => kind === "landed" || kind === "parked");
  return new Map(endings.map((entry) => [keyOf(entry.task), entry]));
}
