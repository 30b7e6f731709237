/** How the clones of a fleet come to agree on its begun tasks: what one shares, and what another takes of that. */
import type { Event } from "../../core/events.ts";

/** The events of one journey. */
interface JourneyEvents {
  journey: string;
  events: Event[];
}

/** Each task's, oldest first. */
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
 * The newest journey of each task that was shared before or is among `also`, until the task is done.
 * What was shared stays as it was, since whoever shared it may have known of a secret that this clone does not.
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
 * What to add to a journal so that it has all that is shared. Where the two have parted ways, the shared
 * journey is added whole and so becomes the newest: it is the one that the remote's branch belongs to.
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
