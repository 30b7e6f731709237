/**
 * The `.git` in a worktree's folder: the agent's own repository, which borrows the user's objects through
 * git's alternates. Agents, tests and hooks see only this one. Lineage never runs its own git in it, since
 * the agent can make its settings name any program. It reads and writes the clone's files directly.
 */
import {
  constants,
  copyFileSync,
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { listFolder } from "../../system/paths.ts";
import { clearOperation } from "../git/git-folder.ts";
import {
  ensureSafePath,
  ensureVacantPath,
  findRegularFile,
  readRegularFile,
  removeTree,
  writeRegularFile,
} from "./untrusted.ts";

/** What a clone is made from. */
export interface CloneTemplate {
  /** The user's common git folder. */
  gitFolder: string;
  /** The git folder of their checkout. It differs from `gitFolder` when that is a linked worktree. */
  checkoutFolder: string;
  settings: string;
  /** `target` is empty except for a symbolic ref, such as origin/HEAD. */
  refs: { commit: string; name: string; target: string }[];
}

export interface CloneHead {
  /** Null when HEAD is detached. */
  branch: string | null;
  commit: string;
}

/**
 * What is copied from the user's git folder, because git, its hooks or its filters look for it there. The
 * last two hold git-crypt's keys and transcrypt's scripts.
 */
const COPIED = ["hooks", "info/exclude", "info/attributes", "shallow", "git-crypt", "crypt"];
const SETUP_EXCLUDES = /\n# Made by set-up\n.*?\n# End\n/s;
const COMMIT_ID = /^[0-9a-f]{40,64}$/;

function moveModules(from: string, to: string): void {
  if (listFolder(from).includes("modules"))
    renameSync(join(from, "modules"), ensureVacantPath(to, "modules"));
}

export class Clone {
  readonly folder: string;
  readonly #worktree: string;

  constructor(worktree: string) {
    this.#worktree = worktree;
    this.folder = join(worktree, ".git");
  }

  /** False for a worktree from release 0.1 too, whose `.git` is a file. */
  exists(): boolean {
    return lstatSync(this.folder, { throwIfNoEntry: false })?.isDirectory() === true;
  }

  /** The full path of a file in the clone, if it is a regular file and is not reached through a symlink. */
  findFile(name: string): string | undefined {
    return findRegularFile(this.#worktree, `.git/${name}`);
  }

  read(name: string): string | undefined {
    return readRegularFile(this.#worktree, `.git/${name}`);
  }

  /**
   * Rebuilds the clone from the template. With `kept`, a folder that `moveOut` filled, that clone's objects,
   * branches and stash are restored. Submodules' repositories always stay, since their files stay in the
   * worktree.
   */
  recreate(template: CloneTemplate, kept?: string): void {
    if (!this.exists()) mkdirSync(ensureVacantPath(this.#worktree, ".git"));
    for (const name of listFolder(this.folder).filter((each) => each !== "modules"))
      removeTree(join(this.folder, name));
    if (kept) {
      moveModules(this.folder, kept);
      renameSync(kept, this.folder);
    }
    const given = new Set(template.refs.map(({ name }) => name));
    const own = (this.read("packed-refs") ?? "")
      .split("\n")
      .filter((row) => / refs\/(?:stash$|heads\/)/.test(row) && !given.has(row.slice(row.indexOf(" ") + 1)));
    const rows = template.refs.flatMap(({ commit, name, target }) => (target ? [] : `${commit} ${name}`));
    this.#write("packed-refs", [...rows, ...own].map((row) => `${row}\n`).join(""));
    for (const { name, target } of template.refs) if (target) this.#write(name, `ref: ${target}\n`);
    this.#write("config", template.settings);
    this.#write("objects/info/alternates", `${join(template.gitFolder, "objects")}\n`);
    for (const name of COPIED) this.#copy(template.gitFolder, name);
    this.#copy(template.checkoutFolder, "info/sparse-checkout");
    // Folders that must exist even when empty: hook managers write to `hooks`, and a partial clone to
    // `objects/pack`.
    for (const name of ["hooks", "refs/tags", "objects/pack"])
      mkdirSync(ensureSafePath(this.#worktree, `.git/${name}`), { recursive: true });
  }

  /** Whether anything has been committed or stashed in it. */
  hasObjects(): boolean {
    const objects = join(this.folder, "objects");
    return listFolder(objects).some((name) => name !== "info" && listFolder(join(objects, name)).length > 0);
  }

  /** Moves the clone to the folder `kept`. Call `recreate` before the worktree is used again. */
  moveOut(kept: string): void {
    removeTree(kept);
    mkdirSync(dirname(kept), { recursive: true });
    // One rename, so that a kill leaves the clone whole in one place or the other.
    renameSync(this.folder, kept);
    mkdirSync(this.folder);
    moveModules(kept, this.folder);
  }

  /** Makes the clone's git ignore these patterns, in place of those from the last call. */
  ignore(patterns: readonly string[]): void {
    const rest = (this.read("info/exclude") ?? "").replace(SETUP_EXCLUDES, "");
    if (patterns.length > 0 || rest !== (this.read("info/exclude") ?? ""))
      this.#write("info/exclude", `${rest}\n# Made by set-up\n${patterns.join("\n")}\n# End\n`);
  }

  /**
   * Sets the clone's HEAD, copies this index file into it, and clears any operation in progress. The working
   * files are not touched.
   */
  setHeadAndIndex({ branch, commit }: CloneHead, index: string): void {
    if (branch !== null) this.setBranch(branch, commit);
    this.#write("HEAD", branch === null ? `${commit}\n` : `ref: refs/heads/${branch}\n`);
    const copy = ensureVacantPath(this.#worktree, ".git/index");
    copyFileSync(index, copy, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
    // Git trusts a file's cached stat only if the file is older than the index. A copy with a later time
    // could therefore hide an edit, so it gets the original's time.
    const { atime, mtimeMs } = statSync(index);
    utimesSync(copy, atime, new Date(Math.floor(mtimeMs)));
    clearOperation(this.folder);
  }

  setBranch(branch: string, commit: string): void {
    this.#write(`refs/heads/${branch}`, `${commit}\n`);
  }

  readTip(branch: string): string | undefined {
    return this.#readRef(`refs/heads/${branch}`);
  }

  /** Undefined when HEAD leads to no commit. */
  readHead(): CloneHead | undefined {
    const text = this.read("HEAD")?.trim() ?? "";
    const branch = /^ref: refs\/heads\/(?!.*\.\.)(.+)$/.exec(text)?.[1] ?? null;
    const commit = branch === null ? COMMIT_ID.exec(text)?.[0] : this.readTip(branch);
    return commit === undefined ? undefined : { branch, commit };
  }

  /** Removes the lock files of a git command that was killed. Call it only when none is running. */
  removeLocks(): void {
    const branch = this.readHead()?.branch;
    const names = ["index", "HEAD", "ORIG_HEAD", "config", "packed-refs", "refs/stash"];
    for (const name of [...names, ...(branch ? [`refs/heads/${branch}`] : [])]) {
      const lock = this.findFile(`${name}.lock`);
      if (lock) rmSync(lock);
    }
  }

  #readRef(ref: string): string | undefined {
    return COMMIT_ID.exec(this.read(ref)?.trim() ?? "")?.[0] ?? this.#readPackedRef(ref);
  }

  #readPackedRef(ref: string): string | undefined {
    const row = this.read("packed-refs")
      ?.split("\n")
      .find((line) => line.endsWith(` ${ref}`));
    return COMMIT_ID.exec(row?.split(" ")[0] ?? "")?.[0];
  }

  #write(name: string, content: string): void {
    writeRegularFile(this.#worktree, `.git/${name}`, content);
  }

  #copy(from: string, name: string): void {
    if (!existsSync(join(from, name))) return;
    const to = ensureVacantPath(this.#worktree, `.git/${name}`);
    const filter = (path: string): boolean => !path.endsWith(".sample");
    cpSync(realpathSync(join(from, name)), to, { recursive: true, filter });
  }
}
