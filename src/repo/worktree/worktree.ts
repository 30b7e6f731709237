/** One reusable worktree, outside the repository, and what may stay in it between tasks. */
import { createHash } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
} from "node:fs";
import { join, resolve } from "node:path";
import type { Work } from "../../core/events.ts";
import { readStored, store } from "../../input/stored.ts";
import { readText } from "../../input/text-file.ts";
import type { Launch } from "../../process/supervise.ts";
import { forgetOperation, gitFolderOf, plainHead } from "../git/checkout.ts";
import { Git } from "../git/git.ts";
import { baseTip, type Site } from "../site.ts";

/** Kept beside the worktree, so that it outlives a killed run. */
interface State {
  /** Untracked paths that set-up made. They survive a sweep, and never enter a commit. */
  made: string[];
  /** Of each single file among them. One that has been edited is no longer set-up's. */
  digests: Record<string, string>;
  /** Set while git is making it. Git's record of it may then be half-written. */
  unborn?: boolean;
  /** Set while the worktree may hold an agent's uncommitted edits. */
  editing: { branch: string; base: string } | null;
}

/** With both, the branch is made or moved to the commit. */
export type Target = { branch: string; commit?: undefined } | { branch?: string; commit: string };

const MAX_MADE_FILES = 500;
const MAX_WATCHED_BYTES = 1_000_000;

export class Worktree {
  readonly site: Site;
  readonly slot: number;
  readonly path: string;
  readonly git: Git;
  /** The file that gets the output of the project's commands. */
  commandLog: string | undefined;
  /** What set-up found that Python needs, to import from here. */
  pythonPath: string | undefined;
  #state: State = { made: [], digests: {}, editing: null };

  constructor(site: Site, folder: string, slot: number) {
    this.site = site;
    this.slot = slot;
    this.path = join(folder, String(slot));
    this.git = new Git(this.path, folder);
    this.#state = { ...this.#state, ...readStored<State>("worktree", `${this.path}.json`) };
  }

  get unborn(): boolean {
    return this.#state.unborn === true;
  }

  get editing(): State["editing"] {
    return this.#state.editing;
  }

  set editing(editing: State["editing"]) {
    if (editing !== this.#state.editing) this.#store({ editing });
  }

  #store(change: Partial<State>): void {
    const state = { ...this.#state, ...change };
    store("worktree", `${this.path}.json`, state);
    this.#state = state;
  }

  /** Whether git knows it as a worktree of this repository. */
  exists(): boolean {
    const own = gitFolderOf(this.path);
    return (
      !this.#state.unborn &&
      existsSync(join(own, "HEAD")) &&
      realpathSync(own).startsWith(join(this.site.repository.gitFolder, "worktrees"))
    );
  }

  async create(): Promise<void> {
    if (this.editing && existsSync(this.path)) {
      const kept = `${this.path}.unsaved-${Date.now()}`;
      renameSync(this.path, kept);
      this.site.notice(
        `Git no longer knows the worktree of ${this.editing.branch}. Its files are kept in ${kept}`,
      );
    }
    this.#store({ made: [], digests: {}, editing: null, unborn: true });
    this.discard();
    mkdirSync(this.path, { recursive: true });
    const add = ["-c", "core.sparseCheckout=false", "worktree", "add", "-q", "--force", "--detach"];
    await this.site.repository.git.run([...add, this.path, await baseTip(this.site)]);
    this.#store({ unborn: false });
  }

  /** Removes whatever is left of it, with git's record. Pruning would touch the user's own records too. */
  discard(): void {
    const records = join(this.site.repository.gitFolder, "worktrees");
    for (const name of existsSync(records) ? readdirSync(records) : []) {
      const link = readText(join(records, name, "gitdir"), name)?.trim();
      if (link && resolve(records, name, link) === join(this.path, ".git"))
        rmSync(join(records, name), { recursive: true, force: true });
    }
    rmSync(this.path, { recursive: true, force: true });
  }

  /** The variables for all that runs here: the project's commands, and agents. */
  get variables(): Record<string, string> {
    return { LINEAGE_SLOT: String(this.slot), ...(this.pythonPath && { PYTHONPATH: this.pythonPath }) };
  }

  /** How to run one of the project's commands here. */
  launchOf(command: Launch["command"]): Launch {
    const { config, ledger, signal } = this.site;
    return {
      command,
      directory: this.path,
      env: this.variables,
      wrap: config.wrap,
      seconds: config.timeoutSeconds,
      ledger,
      signal,
      log: this.commandLog,
    };
  }

  /** Throws away uncommitted edits to tracked files. */
  async switchTo({ branch, commit }: Target): Promise<void> {
    forgetOperation(this.path);
    const where =
      commit === undefined
        ? [branch]
        : branch === undefined
          ? ["--detach", commit]
          : ["--no-track", "-B", branch, commit];
    await this.git.run(["checkout", "-q", "--force", "--no-recurse-submodules", ...where, "--"]);
  }

  isMade(path: string): boolean {
    return this.#state.made.some((made) => (made.endsWith("/") ? path.startsWith(made) : path === made));
  }

  /** Takes everything untracked that is here now as set-up's. Call it only when no agent has been here since a sweep. `watch` notes the content of new files. */
  async keepUntracked({ watch = false } = {}): Promise<void> {
    const rows = await this.git.list([
      "status",
      "--porcelain",
      "-z",
      "--ignored=matching",
      "--untracked-files=all",
    ]);
    const marked = (mark: string): string[] =>
      rows.filter((row) => row.startsWith(mark)).map((row) => row.slice(3));
    const untracked =
      marked("??").length > MAX_MADE_FILES
        ? await this.git.list(["ls-files", "-z", "--others", "--exclude-standard", "--directory"])
        : marked("??");
    const made = [...marked("!!"), ...untracked];
    const watched = made.filter(
      (path) =>
        !path.endsWith("/") && (path in this.#state.digests || (watch && !this.#state.made.includes(path))),
    );
    this.#store({ made, digests: Object.fromEntries(watched.map((path) => [path, this.#digestOf(path)])) });
  }

  #digestOf(path: string): string {
    const stat = statSync(join(this.path, path), { throwIfNoEntry: false });
    if (!stat?.isFile() || stat.size > MAX_WATCHED_BYTES) return "";
    return createHash("sha256")
      .update(readFileSync(join(this.path, path)))
      .digest("hex");
  }

  /** The files that set-up made, and that have since been edited or removed. */
  editedMadeFiles(): string[] {
    return Object.entries(this.#state.digests).flatMap(([path, digest]) =>
      this.#digestOf(path) === digest ? [] : [path],
    );
  }

  /** What is here, in no commit, and not as set-up made it: what a sweep would remove. */
  strays(): Promise<string[]> {
    return this.#clean("-nffdx", this.editedMadeFiles());
  }

  async #clean(flags: string, alsoRemove: readonly string[]): Promise<string[]> {
    const kept = this.#state.made
      .filter((path) => !alsoRemove.includes(path))
      .map((path) => `--exclude=/${path.replace(/[\\*?[ ]/g, "\\$&")}`);
    const removed = await this.git.run(["-c", "core.quotePath=false", "clean", flags, ...kept]);
    return removed.split("\n").flatMap((line) => /^(?:Removing|Would remove) (.*)/.exec(line)?.[1] ?? []);
  }

  /** Whoever was killed here in the middle of a git command has left its locks. Call it only when nothing runs here. */
  unlock(): void {
    const head = plainHead(this.path);
    const branch = head?.startsWith("refs/heads/lineage/")
      ? [join(this.site.repository.gitFolder, `${head}.lock`)]
      : [];
    const own = ["index", "HEAD", "ORIG_HEAD"].map((name) => join(gitFolderOf(this.path), `${name}.lock`));
    for (const lock of [...own, ...branch]) rmSync(lock, { force: true });
  }

  /** Makes the worktree hold HEAD and what set-up made, and nothing else. Returns what it removed. */
  async sweep({ ignored = true } = {}): Promise<string[]> {
    await this.git.run(["reset", "-q", "--hard", "--no-recurse-submodules"]);
    return ignored ? this.removeStrays() : this.#clean("-ffd", []);
  }

  /** The sweep for a worktree that has just been switched. */
  removeStrays(): Promise<string[]> {
    return this.#clean("-ffdx", this.editedMadeFiles());
  }

  /** The commit that is checked out. */
  async head(): Promise<string> {
    const name = plainHead(this.path);
    return (name && (await this.site.repository.commitOf(name))) ?? this.git.run(["rev-parse", "HEAD"]);
  }

  async workSince(base: string): Promise<Work> {
    return this.site.repository.workAt(await this.head(), base);
  }

  /** Undoes what a command has done to files that are not ignored. Most do nothing, and asking is cheaper. */
  async tidy(): Promise<void> {
    if ((await this.dirtyFiles()).length > 0) await this.sweep({ ignored: false });
  }

  /** Frees the branch for others to check out. */
  async detach(): Promise<void> {
    if ((await this.git.branch()) !== null) await this.switchTo({ commit: "HEAD" });
  }

  /** What differs from HEAD, apart from ignored files and what set-up made. */
  async dirtyFiles(): Promise<string[]> {
    const rows = await this.git.list([
      "status",
      "--porcelain",
      "-z",
      "--no-renames",
      "--untracked-files=all",
    ]);
    return rows
      .filter((row) => !(row.startsWith("??") && this.isMade(row.slice(3))))
      .map((row) => row.slice(3));
  }
}
