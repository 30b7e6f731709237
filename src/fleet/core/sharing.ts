/** How the clones of a fleet come to agree on its begun tasks: what one shares, and what another takes of that. */
import type { Event } from "../../core/events.ts";

/** The events of one journey. */
interface Trail {
  journey: string;
  events: Event[];
}

/** Each task's, oldest first. */
function trailsOf(events: readonly Event[]): Map<string, Trail[]> {
  const trails = new Map<string, Trail[]>();
  for (const event of events) {
    const own = trails.get(event.task) ?? [];
    if (event.type === "task-started")
      trails.set(event.task, [...own, { journey: event.journey, events: [event] }]);
    else own.at(-1)?.events.push(event);
  }
  return trails;
}

function hasLanded({ events }: Trail): boolean {
  return events.some((event) => event.type === "landing-tried" && event.landing.kind === "landed");
}

/**
 * The newest journey of each task that was shared before or is among `also`, until the task is done.
 * What was shared stays as it was, since whoever shared it may have known of a secret that this clone does not.
 */
export function toShare(
  own: readonly Event[],
  shared: readonly Event[],
  { also, done }: Record<"also" | "done", ReadonlySet<string>>,
): Event[] {
  const before = trailsOf(shared);
  return [...trailsOf(own)].flatMap(([task, trails]) => {
    const trail = trails.at(-1);
    const wanted = (before.has(task) || also.has(task)) && !done.has(task);
    if (!trail || !wanted || hasLanded(trail)) return [];
    const known = before.get(task)?.find(({ journey }) => journey === trail.journey)?.events ?? [];
    return [...known, ...trail.events.slice(known.length)];
  });
}

/**
 * What to add to a journal so that it has all that is shared. Where the two have parted ways, the shared
 * journey is added whole and so becomes the newest: it is the one that the remote's branch belongs to.
 */
export function lackedBy(own: readonly Event[], shared: readonly Event[]): Event[] {
  const known = trailsOf(own);
  return [...trailsOf(shared)].flatMap(([task, [theirs]]) => {
    const trails = known.get(task) ?? [];
    const ours = trails.findLast(({ journey }) => journey === theirs?.journey);
    if (!theirs || !ours) return theirs?.events ?? [];
    if (ours !== trails.at(-1)) return [];
    const agree = theirs.events
      .slice(0, ours.events.length)
      .every(({ type, at }, index) => type === ours.events[index]?.type && at === ours.events[index].at);
    return agree ? theirs.events.slice(ours.events.length) : theirs.events;
  });
}
