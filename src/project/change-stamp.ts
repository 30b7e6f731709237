/**
 * One hash of everything that `status` and the page are computed from. While it stays the same, an earlier
 * answer is still right. It must stay cheap: it parses neither the configuration nor the journal.
 */
import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { join } from "node:path";
import { isManagedByBeads, lastTouchedFile } from "../backlog/beads-folder.ts";
import { stateFileOf } from "../backlog/state-file.ts";
import { LOG_FOLDER } from "../core/log/entry.ts";
import { findGitFolder, readHeadFile } from "../repo/git/git-folder.ts";
import type { Repository } from "../repo/repository.ts";
import { InputError } from "../system/input-error.ts";
import { packageFile } from "../system/package-file.ts";
import { isFolder, listFolder } from "../system/paths.ts";
import { readBytes } from "../system/text-file.ts";
import { dismissedFolder } from "./journal/dismissed.ts";
import { readFleetNote } from "./journal/fleet-note.ts";
import { readInbox } from "./journal/inbox.ts";
import { lastRunFile } from "./journal/last-run.ts";
import { readLockHolder } from "./journal/lock.ts";
import { redBaseFile } from "./journal/red-base.ts";
import { trustFolder } from "./trust.ts";

/** Where a project's tasks come from. Only the configuration can tell, so the caller passes it in. */
export interface BacklogLocation {
  /** The backlog's path from the root. Null for a tracker, and for a project with no backlog. */
  file: string | null;
  isTracker?: boolean;
}

/** A tracker has no file to watch, so it is assumed to change this often. */
const TRACKER_MS = 60_000;

/** Take the stamp before reading what it covers. A change in between then makes the result stale, not wrong. */
export async function readChangeStamp(repository: Repository, backlog: BacklogLocation): Promise<string> {
  const { root, records, git } = repository;
  const [gitFolder, experiments] = [findGitFolder(root), join(records, "experiments")];
  const branches = await git.run([
    "for-each-ref",
    "--format=%(objectname) %(refname)",
    "refs/heads",
    "refs/remotes",
  ]);
  const watchedPaths = [
    // Another build of Lineage may compute another answer.
    packageFile("dist/cli/main.js"),
    join(records, "journal.jsonl"),
    redBaseFile(records),
    lastRunFile(records),
    dismissedFolder(records),
    ...listFolder(experiments).map((id) => join(experiments, id)),
    join(root, LOG_FOLDER),
    join(root, ".env"),
    join(gitFolder, "HEAD"),
    join(gitFolder, "logs/HEAD"),
  ];
  return hashOf(
    JSON.stringify([
      [root, readHeadFile(gitFolder), branches],
      [readInbox(records), readLockHolder(records), readFleetNote(records)],
      watchedPaths.map(readMetadata),
      readBacklogStamp(repository, backlog),
    ]),
  );
}

/** The part of the change stamp that covers the list of tasks: the configuration and the backlog. */
export function readBacklogStamp(
  { root, records }: Repository,
  { file, isTracker }: BacklogLocation,
): string {
  return [
    hashFile(join(root, "lineage.yaml")),
    file !== null && stampBacklog(join(root, file)),
    file !== null && isManagedByBeads(join(root, file)) && readMetadata(lastTouchedFile(join(root, file))),
    isTracker === true && [Math.floor(Date.now() / TRACKER_MS), readMetadata(trustFolder(records))],
  ].join();
}

function stampBacklog(path: string): string {
  if (isFolder(path))
    return hashOf(
      listFolder(path)
        .map((name) => name + readMetadata(join(path, name)))
        .join(),
    );
  const state = stateFileOf(path);
  return hashFile(path) + (state ? hashFile(state) : "");
}

/** Changes when a file is written or replaced, and when a folder gains or loses a file. */
function readMetadata(path: string): string {
  const stat = statSync(path, { bigint: true, throwIfNoEntry: false });
  return stat ? `${stat.ino} ${stat.size} ${stat.ctimeNs}` : "missing";
}

/** For a file that people edit. Two edits can fall within one tick of the file system's clock. */
function hashFile(path: string): string {
  try {
    const bytes = readBytes(path, path);
    return bytes ? hashOf(bytes) : "missing";
  } catch (error) {
    if (error instanceof InputError) return "unreadable";
    throw error;
  }
}

function hashOf(content: string | Buffer): string {
  return createHash("sha256").update(content).digest("hex");
}
