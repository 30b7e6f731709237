/**
 * A worktree: a reusable folder, outside the repository, in which a task is worked.
 *
 * Two repositories share its files. Lineage's own git treats it as a linked worktree of the user's
 * repository. Agents, tests and hooks find the `.git` in the folder, which is a separate clone. `sync` keeps
 * the two in step.
 */
import { existsSync, mkdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import type { Work } from "../../core/task.ts";
import type { LaunchOptions } from "../../system/process/supervise.ts";
import { confine } from "../../system/sandbox/confine.ts";
import { temporaryFolder } from "../../system/sandbox/known-paths.ts";
import { isConfined, type RepoContext, readBaseTip } from "../context.ts";
import { Git } from "../git/git.ts";
import { clearOperation, listLinkedWorktrees, readHeadFile } from "../git/git-folder.ts";
import { isOn, worktreeOverrides } from "../git/settings.ts";
import { Clone } from "./clone.ts";
import { NOT_SET_UP, WorktreeRecord } from "./record.ts";
import { cleanExcept, scanSetupFiles } from "./setup-files.ts";
import { widenSparseCheckout } from "./sparse.ts";
import { CloneSync } from "./sync.ts";
import { ensureSafePath, removeTree } from "./untrusted.ts";

/** What to check out. With both fields, the branch is created at the commit, or reset to it. */
export type CheckoutTarget = { branch: string; commit?: undefined } | { branch?: string; commit: string };

export class Worktree extends WorktreeRecord {
  readonly context: RepoContext;
  readonly slot: number;
  readonly clone: Clone;
  readonly sync: CloneSync = new CloneSync(this);
  /** The file that gets the output of the project's commands. */
  commandLog: string | undefined;
  /** The PYTHONPATH that makes Python import from this worktree, if set-up found that one is needed. */
  pythonPath: string | undefined;
  /** Stands in for the run's signal, while the commands here serve something that may be called off sooner. */
  ownSignal: AbortSignal | undefined;
  /** Its administrative folder, `.git/worktrees/<name>` in the user's repository. */
  #adminFolder: string | undefined;
  #git: Git | undefined;

  constructor(context: RepoContext, folder: string, slot: number) {
    super(join(folder, String(slot)));
    this.context = context;
    this.slot = slot;
    this.clone = new Clone(this.path);
    this.#adminFolder = this.#findAdminFolders()[0];
  }

  /** Lineage's own git, which uses the user's repository and never the clone. */
  get git(): Git {
    const { repository, config } = this.context;
    this.#git ??= new Git(this.path, {
      gitFolder: this.adminFolder,
      overrides: worktreeOverrides(repository.settings, repository.original.root, isConfined(config)),
    });
    return this.#git;
  }

  /** Stops the commands that run here. */
  get signal(): AbortSignal {
    return this.ownSignal ?? this.context.signal;
  }

  /** The folder that sandboxed commands get for temporary files. */
  get #temporary(): string {
    return `${this.path}.tmp`;
  }

  get temporaryFolder(): string {
    return temporaryFolder(this.#temporary);
  }

  get adminFolder(): string {
    if (this.#adminFolder === undefined) throw new Error(`${this.path} is not a worktree yet`);
    return this.#adminFolder;
  }

  #findAdminFolders(): string[] {
    const all = listLinkedWorktrees(this.context.repository.gitFolder);
    return all.filter(({ path }) => path === this.path).map(({ adminFolder }) => adminFolder);
  }

  /** Whether git knows it as a worktree of this repository. */
  exists(): boolean {
    const known = this.#adminFolder !== undefined && existsSync(join(this.#adminFolder, "HEAD"));
    return known && !this.state.unborn && existsSync(this.clone.folder);
  }

  /** Creates the worktree, empty until the first `switchTo`. An old one with unsaved edits is moved aside. */
  async create(): Promise<void> {
    if (this.editing && existsSync(this.path)) {
      const kept = `${this.path}.unsaved-${Date.now()}`;
      renameSync(this.path, kept);
      this.context.notice(
        `Git no longer knows the clone of ${this.editing.branch}. Its files are kept in ${kept}`,
      );
    }
    const { git, gitFolder } = this.context.repository;
    this.store({ ...NOT_SET_UP, editing: null, unborn: true, releasedAt: null, owner: gitFolder });
    this.discard();
    mkdirSync(this.path, { recursive: true });
    await git.run([
      "worktree",
      "add",
      "-q",
      "--force",
      "--detach",
      "--no-checkout",
      this.path,
      await readBaseTip(this.context),
    ]);
    this.#adminFolder = this.#findAdminFolders()[0];
    // git-crypt looks for its key in the worktree's own git folder.
    if (existsSync(join(gitFolder, "git-crypt")))
      symlinkSync("../../git-crypt", join(this.adminFolder, "git-crypt"));
    this.store({ unborn: false });
  }

  /** Deletes its files and its administrative folder. `git worktree prune` would hit the user's too. */
  discard(): void {
    for (const folder of [...this.#findAdminFolders(), this.path]) removeTree(folder);
    [this.#adminFolder, this.#git] = [undefined, undefined];
  }

  /** As `discard`, and also deletes its stored state and temporary files. */
  remove(): void {
    this.discard();
    for (const each of [`${this.path}.json`, this.temporaryFolder]) removeTree(each);
  }

  /**
   * Marks it as in use. If the sandbox was switched on or off since the last set-up, set-up's files are
   * forgotten, so that they are made again: what was installed outside a sandbox refers to caches that are
   * closed inside one.
   */
  markInUse(): void {
    const sandboxed = this.context.config.sandbox !== null;
    const changed = sandboxed !== (this.state.sandboxed ?? false);
    if (changed || this.state.releasedAt !== null)
      this.store({ releasedAt: null, sandboxed, ...(changed && NOT_SET_UP) });
  }

  markReleased(): void {
    removeTree(this.temporaryFolder);
    this.store({ releasedAt: Date.now() });
  }

  /** `git add`, also for paths outside a sparse checkout. */
  add(flags: readonly string[], paths: readonly string[]): Promise<void> {
    const sparse = isOn(this.context.repository.settings, "core.sparsecheckout") ? ["--sparse"] : [];
    return this.git.runOnPaths(["add", ...sparse, ...flags], paths);
  }

  /**
   * Stages every edit to a tracked file. The files are listed, since a bare `git add --update` would run git
   * in each submodule, under settings that the agent controls.
   */
  async stageEdits(except: readonly string[] = []): Promise<void> {
    const edited = new Set(await this.git.list(["diff-files", "--name-only", "-z"]));
    await this.add(
      ["--update"],
      [...edited].filter((path) => !except.includes(path)),
    );
  }

  /** The environment variables for everything that runs here, whether a project command or an agent. */
  get variables(): Record<string, string> {
    return { LINEAGE_SLOT: String(this.slot), ...(this.pythonPath && { PYTHONPATH: this.pythonPath }) };
  }

  /**
   * Updates the clone, and says how to launch one of the project's commands here. `scratch` is one more
   * folder that it may write to. `lingers` says that it may leave processes running, as `setup` and `start`
   * do.
   */
  async prepareLaunch(
    command: LaunchOptions["command"],
    { scratch, lingers }: { scratch?: string; lingers?: boolean } = {},
  ): Promise<LaunchOptions> {
    await this.sync.updateClone();
    const { config, processes } = this.context;
    const write = [this.path, ...(scratch ? [scratch] : [])];
    const wrap = await confine(config, { directory: this.path, write, temporary: this.#temporary, lingers });
    return {
      command,
      directory: this.path,
      env: this.variables,
      wrap,
      scratch,
      seconds: config.timeoutSeconds,
      processes,
      signal: this.signal,
      log: this.commandLog,
    };
  }

  /** Checks out the target, and discards uncommitted edits to tracked files. */
  async switchTo({ branch, commit }: CheckoutTarget): Promise<void> {
    clearOperation(this.adminFolder);
    await widenSparseCheckout(this.context, this.git, this.adminFolder, commit ?? `refs/heads/${branch}`);
    const where =
      commit === undefined
        ? [branch]
        : branch === undefined
          ? ["--detach", commit]
          : ["--no-track", "-B", branch, commit];
    await this.git.run(["checkout", "-q", "--force", "--no-recurse-submodules", ...where, "--"]);
  }

  /** As `switchTo`, and gives it a fresh clone. If either fails, the other is still waited for. */
  async startAfresh(target: CheckoutTarget, { sameRefs = false } = {}): Promise<void> {
    const both = [this.switchTo(target), this.sync.recreateClone({ sameRefs })];
    await Promise.allSettled(both);
    await Promise.all(both);
  }

  /** Deletes tracked files, and marks them skip-worktree so that git does not report them as deleted. */
  async hideFiles(paths: readonly string[]): Promise<void> {
    const present = paths.filter((path) => existsSync(ensureSafePath(this.path, path)));
    if (present.length === 0) return;
    const input = await this.git.runForBytes(["ls-files", "-z", "--", ...present]);
    await this.git.run(["update-index", "--skip-worktree", "-z", "--stdin"], { input });
    for (const path of present) rmSync(join(this.path, path), { recursive: true });
  }

  /** Records every untracked path that is here as made by set-up. Call it only when no agent has run since the last sweep. */
  async recordSetupFiles(): Promise<void> {
    const { made, digests } = await scanSetupFiles(this.git);
    for (const path of this.state.testOutput ?? []) delete digests[path];
    this.store({ made, digests });
    // Otherwise an agent's `git add -A` would commit them.
    this.clone.ignore(this.setupFilePatterns());
  }

  recordTestOutput(testOutput: string[]): void {
    if (testOutput.join("\0") === (this.state.testOutput ?? []).join("\0")) return;
    this.store({ testOutput });
    if (this.clone.exists()) this.clone.ignore(this.setupFilePatterns());
  }

  /** Lists the strays: untracked or ignored files that set-up did not make, or that were edited since. */
  listStrays(): Promise<string[]> {
    return cleanExcept(this.git, "-nffdx", this.setupFilePatterns(this.listEditedSetupFiles()));
  }

  /** Removes the lock files of git commands that were killed here. Call it only when nothing runs here. */
  removeLocks(): void {
    this.clone.removeLocks();
    const head = readHeadFile(this.adminFolder);
    const branch = head?.startsWith("refs/heads/lineage/")
      ? [join(this.context.repository.gitFolder, `${head}.lock`)]
      : [];
    const own = ["index", "HEAD", "ORIG_HEAD"].map((name) => join(this.adminFolder, `${name}.lock`));
    for (const lock of [...own, ...branch]) rmSync(lock, { force: true });
  }

  /**
   * Resets the worktree to HEAD plus set-up's files, and returns the untracked paths that it removed. With
   * `ignored: false`, ignored files stay.
   */
  async sweep({ ignored = true } = {}): Promise<string[]> {
    await this.git.run(["reset", "-q", "--hard", "--no-recurse-submodules"]);
    return ignored ? this.removeStrays() : cleanExcept(this.git, "-ffd", this.setupFilePatterns());
  }

  /** As `sweep` without the reset, for when no tracked file is edited, such as right after `switchTo`. */
  removeStrays(): Promise<string[]> {
    return cleanExcept(this.git, "-ffdx", this.setupFilePatterns(this.listEditedSetupFiles()));
  }

  /** The commit that is checked out. */
  async readHead(): Promise<string> {
    const name = readHeadFile(this.adminFolder);
    if (name && !name.startsWith("refs/")) return name;
    return (
      (name && (await this.context.repository.resolveCommit(name))) ?? this.git.run(["rev-parse", "HEAD"])
    );
  }

  async readWorkSince(base: string): Promise<Work> {
    return this.context.repository.readWork(await this.readHead(), base);
  }

  /** What differs from HEAD, apart from ignored files and what set-up made. */
  async listDirtyFiles(): Promise<string[]> {
    const rows = await this.git.list([
      "status",
      "--porcelain",
      "-z",
      "--no-renames",
      "--untracked-files=all",
    ]);
    return rows
      .filter((row) => !(row.startsWith("??") && this.isSetupFile(row.slice(3))))
      .map((row) => row.slice(3));
  }
}
