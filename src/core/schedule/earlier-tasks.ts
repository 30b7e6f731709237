/** What a backlog's tasks were called before: in the journal, in the work log, and in the base's copy. */
import type { KnownJourney } from "../journey/summary.ts";
import type { EntryOutline } from "../log/outline.ts";
import { standingLandings } from "./landings.ts";
import { type EarlierTask, matchTasks, type TaskMatch, type WrittenTask } from "./which-task.ts";

/** The records of one backlog, oldest first. */
export interface TaskRecords {
  entries: readonly EntryOutline[];
  proposed: readonly EntryOutline[];
  journeys: readonly KnownJourney[];
}

/**
 * Matches listed tasks to recorded ones, and the rest to the open tasks of the base's copy. An edit that is not
 * committed then leaves a task under the id by which its landing can tick that copy.
 */
export function matchEarlierTasks(
  listed: readonly WrittenTask[],
  onBase: readonly WrittenTask[],
  records: TaskRecords,
): TaskMatch[] {
  const recorded = recordedTasksOf(records);
  const matches = matchTasks(listed, recorded, onBase);
  const matched = new Set(matches.map((match) => match.listed.id));
  const isFree = ({ id }: WrittenTask): boolean => !recorded.has(id) && !matched.has(id);
  const unworked = new Map(onBase.flatMap((task) => (!task.done && isFree(task) ? [[task.id, task]] : [])));
  return [...matches, ...matchTasks(listed.filter(isFree), unworked, onBase)];
}

function recordedTasksOf({ entries, proposed, journeys }: TaskRecords): Map<string, EarlierTask> {
  const landings = standingLandings(entries, journeys);
  const newest = new Map([...entries, ...proposed].map((entry) => [entry.task?.id, entry]));
  const tasks = new Map<string, EarlierTask>();
  for (const { task } of newest.values())
    if (task) tasks.set(task.id, { id: task.id, title: task.title, landed: landings.has(task.id) });
  for (const { task, phase, now } of journeys) {
    const { id, title, description, source } = task;
    const entry = newest.get(id);
    const landed = landings.has(id) || (phase === "landed" && entry?.kind !== "parked");
    if (source !== "backlog") tasks.delete(id);
    else if (!entry || entry.at <= now || entry.task?.title === title)
      tasks.set(id, { id, title, description, landed });
  }
  return tasks;
}

/** The entries under their tasks' corrected titles, since a title is what guards against a reused id. */
export function withCorrectedTitles(
  entries: readonly EntryOutline[],
  matches: readonly TaskMatch[],
): EntryOutline[] {
  const byId = new Map(matches.map((match) => [match.earlier.id, match]));
  return entries.map((entry) => {
    const match = entry.task && byId.get(entry.task.id);
    return match && entry.task?.title === match.earlier.title
      ? { ...entry, task: { ...entry.task, title: match.wording.title } }
      : entry;
  });
}
