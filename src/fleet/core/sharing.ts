/** Decides which events a clone writes to the fleet's branch, and which it copies from there into its journal. */
import type { Event } from "../../core/events.ts";
import { branchOf } from "../../core/task.ts";

/** The events of one journey. */
interface JourneyEvents {
  task: string;
  journey: string;
  events: Event[];
}

/** Groups the events by branch, which tells apart two backlogs' tasks of one id, and then by journey, oldest first. */
function journeysByBranch(events: readonly Event[]): Map<string, JourneyEvents[]> {
  const journeys = new Map<string, JourneyEvents[]>();
  const [byId, current] = [new Map<string, JourneyEvents>(), new Map<string, JourneyEvents>()];
  for (const event of events) {
    if (event.type === "task-started") {
      const begun = { task: event.task, journey: event.journey, events: [] };
      const branch = branchOf({ ...event.definition, id: event.task });
      journeys.set(branch, [...(journeys.get(branch) ?? []), begun]);
      byId.set(event.journey, begun);
    }
    const own = ("journey" in event && byId.get(event.journey ?? "")) || current.get(event.task);
    own?.events.push(event);
    if (own && (event.type === "task-started" || event.type === "task-resumed")) current.set(event.task, own);
  }
  return journeys;
}

function hasLanded({ events }: JourneyEvents): boolean {
  return events.some(
    (event) => event.type === "merged" || (event.type === "landing-tried" && event.landing.kind === "landed"),
  );
}

/**
 * The events of the newest journey of each task that is in `shared` or `also`, unless it has landed or is in
 * `done`. Events that were already shared are kept as they are, since their writer may have masked a secret that
 * this clone does not know.
 */
export function eventsToShare(
  own: readonly Event[],
  shared: readonly Event[],
  { also, done }: Record<"also" | "done", ReadonlySet<string>>,
): Event[] {
  const before = journeysByBranch(shared);
  return [...journeysByBranch(own)].flatMap(([branch, journeys]) => {
    const recorded = journeys.at(-1);
    if (!recorded || hasLanded(recorded) || done.has(recorded.task)) return [];
    if (!before.has(branch) && !also.has(recorded.task)) return [];
    const known = before.get(branch)?.find(({ journey }) => journey === recorded.journey)?.events ?? [];
    return [...known, ...recorded.events.slice(known.length)];
  });
}

/**
 * The shared events that a journal lacks. If the two copies of a journey have diverged, the shared one is added
 * whole and so becomes the newest, since the task's branch on the remote belongs to it.
 */
export function missingEvents(own: readonly Event[], shared: readonly Event[]): Event[] {
  const [known, offered] = [journeysByBranch(own), journeysByBranch(shared)];
  const missingOf = (branch: string, theirs: JourneyEvents | undefined): Event[] => {
    const journeys = known.get(branch) ?? [];
    const ours = journeys.findLast(({ journey }) => journey === theirs?.journey);
    if (!theirs || !ours) return theirs?.events ?? [];
    if (ours !== journeys.at(-1)) return [];
    const agree = theirs.events
      .slice(0, ours.events.length)
      .every(({ type, at }, index) => type === ours.events[index]?.type && at === ours.events[index].at);
    return agree ? theirs.events.slice(ours.events.length) : theirs.events;
  };
  const aliased = new Set(
    [...known, ...offered].flatMap(([branch, [first]]) =>
      first && branch !== branchOf({ id: first.task }) ? [first.task] : [],
    ),
  );
  // Where two backlogs' tasks share an id, each event names its journey, or it could reach the other's.
  return [...offered].flatMap(([branch, [theirs]]) =>
    missingOf(branch, theirs).map((event) =>
      theirs && aliased.has(event.task) ? { ...event, journey: theirs.journey } : event,
    ),
  );
}
