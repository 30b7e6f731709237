/**
 * The landing queue of a local run or a fleet. Each commit is made on top of those ahead, and all are tested side by
 * side. It is plain JSON, since a fleet keeps it in its workflow's state.
 */

export interface Place {
  name: string;
  /** `away` is a task whose agent is settling a conflict. */
  state: "waiting" | "making" | "testing" | "passed" | "failed" | "away";
  /** The files that the change touches. */
  files: readonly string[];
  /** The files in which it has conflicted. Until it has a commit again, no later change to one of them goes ahead. */
  conflicts: readonly string[];
  /** The number of its try, which no other try has. 0 while it has none. */
  attempt: number;
  /** The place on whose commit its try is made. Null for the base. */
  behind: string | null;
  commit: string | null;
}

export interface LandingQueue {
  /** In the order of joining. */
  places: readonly Place[];
  /** How many tries it has ordered. */
  attempts: number;
}

/** What a place tells the queue. An update about a try that has been called off is ignored. */
export type PlaceUpdate =
  | { type: "joined"; files: readonly string[] }
  | { type: "made"; attempt: number; commit: string }
  | { type: "passed"; attempt: number }
  /** `conflicts` is empty when the failure is not a conflict, and left out when the try broke off with an error. */
  | { type: "failed"; attempt: number; conflicts?: readonly string[] }
  | { type: "landed"; attempt: number }
  /** It has stopped trying. After a conflict, it keeps its place until it joins again or has `left`. */
  | { type: "stepped-out" }
  | { type: "left" };

/** What the queue wants of a place. */
export interface PlaceOrder {
  /** The try to make. 0 says to wait, and a new number calls the last try off. */
  attempt: number;
  /** The commit to make it on. Null for the tip of the base. */
  parent: string | null;
  /** Whether all that the try was made on has landed. A pass may then land, and a failure is its own. */
  isFinal: boolean;
}

export const EMPTY_QUEUE: LandingQueue = { places: [], attempts: 0 };

const NO_TRY = { attempt: 0, behind: null, commit: null };

/** Whether later commits are made on top of this place's. */
const isStacked = ({ state }: Place): boolean => ["making", "testing", "passed"].includes(state);

export function orderFor({ places }: LandingQueue, name: string): PlaceOrder {
  const place = places.find((each) => each.name === name);
  return {
    attempt: place?.attempt ?? 0,
    parent: places.find((each) => each.name === place?.behind)?.commit ?? null,
    isFinal: place?.behind === null && (place.state === "passed" || place.state === "failed"),
  };
}

export function updateQueue(queue: LandingQueue, name: string, update: PlaceUpdate): LandingQueue {
  return withNextTry({ ...queue, places: placesAfter(queue.places, name, update) });
}

function placesAfter(places: readonly Place[], name: string, update: PlaceUpdate): readonly Place[] {
  const place = places.find((each) => each.name === name);
  if (update.type === "joined" && !place)
    return [...places, { name, state: "waiting", files: update.files, conflicts: [], ...NO_TRY }];
  if (!place || ("attempt" in update && update.attempt !== place.attempt)) return places;

  const changed = (fields: Partial<Place>): Place[] =>
    places.map((each) => (each === place ? { ...place, ...fields } : each));
  const others = places.filter((each) => each !== place);
  switch (update.type) {
    case "joined":
      return callOffBehind(changed({ state: "waiting", files: update.files, ...NO_TRY }), name);
    case "made":
      return changed({ state: "testing", commit: update.commit });
    case "passed":
      return changed({ state: "passed" });
    case "failed": {
      // A red change holds nobody up, whatever it conflicted in before.
      const { conflicts: found } = update;
      const conflicts = found?.length === 0 ? [] : [...new Set([...place.conflicts, ...(found ?? [])])];
      return callOffBehind(changed({ state: "failed", conflicts }), name);
    }
    case "landed":
      return others.map((each) => (each.behind === name ? { ...each, behind: null } : each));
    case "stepped-out":
      return callOffBehind(place.conflicts.length > 0 ? changed({ state: "away", ...NO_TRY }) : others, name);
    case "left":
      return callOffBehind(others, name);
  }
}

/** Calls off every try that has this place's commit under it. A failure among them may have been that commit's. */
function callOffBehind(places: readonly Place[], name: string): Place[] {
  const dropped = new Set([name]);
  for (const ahead of dropped) for (const each of places) if (each.behind === ahead) dropped.add(each.name);
  dropped.delete(name);
  return places.map((each) => (dropped.has(each.name) ? { ...each, state: "waiting", ...NO_TRY } : each));
}

/** Commits are made one at a time, since each needs the one before. The place that joined first goes first. */
function withNextTry({ places, attempts }: LandingQueue): LandingQueue {
  const next = places.some(({ state }) => state === "making") ? undefined : firstThatMayTry(places);
  if (!next) return { places, attempts };
  const stacked = places.filter(isStacked);
  const top = stacked.find(({ name }) => !stacked.some(({ behind }) => behind === name));
  const making: Place = { ...next, state: "making", attempt: attempts + 1, behind: top?.name ?? null };
  return { places: places.map((each) => (each === next ? making : each)), attempts: attempts + 1 };
}

function firstThatMayTry(places: readonly Place[]): Place | undefined {
  const reserved = new Set<string>();
  for (const place of places.filter((each) => !isStacked(each))) {
    if (place.state === "waiting" && !place.files.some((file) => reserved.has(file))) return place;
    for (const file of place.conflicts) reserved.add(file);
  }
  return undefined;
}
