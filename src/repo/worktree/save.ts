/**
 * Saves a worktree's unfinished work on its branch. What must not be committed, such as a secret, is set
 * aside: copied to `.git/lineage/set-aside/`.
 */

import { cpSync, lstatSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import type { FileChange } from "../../core/gate/changes.ts";
import { hazardsIn } from "../../core/gate/judge.ts";
import type { TakenOut } from "../../core/gate/result.ts";
import type { Work } from "../../core/task.ts";
import { listed } from "../../core/text.ts";
import { isDiskFull } from "../../system/input-error.ts";
import { isAmong } from "../../system/paths.ts";
import { readAddedText, readChanges } from "../gate/changes.ts";
import { GitError } from "../git/git.ts";
import type { Worktree } from "./worktree.ts";

const MAX_TAKEN_OUT = 20_000;

/** Deletes the `added` files, and restores the `others` as they are in `base`. */
async function revertFiles(
  { git, path }: Worktree,
  base: string,
  added: string[],
  others: string[],
): Promise<void> {
  await git.runOnPaths(["rm", "-q", "-r", "--cached", "--force", "--ignore-unmatch"], added);
  for (const file of added) rmSync(join(path, file), { force: true, recursive: true });
  await git.runOnPaths(["checkout", "-q", "--force", base], others);
}

const truncated = (text: string): string =>
  text.length > MAX_TAKEN_OUT ? `${text.slice(0, MAX_TAKEN_OUT)}\n[… the rest is left out]` : text;

const isNew = ({ status }: FileChange): boolean => status === "added" || status === "renamed";

/** Reverts an agent's edits to files that only Lineage and the user may write. Returns what it wrote. */
export async function takeOutHarnessFiles(
  worktree: Worktree,
  base: string,
  changes: readonly FileChange[],
): Promise<TakenOut[]> {
  const isOwn = (path: string): boolean => isAmong(worktree.context.config.harnessFiles, path);
  const edited = changes.filter(({ path }) => isOwn(path));
  const movedAway = changes.flatMap(({ from }) => (from !== undefined && isOwn(from) ? [from] : []));
  const pathsOf = (some: FileChange[]): string[] => some.map(({ path }) => path);
  const written: TakenOut[] = [];
  for (const change of edited)
    written.push({ file: change.path, text: truncated(await readAddedText(worktree.git, base, change)) });
  await revertFiles(worktree, base, pathsOf(edited.filter(isNew)), [
    ...pathsOf(edited.filter((each) => !isNew(each))),
    ...movedAway,
  ]);
  return [...written, ...movedAway.map((file) => ({ file, text: "" }))];
}

/**
 * Moves secrets, huge files and nested repositories out of the worktree, and copies submodules whose changes
 * a commit would lose. Returns the paths of the copies, relative to the git folder.
 */
async function setAside(
  worktree: Worktree,
  branch: string,
  base: string,
  changes: readonly FileChange[],
): Promise<string[]> {
  const nested = changes.filter((change) => change.nestedRepository);
  const hazards = [...hazardsIn(changes, worktree.context.config.exempt), ...nested];
  const copies = [...hazards, ...changes.filter((change) => change.submodule)];
  const backups = copyAside(
    worktree,
    branch,
    copies.map(({ path }) => path),
  );
  const pathsOf = (wanted: boolean): string[] =>
    hazards.filter((each) => isNew(each) === wanted).map(({ path }) => path);
  await revertFiles(worktree, base, pathsOf(true), pathsOf(false));
  return backups;
}

export interface SavedWork {
  work: Work;
  setAside: string[];
  takenOut: TakenOut[];
}

/** Commits whatever the worktree holds to the branch, without hooks, whatever state the agent left git in. */
export function saveWork(worktree: Worktree, branch: string, base: string): Promise<SavedWork> {
  return save(worktree, branch, base, true);
}

/** As `saveWork`, before the gate: edits to Lineage's own files stay, for the gate to take out. */
export async function saveEdits(worktree: Worktree, branch: string, base: string): Promise<Work> {
  const { notice, repository } = worktree.context;
  const { work, setAside: backups } = await save(worktree, branch, base, false);
  if (backups.length > 0) notice(`Kept out of git, in ${repository.gitFolder}: ${listed(backups)}`);
  return work;
}

async function save(worktree: Worktree, branch: string, base: string, takeOut: boolean): Promise<SavedWork> {
  try {
    return await commitAll(worktree, branch, base, takeOut);
  } catch (error) {
    // With a full disk or a missing worktree, no copy can be made either, so everything is left as it is.
    if (!(error instanceof GitError) || isDiskFull(error) || !worktree.exists()) throw error;
    // Git cannot commit the files, and the worktree will be reused, so they are copied out first.
    const dirty = await worktree
      .listDirtyFiles()
      .catch(() => readdirSync(worktree.path).filter((name) => name !== ".git"));
    const backups = copyAside(worktree, branch, dirty);
    worktree.editing = null;
    worktree.context.notice(
      `The work for ${branch} could not be committed, so its files were set aside. ${error.message}`,
    );
    await worktree.switchTo({ branch });
    await worktree.sweep({ ignored: false });
    return { work: await worktree.readWorkSince(base), setAside: backups, takenOut: [] };
  }
}

async function commitAll(
  worktree: Worktree,
  branch: string,
  base: string,
  takeOut: boolean,
): Promise<SavedWork> {
  const { git, context } = worktree;
  const changes = await readChanges(worktree, base);
  const backups = await setAside(worktree, branch, base, changes);
  const takenOut = takeOut ? await takeOutHarnessFiles(worktree, base, changes) : [];
  // A submodule's commit that exists only here is not recorded, or the branch could never be checked out
  // again.
  const unshared = changes.filter(({ submodule }) => submodule === "unshared").map(({ path }) => path);
  await git.runOnPaths(["reset", "-q", base], unshared);
  await worktree.stageEdits(unshared);
  const tree = await git.run(["write-tree"]);

  // If the agent left the task's branch, both that branch and HEAD become parents. If anything was set aside,
  // the agent's commits may hold it too, so they are dropped and the base is the only parent.
  const tips = [
    await context.repository.readTip(branch),
    await git.runOrNull(["rev-parse", "-q", "--verify", "HEAD"]),
  ].filter((tip) => tip !== null);
  const parents =
    backups.length > 0 || tips.length === 0
      ? [base]
      : (await git.run(["merge-base", "--independent", ...tips])).split("\n");
  const [only] = parents;
  const unchanged =
    only !== undefined && parents.length === 1 && (await context.repository.readCommit(only)).tree === tree;
  const commit = unchanged ? only : await git.commitTree(tree, parents, "Save unfinished work");
  await worktree.switchTo({ branch, commit });
  worktree.editing = null;
  return { work: await worktree.readWorkSince(base), setAside: backups, takenOut };
}

/** Copies files to a new folder under `set-aside/`. Returns the copies' paths, relative to the git folder. */
export function copyAside(worktree: Worktree, branch: string, paths: readonly string[]): string[] {
  const { records, gitFolder } = worktree.context.repository;
  const folder = join(records, "set-aside", branch.replace("lineage/", ""), String(Date.now()));
  return paths
    .filter((path) => lstatSync(join(worktree.path, path), { throwIfNoEntry: false }))
    .map((path) => {
      mkdirSync(dirname(join(folder, path)), { recursive: true, mode: 0o700 });
      cpSync(join(worktree.path, path), join(folder, path), { recursive: true, verbatimSymlinks: true });
      return relative(gitFolder, join(folder, path));
    });
}

/** Sets aside a copy of each file that a person has edited in a worktree since a run last released it. */
export async function setAsideManualEdits(worktree: Worktree): Promise<void> {
  const { releasedAt, editing, path, context } = worktree;
  if (releasedAt === null || editing) return;
  const isNewer = (file: string): boolean =>
    (lstatSync(join(path, file), { throwIfNoEntry: false })?.ctimeMs ?? 0) > releasedAt;
  const backups = copyAside(worktree, "by-hand", (await worktree.listDirtyFiles()).filter(isNewer));
  if (backups.length > 0)
    context.notice(
      `Files were changed in ${path} while no run had it. They are kept in ${context.repository.gitFolder}: ${listed(backups)}`,
    );
}
