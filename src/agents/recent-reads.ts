/** The last files that a turn read, for the brief of whoever carries its work on. */
import { lstatSync } from "node:fs";
import { join } from "node:path";
import { BoundedMap } from "./bounded-map.ts";
import { withinWorktree } from "./paths.ts";

/** More than a brief lists, since it leaves out those that were also changed. */
const KEPT_READS = 40;

export class RecentReads {
  readonly #directory: string | undefined;
  readonly #files = new BoundedMap<string, null>(KEPT_READS);

  /** With no worktree, as when an old log is shown, nothing is noted. */
  constructor(directory: string | undefined) {
    this.#directory = directory;
  }

  /** Notes those of `paths` that are files of the worktree, so the words of a shell command may be given. */
  note(paths: Iterable<string>): void {
    const directory = this.#directory;
    if (directory === undefined) return;
    for (const path of withinWorktree(directory, paths)) {
      if (!isFile(join(directory, path))) continue;
      this.#files.delete(path);
      this.#files.set(path, null);
    }
  }

  /** From the worktree's root, with the last that was read at the end. Undefined when there are none. */
  list(): string[] | undefined {
    return this.#files.size > 0 ? [...this.#files.keys()] : undefined;
  }
}

function isFile(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
  } catch {
    // A word of a command may be too long for a path, or lead through a file.
    return false;
  }
}
