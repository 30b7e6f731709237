/** A changed file as the gate sees it, and the limits on size. `repo/gate/changes.ts` reads it from git. */

export interface FileChange {
  path: string;
  status: "added" | "modified" | "deleted" | "renamed";
  /** The old path of a rename. */
  from?: string;
  bytes: number;
  /** The file's size on the base. */
  bytesBefore: number;
  added: { line: number; text: string }[];
  removed: string[];
  /** What kind of secret its added lines hold, if any. */
  secret?: string;
  /** `dirty`: the submodule has uncommitted edits. `unshared`: its commit exists only in this copy. */
  submodule?: "dirty" | "unshared";
  /** The target, if the file is a symlink that leads out of the repository. */
  leadsTo?: string;
  /** The path is a git repository but not a submodule, so a commit would hold none of its files. */
  nestedRepository?: boolean;
}

export const MAX_FILE_BYTES = 5_000_000;
export const MAX_NEW_FILES = 2000;

/** Over the limit, and more than doubled. So an ordinary edit to a file that was already large is allowed. */
export function isHuge({ bytes, bytesBefore }: Pick<FileChange, "bytes" | "bytesBefore">): boolean {
  return bytes > MAX_FILE_BYTES && bytes > 2 * bytesBefore;
}
