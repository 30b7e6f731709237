import type { Journey, Visit } from "../../core/journey/state.ts";
import type { LoggedEntry } from "../../core/log/entry.ts";
import { notesOf } from "../../core/log/from-journey.ts";
import type { Note } from "../../core/log/standing.ts";
import type { Repository } from "../../repo/repository.ts";

/** The visits' reports, each with the blobs that its facts rested on. */
export function readNotesWithBlobs(
  repository: Repository,
  journey: Journey,
  visits: readonly Visit[],
  entries: readonly LoggedEntry[],
): Promise<Note[]> {
  return Promise.all(
    notesOf(journey, visits, entries).map(async ({ report, commit }) => {
      const files = report.verified.flatMap((fact) => fact.files);
      return { report, blobs: commit ? await repository.readBlobIds(commit, files) : {} };
    }),
  );
}
