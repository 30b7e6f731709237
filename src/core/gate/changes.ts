/** The facts that the gate judges. `repo/` gathers them. */

export interface Change {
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
  /** A submodule with edits that no commit of its own has, or at a commit that no other copy of it has. */
  submodule?: "dirty" | "unshared";
  /** For a link that leads out of the repository, where to. */
  leadsTo?: string;
  /** A git repository of its own that is no submodule. A commit would hold none of its files. */
  nestedRepository?: boolean;
}

export const MAX_FILE_BYTES = 5_000_000;
export const MAX_NEW_FILES = 2000;

/** A file that was large already is not stray. */
export function isHuge({ bytes, bytesBefore }: Pick<Change, "bytes" | "bytesBefore">): boolean {
  return bytes > MAX_FILE_BYTES && bytes > 2 * bytesBefore;
}
