/** The files that a brief lists as read. */
import type { Visit } from "../../core/journey/state.ts";
import { filesReadIn } from "../../core/memory/files-read.ts";
import type { Work } from "../../core/task.ts";
import type { Workspace } from "../../project/workspace.ts";
import { isWorkFile } from "../../repo/log/drift.ts";

const LISTED = 12;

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
