/** Which refutations came after a task's latest report, and so may have undone its conclusions. */
import type { Journey, Visit } from "../journey/state.ts";
import { type LoggedEntry, reportsWork } from "../log/entry.ts";
import { latestReport, notesOf } from "../log/from-journey.ts";
import type { Note, Standing } from "../log/standing.ts";

/** The latest report is that of `visits`, or else of `others`, the task's entries from outside this journey. */
export function refutedSinceLatest(
  journey: Journey,
  visits: readonly Visit[],
  others: readonly LoggedEntry[],
  { refuted }: Standing,
): Standing["refuted"] {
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
  const claims = new Set(later.flatMap(({ report }) => report.refuted.map(({ claim }) => claim)));
  return refuted.filter(({ claim }) => claims.has(claim));
}
