/** Which refutations and reversals came after a task's latest report, and so may have undone its conclusions. */
import type { Journey, Visit } from "../journey/state.ts";
import { type LoggedEntry, reportsWork } from "../log/entry.ts";
import { latestReport, notesOf } from "../log/from-journey.ts";
import { correctionsIn, type Note, type Standing } from "../log/standing.ts";

/** The latest report is that of `visits`, or else of `others`, the task's entries from outside this journey. */
export function correctionsSinceLatest(
  journey: Journey,
  visits: readonly Visit[],
  others: readonly LoggedEntry[],
  standing: Standing,
): string[] {
  const worked = visits.findLast((visit) => latestReport(journey, [visit]));
  const later: Note[] = worked
    ? [
        ...notesOf(
          journey,
          visits.filter(({ round }) => round > worked.round),
        ),
        ...others.filter(({ at }) => at > (worked.endedAt ?? worked.startedAt)),
      ]
    : others.slice(others.findLastIndex(reportsWork) + 1);
  return correctionsIn(later, standing);
}
