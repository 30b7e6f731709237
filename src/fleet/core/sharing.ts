/** Decides which events a clone writes to the fleet's branch, and which it copies from there into its journal. */
import type { Event } from "../../core/events.ts";

/** The events of one journey. */
interface JourneyEvents {
  journey: string;
  events: Event[];
}

/** Groups the events by task and then by journey, oldest first. */
function journeysByTask(events: readonly Event[]): Map<string, JourneyEvents[]> {
  const journeys = new Map<string, JourneyEvents[]>();
  for (const event of events) {
    const own = journeys.get(event.task) ?? [];
    if (event.type === "task-started")
      journeys.set(event.task, [...own, { journey: event.journey, events: [event] }]);
    else own.at(-1)?.events.push(event);
  }
  return journeys;
}

function hasLanded({ events }: JourneyEvents): boolean {
  return events.some((event) => event.type === "landing-tried" && event.landing.kind === "landed");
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
  const before = journeysByTask(shared);
  return [...journeysByTask(own)].flatMap(([task, journeys]) => {
    const recorded = journeys.at(-1);
    const wanted = (before.has(task) || also.has(task)) && !done.has(task);
    if (!recorded || !wanted || hasLanded(recorded)) return [];
    const known = before.get(task)?.find(({ journey }) => journey === recorded.journey)?.events ?? [];
    return [...known, ...recorded.events.slice(known.length)];
  });
}

/**
 * The shared events that a journal lacks. If the two copies of a journey have diverged, the shared one is added
 * whole and so becomes the newest, since the task's branch on the remote belongs to it.
 */
export function missingEvents(own: readonly Event[], shared: readonly Event[]): Event[] {
  const known = journeysByTask(own);
  return [...journeysByTask(shared)].flatMap(([task, [theirs]]) => {
    const journeys = known.get(task) ?? [];
    const ours = journeys.findLast(({ journey }) => journey === theirs?.journey);
    if (!theirs || !ours) return theirs?.events ?? [];
    if (ours !== journeys.at(-1)) return [];
    const agree = theirs.events
      .slice(0, ours.events.length)
      .every(({ type, at }, index) => type === ours.events[index]?.type && at === ours.events[index].at);
    return agree ? theirs.events.slice(ours.events.length) : theirs.events;
  });
}
