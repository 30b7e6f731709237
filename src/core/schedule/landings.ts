/** What the work log's landings say of a backlog's tasks. They outlast a lost tick and a lost journal. */
import type { KnownJourney } from "../journey/summary.ts";
import type { EntryOutline } from "../log/outline.ts";
import type { ListedTask } from "../status.ts";
import { keepsWords } from "./wording.ts";

/**
 * Each task's landed entry by its `key`, unless the task has since been parked, as by a revert, or begun again, as by
 * a `retry`. The records are those of one backlog.
 */
export function standingLandings(
  entries: readonly EntryOutline[],
  journeys: readonly KnownJourney[],
  key: "id" | "title" = "id",
): Map<string, EntryOutline> {
  const landings = new Map<string, EntryOutline>();
  for (const entry of entries) {
    if (entry.task && entry.kind === "landed") landings.set(entry.task[key], entry);
    if (entry.task && entry.kind === "parked") landings.delete(entry.task[key]);
  }
  for (const { id, task, startedAt } of journeys) {
    const entry = landings.get(task[key]);
    if (entry && id !== entry.journey && startedAt > entry.at) landings.delete(task[key]);
  }
  return landings;
}

export interface LandedTask {
  task: ListedTask;
  entry: EntryOutline;
}

/**
 * The listed tasks that have landed as they are worded. An entry that names no backlog does not count, since it may
 * be another plan's task of the same title.
 */
export function landedTasksOf(
  listed: readonly ListedTask[],
  entries: readonly EntryOutline[],
  journeys: readonly KnownJourney[],
): LandedTask[] {
  const landings = standingLandings(entries, journeys);
  const titled = standingLandings(listed.some(({ markless }) => markless) ? entries : [], journeys, "title");
  const uses = new Map<string, number>();
  for (const { title } of listed) uses.set(title, (uses.get(title) ?? 0) + 1);
  const landingOf = ({ id, title, markless }: ListedTask): EntryOutline | undefined => {
    const own = landings.get(id);
    if (!markless) return own?.task?.title === title ? own : undefined;
    // With no mark to show that it is done, a person may add a word to its title, or give it another number.
    if (own?.task && keepsWords(own.task.title, title)) return own;
    return uses.get(title) === 1 ? titled.get(title) : undefined;
  };
  return listed.flatMap((task) => {
    const entry = landingOf(task);
    return entry?.task?.backlog ? [{ task, entry }] : [];
  });
}

/**
 * Each task's commit, from the commits that have its id in their trailer, oldest first. Other backlogs' tasks have
 * the same ids, so as many commits are passed over as those have landed since.
 */
export function ownCommitsOf(
  commits: ReadonlyMap<string, readonly string[]>,
  own: readonly EntryOutline[],
  others: readonly EntryOutline[],
): Map<string, string> {
  const isLanded = ({ kind }: EntryOutline): boolean => kind === "landed";
  const landedAt = new Map(own.filter(isLanded).map(({ task, at }) => [task?.id, at]));
  const later = new Map<string | undefined, number>();
  for (const { task, at } of others.filter(isLanded))
    if (at > (landedAt.get(task?.id) ?? "")) later.set(task?.id, (later.get(task?.id) ?? 0) + 1);
  return new Map(
    [...commits].flatMap(([id, all]) => {
      const commit = all.at(-1 - (later.get(id) ?? 0));
      return commit ? [[id, commit]] : [];
    }),
  );
}
