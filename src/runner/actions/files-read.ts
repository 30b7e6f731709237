/** The files that a brief lists as read. */
import type { Visit } from "../../core/journey/state.ts";
import type { Work } from "../../core/task.ts";
import type { Workspace } from "../../project/workspace.ts";
import { isWorkFile } from "../../repo/log/drift.ts";

const LISTED = 12;
/** A `command` agent may name thousands. */
const MAX_FILES = 200;

/** The last that these visits read, of the files that `work` has and did not change. The newest is at the end. */
export async function listFilesRead(
  { config, repository }: Pick<Workspace, "config" | "repository">,
  visits: readonly Visit[],
  work: Pick<Work, "commit" | "files">,
): Promise<string[]> {
  const read = filesReadIn(visits, work.files).filter((path) => isWorkFile(config, path));
  const blobs = await repository.readBlobIds(work.commit, read);
  return read.filter((path) => Object.hasOwn(blobs, path)).slice(-LISTED);
}

/** The files that these visits read and that are not among `changed`, with the last that was read at the end. */
export function filesReadIn(visits: readonly Visit[], changed: readonly string[]): string[] {
  // An older journal, and a `command` agent, have only `filesRead`.
  const read = visits.flatMap(({ turns }) =>
    turns.flatMap(({ trace, filesRead }) => trace.read ?? filesRead ?? []),
  );
  const newestFirst = new Set(read.toReversed());
  for (const path of changed) newestFirst.delete(path);
  return [...newestFirst].slice(0, MAX_FILES).toReversed();
}
