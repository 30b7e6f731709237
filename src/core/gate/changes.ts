/** A changed file as the gate sees it, and the limits on size. `repo/gate/changes.ts` reads it from git. */
import { isSkipMarker } from "./tests.ts";

export interface FileChange {
  path: string;
  status: "added" | "modified" | "deleted" | "renamed";
  /** The old path of a rename. */
  from?: string;
  bytes: number;
  /** The file's size on the base. */
  bytesBefore: number;
  /** Tells one edit of a text file from another. */
  digest?: string;
  /** The first added line that is a conflict marker. */
  conflictLine?: number;
  /** The first added line that skips tests. */
  skipLine?: number;
  /** How many more such lines were added than removed. */
  skipsGained?: number;
  /** What kind of secret its added lines hold, if any. */
  secret?: string;
  /** `dirty`: the submodule has uncommitted edits. `unshared`: its commit exists only in this copy. */
  submodule?: "dirty" | "unshared";
  /** The target, if the file is a symlink that leads out of the repository. */
  leadsTo?: string;
  /** The path is a git repository but not a submodule, so a commit would hold none of its files. */
  nestedRepository?: boolean;
}

export function noteAddedLine(change: FileChange, line: number, text: string): void {
  if (/^(<{7}|>{7})( |$)/.test(text)) change.conflictLine ??= line;
  if (!isSkipMarker(change.path, text)) return;
  change.skipLine ??= line;
  change.skipsGained = (change.skipsGained ?? 0) + 1;
}

export function noteRemovedLine(change: FileChange, text: string): void {
  if (isSkipMarker(change.path, text)) change.skipsGained = (change.skipsGained ?? 0) - 1;
}

export const MAX_FILE_BYTES = 5_000_000;
export const MAX_NEW_FILES = 2000;

/** Over the limit, and more than doubled. So an ordinary edit to a file that was already large is allowed. */
export function isHuge({ bytes, bytesBefore }: Pick<FileChange, "bytes" | "bytesBefore">): boolean {
  return bytes > MAX_FILE_BYTES && bytes > 2 * bytesBefore;
}
