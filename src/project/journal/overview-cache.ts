/**
 * Caches the last overview with the change stamp that it was computed under. While the stamp is the same,
 * `status` neither validates the configuration nor replays the journal. Deleting the cache loses nothing.
 */
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { TaskStatus } from "../../core/status.ts";
import { findGitFolder, readHeadFile } from "../../repo/git/git-folder.ts";
import type { Repository } from "../../repo/repository.ts";
import { readCache, writeCache } from "../../system/cache-file.ts";
import { mask } from "../../system/secrets/mask.ts";
import { readChangeStamp } from "../change-stamp.ts";
import type { Overview } from "./overview.ts";

interface CachedOverview extends Overview {
  stamp: string;
  /** The backlog's file, which the stamp covers. */
  backlog: string | null;
}

const cacheFile = ({ records }: Repository): string => join(records, "overview.json");

export async function readCachedOverview(
  repository: Repository,
  notice: (text: string) => void,
): Promise<Overview> {
  const cached = readCache<CachedOverview>(cacheFile(repository));
  if (cached && cached.stamp === (await readChangeStamp(repository, { file: cached.backlog }))) return cached;

  const [{ loadConfig }, { createWorkspace }, { readOverview }] = await Promise.all([
    import("../config/config.ts"),
    import("../workspace.ts"),
    import("./overview.ts"),
  ]);
  // The stamp needs the backlog's path, and must be older than the configuration that is used. Hence two loads.
  const { backlog } = loadConfig(repository.root);
  const stamp = await readChangeStamp(repository, { file: backlog });
  let hadNotice = false;
  const workspace = await createWorkspace(repository, loadConfig(repository.root), (text) => {
    hadNotice = true;
    notice(text);
  });
  const overview = await readOverview(workspace);
  const stampCoversAll =
    workspace.config.backlog === backlog &&
    workspace.backlog?.doneBy !== "entry" &&
    readHeadFile(findGitFolder(repository.root)) !== undefined;
  // A cached answer would not repeat a notice.
  if (stampCoversAll && !hadNotice && existsSync(repository.records)) {
    // It is masked now, since the command that prints it will not have learned the project's secrets.
    const statuses = mask(overview.statuses.map(trimmedIfDone));
    writeCache(cacheFile(repository), { ...overview, statuses, stamp, backlog });
  }
  return overview;
}

/** Drops a done task's journey and description, which nothing shows and which would be most of the cache. */
function trimmedIfDone(status: TaskStatus): TaskStatus {
  const { id, title, source } = status.task;
  return status.state === "done"
    ? { ...status, task: { id, title, source, description: "" }, journey: undefined }
    : status;
}
