/**
 * Derives ticks for a backlog that has none, such as an issue tracker: a task is done if its entry landed.
 */
import type { KnownJourney } from "../journey/summary.ts";
import type { EntryOutline } from "../log/outline.ts";
import type { ListedTask, StatusSources } from "../status.ts";
import { standingLandings } from "./landings.ts";

/**
 * Marks tasks as done from the work log, matching by id alone, since a title may be edited. Such a backlog
 * stops listing a task once it is closed, so the tasks that this clone has landed or offered are added back.
 */
export function tickedByEntries(
  fromSource: readonly ListedTask[],
  entries: readonly EntryOutline[],
  journeys: readonly KnownJourney[],
): Pick<StatusSources, "listed" | "onBase"> {
  const landed = new Map(
    entries.filter(({ kind }) => kind === "landed").map((entry) => [entry.task?.id, entry]),
  );
  const standing = standingLandings(entries, journeys);
  const newest = new Map(journeys.map((journey) => [journey.task.id, journey]));
  const ids = new Set(fromSource.map(({ id }) => id));
  const isLandedOrProposed = (journey: KnownJourney): boolean =>
    landed.get(journey.task.id)?.journey === journey.id ||
    (journey.phase === "moving" && journey.visits.some(({ offer }) => offer));
  const forgotten = [...newest.values()]
    .filter((journey) => journey.task.source === "backlog" && isLandedOrProposed(journey))
    .flatMap(({ task }) => (ids.has(task.id) ? [] : [{ ...task, done: false }]));
  // A task that has landed but is not yet closed keeps the text that it was built from, so that an edit to
  // the issue does not get it built again.
  const asBuilt = (task: ListedTask): ListedTask => {
    const journey = newest.get(task.id);
    const closing = journey?.phase === "moving" && landed.get(task.id)?.journey === journey.id;
    if (journey && task.unvetted) return { ...journey.task, done: task.done, unvetted: task.unvetted };
    return closing ? { ...journey.task, done: task.done } : task;
  };
  const listed = [...forgotten, ...fromSource.map(asBuilt)];
  return { listed, onBase: listed.map((task) => ({ ...task, done: standing.has(task.id) })) };
}
