/** When a run starts no further task, although one could move. */
import { dueActions, type Journey } from "../journey/state.ts";
import { failingStreak } from "./streak.ts";

/** Why the journeys that have ended, oldest first, leave no sense in starting another. */
export function haltAfter(ended: readonly Journey[]): string | undefined {
  const held = ended.at(-1)?.held;
  return held?.pausesRun ? held.reason : failingStreak(ended);
}

/** While a task in hand is, a new one would only meet the same limit. */
export function isWaitingOutLimit(journey: Journey | undefined): boolean {
  return journey !== undefined && dueActions(journey).some(({ kind }) => kind === "sleep");
}
