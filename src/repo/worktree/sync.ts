/**
 * Keeps the two repositories of a worktree in step. Before an agent or a command runs, the clone gets
 * Lineage's HEAD and index. Afterwards, what was committed or staged in the clone is imported into the user's
 * repository.
 */
import { createHash } from "node:crypto";
import { createReadStream, existsSync, lstatSync, readdirSync } from "node:fs";
import { cp } from "node:fs/promises";
import { basename, join, relative } from "node:path";
import { isConfined, type RepoContext, readBaseTip } from "../context.ts";
import type { Git } from "../git/git.ts";
import { findGitFolder, readHeadFile } from "../git/git-folder.ts";
import { cloneSettings, type GitSetting, parseSettings, settingsText } from "../git/settings.ts";
import type { Clone } from "./clone.ts";

/** What syncing needs of a `Worktree`, where each member is described. */
interface SyncedWorktree {
  readonly context: RepoContext;
  readonly git: Git;
  readonly adminFolder: string;
  readonly clone: Clone;
  readHead(): Promise<string>;
  add(flags: readonly string[], paths: readonly string[]): Promise<void>;
  isSetupFile(path: string): boolean;
  setupFilePatterns(): string[];
}

/** A clone gets the user's refs of these kinds, but not their stash or any task's branch. */
const SHARED_REFS = ["heads", "tags", "remotes", "notes", "replace"].map((kind) => `refs/${kind}/`);
const LINEAGE_REF = / refs\/(?:heads|remotes\/[^/]+)\/lineage(?:-experiment|-fleet)?\//;

export class CloneSync {
  readonly #worktree: SyncedWorktree;
  #settings: { text: string; parsed: readonly GitSetting[] } = { text: "", parsed: [] };
  /**
   * The stamp of both repositories when they were last in step. While it matches, there is nothing to sync.
   */
  #syncedStamp: string | undefined;
  #refs: string | undefined;

  constructor(worktree: SyncedWorktree) {
    this.#worktree = worktree;
  }

  /**
   * Gives the worktree a fresh clone, so that no git state passes from one task to the next. `kept` is a
   * saved clone to restore. With `sameRefs` it gets the refs that the last one had, which saves a process.
   */
  async recreateClone({ kept, sameRefs }: { kept?: string; sameRefs?: boolean } = {}): Promise<void> {
    const { repository } = this.#worktree.context;
    const { gitFolder, root, settings } = repository;
    if (!sameRefs) this.#refs = undefined;
    this.#refs ??= await repository.git.run([
      "for-each-ref",
      "--format=%(objectname) %(refname) %(symref)",
      ...SHARED_REFS,
    ]);
    const refs = this.#refs.split("\n").filter((row) => row && !LINEAGE_REF.test(row));
    const given = cloneSettings(settings, repository, !isConfined(this.#worktree.context.config));
    this.#settings = { text: settingsText(given), parsed: given };
    const template = {
      gitFolder,
      checkoutFolder: findGitFolder(root),
      settings: this.#settings.text,
      refs: refs
        .map((row) => row.split(" "))
        .map(([commit = "", name = "", target = ""]) => ({ commit, name, target })),
    };
    this.#worktree.clone.recreate(template, kept);
    this.#worktree.clone.ignore(this.#worktree.setupFilePatterns());
    this.#syncedStamp = undefined;
  }

  /** The clone's current settings. They are only parsed, never applied, and includes are not followed. */
  async readCloneSettings(): Promise<readonly GitSetting[]> {
    const text = this.#worktree.clone.read("config") ?? "";
    if (text !== this.#settings.text) {
      const listed = await this.#worktree.git.runOrNull(["config", "--file=-", "--list", "-z"], {
        input: text,
      });
      this.#settings = { text, parsed: parseSettings(listed?.split("\0").filter(Boolean) ?? []) };
    }
    return this.#settings.parsed;
  }

  /** Gives the clone the HEAD and index of Lineage's own git, unless the two are already in step. */
  async updateClone(): Promise<void> {
    const { clone, context } = this.#worktree;
    if (!clone.exists() || this.#syncedStamp === (await this.#readStamp())) return;
    if (!context.baseCommit) clone.setBranch(context.base, await readBaseTip(context));
    clone.setHeadAndIndex(
      { branch: await this.#worktree.git.readBranch(), commit: await this.#worktree.readHead() },
      join(this.#worktree.adminFolder, "index"),
    );
    this.#syncedStamp = await this.#readStamp();
  }

  /** Imports what an agent has committed to `branch`, and the files that it has added to git or removed. */
  async importFromClone(branch: string): Promise<void> {
    if (this.#syncedStamp === (await this.#readStamp())) return;
    await importCommits(this.#worktree, branch);
    const { added, removed } = await diffIndexes(this.#worktree);
    await this.#worktree.git.runOnPaths(["rm", "-q", "--cached", "--force", "--ignore-unmatch"], removed);
    await this.#worktree.add(
      ["--intent-to-add", "--force"],
      added.filter((path) => !this.#worktree.isSetupFile(path)),
    );
    this.#syncedStamp = this.#worktree.clone.readHead() && (await this.#readStamp());
  }

  /** Stages what a hook has staged in the clone, as lint-staged does with the files that it fixes. */
  async importStaged(): Promise<void> {
    if (this.#syncedStamp === (await this.#readStamp())) return;
    const { added, changed, removed } = await diffIndexes(this.#worktree);
    await this.#worktree.git.runOnPaths(["rm", "-q", "--cached", "--force", "--ignore-unmatch"], removed);
    await this.#worktree.add(["--force"], [...added, ...changed]);
  }

  /** A string that changes whenever the HEAD or the index of either repository does. */
  async #readStamp(): Promise<string> {
    const indexes = [join(this.#worktree.adminFolder, "index"), this.#worktree.clone.findFile("index")].map(
      (file) => {
        const stat = file === undefined ? undefined : lstatSync(file, { throwIfNoEntry: false });
        return [stat?.ino, stat?.ctimeMs];
      },
    );
    return JSON.stringify([
      readHeadFile(this.#worktree.adminFolder),
      await this.#worktree.readHead(),
      this.#worktree.clone.readHead(),
      indexes,
    ]);
  }
}

/**
 * Copies the clone's new commits into the user's repository, and moves `branch` and HEAD to match. If the
 * agent committed on another branch that descends from the task's, that work counts as the task's. The
 * working files are not touched, so the content of a commit that cannot be copied can still be committed
 * later.
 */
async function importCommits(worktree: SyncedWorktree, branch: string): Promise<void> {
  const { git, clone, context } = worktree;
  const { repository } = context;
  const head = clone.readHead();
  const before = await repository.readTip(branch);
  if (!head || (head.branch === branch && head.commit === before && (await git.readBranch()) === branch))
    return;

  const isNew = (await repository.resolveCommit(head.commit)) === null;
  const tip = (await copyCommit(worktree, clone.readTip(branch), before)) ?? before;
  const at = (await copyCommit(worktree, head.commit, tip)) ?? tip;
  if (at === null) return;
  const onBranch = tip === null || at === tip || (isNew && (await git.isAncestor(tip, at)));
  await git.run(["update-ref", `refs/heads/${branch}`, onBranch ? at : tip]);
  await git.run(
    onBranch ? ["symbolic-ref", "HEAD", `refs/heads/${branch}`] : ["update-ref", "--no-deref", "HEAD", at],
  );
  await git.run(["reset", "-q"]);
}

/**
 * Copies a commit and its history from the clone, and returns its id, or null if it could not be copied.
 * `known` is a commit whose history need not be copied. Every object is rehashed and checked, as by
 * `git fetch`, which cannot be used because it would run git in the clone.
 */
async function copyCommit(
  worktree: SyncedWorktree,
  commit: string | undefined,
  known: string | null,
): Promise<string | null> {
  const { git, clone, context } = worktree;
  if (commit === undefined) return null;
  if ((await context.repository.resolveCommit(commit)) === commit) return commit;
  const env = { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(clone.folder, "objects")) };
  const packer = git.start(["pack-objects", "--revs", "--stdout", "-q", "--window=0"], { env });
  packer.stderr.resume();
  packer.stdin.end(`${[commit, "--not", await readBaseTip(context), known].filter(Boolean).join("\n")}\n`);
  await git.attempt(["unpack-objects", "-q", "--strict"], { input: packer.stdout });
  packer.kill();
  await copyLfsFiles(worktree);
  return (await context.repository.resolveCommit(commit)) === commit ? commit : null;
}

/** Copies the clone's Git LFS files, which live outside git's objects. Each is checked against its hash. */
async function copyLfsFiles({ clone, context }: SyncedWorktree): Promise<void> {
  const folder = join(clone.folder, "lfs", "objects");
  if (!existsSync(folder)) return;
  for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true })) {
    const name = relative(clone.folder, join(entry.parentPath, entry.name));
    const [from, to] = [clone.findFile(name), join(context.repository.gitFolder, name)];
    if (!from || existsSync(to)) continue;
    const hash = createHash("sha256");
    for await (const chunk of createReadStream(from)) hash.update(chunk as Buffer);
    if (hash.digest("hex") === basename(name)) await cp(from, to);
  }
}

/** How the clone's index differs from that of Lineage's own git. Empty when git cannot read either. */
async function diffIndexes({
  git,
  clone,
}: SyncedWorktree): Promise<Record<"added" | "changed" | "removed", string[]>> {
  const index = clone.findFile("index");
  const readEntries = async (env: NodeJS.ProcessEnv): Promise<Map<string, string> | undefined> => {
    const rows = (await git.runOrNull(["ls-files", "-z", "--stage"], { env }))?.split("\0").filter(Boolean);
    return rows && new Map(rows.map((row) => [row.slice(row.indexOf("\t") + 1), row]));
  };
  const [ours, theirs] = index
    ? await Promise.all([readEntries({}), readEntries({ GIT_INDEX_FILE: index })])
    : [];
  if (!ours || !theirs) return { added: [], changed: [], removed: [] };
  const exists = (path: string): boolean => existsSync(join(git.directory, path));
  const differing = [...theirs.keys()].filter((path) => theirs.get(path) !== ours.get(path) && exists(path));
  return {
    added: differing.filter((path) => !ours.has(path)),
    changed: differing.filter((path) => ours.has(path)),
    removed: [...ours.keys()].filter((path) => !theirs.has(path)),
  };
}
