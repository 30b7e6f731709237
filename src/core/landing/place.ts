import { dueActions, type Journey } from "../journey/state.ts";
import { lands } from "../steps/kinds.ts";

/**
 * Whether a task may keep its place in the landing queue: it is landing, or the change that it made for that is being
 * judged. Others may be waiting behind it, so it gives the place up when it sleeps, is held or is built again.
 */
export function keepsPlace(journey: Journey): boolean {
  const visit = journey.visits.at(-1);
  const due = dueActions(journey);
  return (
    visit !== undefined &&
    (lands(visit.kind) || visit.route.returnTo !== undefined) &&
    due.length > 0 &&
    !due.some(({ kind }) => kind === "sleep" || kind === "park")
  );
}
