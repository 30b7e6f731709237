/** What is stored about a worktree, and which of its untracked files that marks as set-up's. It runs no git. */

import { join } from "node:path";
import { isAmong } from "../../system/paths.ts";
import { readStored, writeStored } from "../../system/stored.ts";
import { findGitFolder } from "../git/git-folder.ts";
import type { Seal } from "./seal.ts";
import { findEditedSetupFiles, patternOf, type SetupFiles } from "./setup-files.ts";

/** Stored in `<worktree>.json`, so that it survives a killed run. */
interface WorktreeState extends SetupFiles {
  /** True while it is being created, when git's administrative folder for it may be half-written. */
  unborn?: boolean;
  /** Set while the worktree may hold an agent's uncommitted edits. */
  editing: { branch: string; base: string } | null;
  /** When a run last released it, in epoch milliseconds. A newer edit is a person's. Null while in use. */
  releasedAt?: number | null;
  /** The git folder that created it. If that folder is gone, the project was moved and not copied. */
  owner?: string;
  /** Whether it was last set up in a sandbox. */
  sandboxed?: boolean;
  /** The untracked paths that the tests leave on the base, such as a cache. An agent's test run leaves them too. */
  testOutput?: string[];
  /** Only a clean checkout has one. */
  seal?: Seal;
}

export const NOT_SET_UP = { made: [], digests: {}, seal: undefined };

export class WorktreeRecord {
  readonly path: string;
  protected state: WorktreeState;

  constructor(path: string) {
    this.path = path;
    this.state = {
      made: [],
      digests: {},
      editing: null,
      ...readStored<WorktreeState>("worktree", `${path}.json`),
    };
  }

  /** The git folder that created it. Release 0.1 did not store this, but its `.git` file leads there. */
  get owner(): string {
    return this.state.owner ?? join(findGitFolder(this.path), "../..");
  }

  get releasedAt(): number | null {
    return this.state.releasedAt === undefined ? 0 : this.state.releasedAt;
  }

  get isHalfCreated(): boolean {
    return this.state.unborn === true;
  }

  get editing(): WorktreeState["editing"] {
    return this.state.editing;
  }

  set editing(editing: WorktreeState["editing"]) {
    if (editing !== this.state.editing) this.store({ editing });
  }

  get seal(): Seal | undefined {
    return this.state.seal;
  }

  set seal(seal: Seal | undefined) {
    if (seal !== this.state.seal) this.store({ seal });
  }

  protected store(change: Partial<WorktreeState>): void {
    const state = { ...this.state, ...change };
    writeStored("worktree", `${this.path}.json`, state);
    this.state = state;
  }

  /** The tests' usual output counts as set-up's, so that it stays warm and out of commits. */
  get #made(): string[] {
    return [...this.state.made, ...(this.state.testOutput ?? [])];
  }

  /** Whether set-up made this untracked path, or a folder that contains it. */
  isSetupFile(path: string): boolean {
    return isAmong(this.#made, path);
  }

  /** The files that set-up made, and that have since been edited or removed. */
  listEditedSetupFiles(): string[] {
    return findEditedSetupFiles(this.path, this.state);
  }

  /** Set-up's files, as gitignore patterns. */
  setupFilePatterns(except: readonly string[] = []): string[] {
    return this.#made.filter((path) => !except.includes(path)).map(patternOf);
  }
}
