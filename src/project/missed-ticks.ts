/**
 * Tells a tick that was never made from one that a person took out to have the task done again. Either leaves a
 * landed task open in its backlog. A tick was taken out only if it was once there: in a commit on the base or, for
 * a task that the base lacks, in this clone's copy at the end of a run.
 */
import { type LandedTask, landedTasksOf } from "../core/schedule/landings.ts";
import type { ListedTask } from "../core/status.ts";
import { type BacklogContext, type BacklogRecords, findTaskCommits } from "./backlog-records.ts";
import { addSeenTicks, findNeverTicked, readSeenTicks } from "./tick-history.ts";

/** Notes which landed tasks are ticked in the user's copy, so that unticking one there has it done again. */
export function recordSeenTicks({ repository, config }: BacklogContext, records: BacklogRecords): void {
  const backlog = records.listed[0]?.backlog;
  const landed = landedTasksOf(records.listed, records.entries, records.journeys);
  if (!backlog || config.backlog === null || landed.length === 0) return;
  const entries = landed.flatMap(({ task, entry }) => (task.done ? entry.path : []));
  addSeenTicks(repository, config.backlog, backlog.id, entries);
}

/**
 * The landed tasks that are open in the user's copy and not ticked on the base, though nobody asked for that. A task
 * with no mark is among them once it has landed.
 */
export async function findMissedTicks(
  { repository, config }: BacklogContext,
  records: BacklogRecords,
): Promise<ListedTask[]> {
  const unticked = landedTasksOf(records.listed, records.entries, records.journeys).filter(
    ({ task }) => !task.done,
  );
  const backlog = unticked[0]?.task.backlog;
  if (!backlog || config.backlog === null) return [];

  const seen = readSeenTicks(repository, config.backlog, backlog.id);
  const onBase = new Map(records.onBase.map((task) => [task.id, task]));
  const isOnBase = ({ task }: LandedTask): boolean => onBase.get(task.id)?.title === task.title;
  const openOnBase = unticked.filter((each) => isOnBase(each) && !onBase.get(each.task.id)?.done);
  const commits = openOnBase.some(({ task }) => !task.markless)
    ? await findTaskCommits(repository, records)
    : new Map();
  return [
    ...unticked.filter((each) => !isOnBase(each) && (each.task.markless || !seen.has(each.entry.path))),
    ...(await findNeverTicked(repository, { path: config.backlog, tip: records.tip, commits }, openOnBase)),
  ].map(({ task }) => task);
}
