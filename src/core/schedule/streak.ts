/** Detects several tasks in a row parking for the same reason, which points to a cause outside the tasks. */
import type { Journey } from "../journey/state.ts";
import { oneLine } from "../text.ts";

export const STREAK_LENGTH = 3;

export type EndedJourney = Pick<Journey, "phase" | "parking"> & {
  task: Pick<Journey["task"], "id" | "title">;
};

/** A task that waits for a person neither adds to a streak nor breaks one, unless all that waits is its parking. */
export function countsInStreak({ phase, parking }: EndedJourney): boolean {
  return phase !== "moving" || Boolean(parking);
}

/** The reason to pause the run, if its last tasks all failed the same way. `ended` is oldest first. */
export function failingStreakReason(
  ended: readonly EndedJourney[],
  fix = "Fix the cause, then `lineage retry --all`, and run again.",
): string | undefined {
  const last = ended.filter(countsInStreak).slice(-STREAK_LENGTH);
  const signatures = new Set(last.map(failureSignatureOf));
  if (last.length < STREAK_LENGTH || signatures.size > 1 || signatures.has(undefined)) return undefined;
  const reason = oneLine(last.at(-1)?.parking?.reason ?? "", 300);
  return `${STREAK_LENGTH} tasks in a row failed the same way, so the run is paused: ${reason} ${fix}`;
}

/** Why the task parked, with what always varies blanked out: its title, ids, counts and times. */
function failureSignatureOf({ phase, parking, task }: EndedJourney): string | undefined {
  if (phase === "landed" || !parking) return undefined;
  const words = (text: string): string =>
    ` ${text
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]+/gu, " ")
      .trim()} `;
  const withoutIds = parking.reason.replace(/\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b/gi, "0");
  return [task.title, task.id]
    .reduce((text, name) => text.replaceAll(words(name), " 0 "), words(withoutIds))
    .replace(/\S*\d\S*/g, "0");
}
