/**
 * A backlog may now be read in another way than when some of its tasks were begun, as after an upgrade. Those tasks
 * are finished as they were, before any other, so that no work is lost or done twice.
 */
import { isWhole, type KnownJourney } from "../journey/summary.ts";
import type { ListedTask } from "../status.ts";
import type { Task } from "../task.ts";

/** The reading in which a task that only writes a failing test is part of the task that makes it pass. */
export const JOINED = "joined";

const isSame = (a: Task, b: Task): boolean => a.id === b.id && a.title === b.title;

/** `listOtherwise` gives the tasks under the other readings. The listed tasks keep their places. */
export function withCarried(
  listed: readonly ListedTask[],
  journeys: readonly KnownJourney[],
  listOtherwise: () => readonly ListedTask[],
  tags: readonly string[],
): readonly ListedTask[] {
  const begun = journeys
    .filter(isWhole)
    // A step such as "Commit" parks with nothing to do, and so has nothing to lose.
    .filter(({ phase, parking }) => phase !== "landed" && !parking?.unchanged)
    // A failing test parks at the gate however often it is tried alone.
    .filter(({ phase }) => phase !== "parked" || listed[0]?.readAs !== JOINED)
    .map(({ task }) => task)
    // A task that names its tag was left on purpose, when the user turned to another.
    .filter(
      ({ source, readAs, carried }) => source === "backlog" && (carried || !tags.includes(readAs ?? "")),
    )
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
