/**
 * A backlog may now be read in another way than when some of its tasks were begun, as after an upgrade. Those tasks
 * are finished as they were, before any other, so that no work is lost or done twice.
 */
import { isWhole, type KnownJourney } from "../journey/summary.ts";
import type { ListedTask } from "../status.ts";
import type { Task } from "../task.ts";

const isSame = (a: Task, b: Task): boolean => a.id === b.id && a.title === b.title;

/** `listOtherwise` gives the tasks under the other readings. The listed tasks keep their places. */
export function withCarried(
  listed: readonly ListedTask[],
  journeys: readonly KnownJourney[],
  listOtherwise: () => readonly ListedTask[],
): readonly ListedTask[] {
  const begun = journeys
    .filter(isWhole)
    // A step such as "Commit" parks with nothing to do, and so has nothing to lose.
    .filter(({ phase, parking }) => phase !== "landed" && !parking?.unchanged)
    .map(({ task }) => task)
    // A task that names its reading was left on purpose, as when the user turns to another tag.
    .filter(({ source, readAs, carried }) => source === "backlog" && (readAs === undefined || carried))
    .filter((task) => !listed.some((each) => isSame(each, task)));
  const found = (begun.length > 0 ? listOtherwise() : []).filter(
    (other) => !other.done && begun.some((task) => isSame(task, other)),
  );
  if (found.length === 0) return listed;

  const carried = new Map(
    found.map((task) => [
      task.id,
      { ...task, carried: true, stage: undefined, dependsOn: undefined } as const,
    ]),
  );
  const ids = [...carried.keys()];
  const inPlace = listed.map(
    (task) => carried.get(task.id) ?? { ...task, dependsOn: [...(task.dependsOn ?? []), ...ids] },
  );
  return [...new Set([...inPlace, ...carried.values()])];
}
