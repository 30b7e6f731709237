/** Detects a full disk, which pauses the run: it is no task's fault, and would fail every one. */
import { statfsSync } from "node:fs";
import { NeedsHumanError } from "../../repo/needs-human-error.ts";
import { isDiskFull, messageOf } from "../../system/input-error.ts";
import type { Run } from "../context.ts";

/** Room to save a turn's work, and to write down why the run has paused. */
const MIN_FREE_BYTES = 5_000_000;

function fullDiskError(cause: string): NeedsHumanError {
  return new NeedsHumanError(
    `The disk is full: ${cause}. Work so far is kept. Free some space, as \`lineage clean\` does, and run again.`,
    { pausesRun: true },
  );
}

function isFull(folder: string): boolean {
  try {
    const { blocks, bavail, bsize } = statfsSync(folder);
    // Some network file systems report no size at all.
    return blocks > 0 && bavail * bsize < MIN_FREE_BYTES;
  } catch {
    return false;
  }
}

export function requireDiskSpace({ repository, worktrees }: Run): void {
  const full = [repository.gitFolder, worktrees.folder].find(isFull);
  if (full) throw fullDiskError(`less than ${MIN_FREE_BYTES / 1e6} MB is free for ${full}`);
}

/** The NeedsHumanError to report in place of an error that a full disk caused. Undefined for any other error. */
export function asFullDiskError(error: unknown): NeedsHumanError | undefined {
  return isDiskFull(error) && !(error instanceof NeedsHumanError)
    ? fullDiskError(messageOf(error).replace(/\.$/, ""))
    : undefined;
}
