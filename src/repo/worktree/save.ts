/** Keeping unfinished work, and keeping out of it what must not be committed. */
import { cpSync, lstatSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import type { Change } from "../../core/gate/changes.ts";
import { hazardsIn } from "../../core/gate/judge.ts";
import type { TakenOut } from "../../core/gate/result.ts";
import type { Work } from "../../core/task.ts";
import { listed } from "../../core/text.ts";
import { isLackOfRoom } from "../../system/input-error.ts";
import { changesIn } from "../gate/changes.ts";
import { GitError } from "../git/git.ts";
import type { Worktree } from "./worktree.ts";

const MAX_TAKEN_OUT = 20_000;

async function putBack(
  { git, path }: Worktree,
  base: string,
  added: string[],
  others: string[],
): Promise<void> {
  await git.onPaths(["rm", "-q", "-r", "--cached", "--force", "--ignore-unmatch"], added);
  for (const file of added) rmSync(join(path, file), { force: true, recursive: true });
  await git.onPaths(["checkout", "-q", "--force", base], others);
}

const cut = (text: string): string =>
  text.length > MAX_TAKEN_OUT ? `${text.slice(0, MAX_TAKEN_OUT)}\n[… the rest is left out]` : text;

const isNew = ({ status }: Change): boolean => status === "added" || status === "renamed";

/** Undoes edits to the files that the harness alone writes, and returns what the agent wrote in them. */
export async function takeOutHarnessFiles(
  worktree: Worktree,
  base: string,
  changes: readonly Change[],
): Promise<TakenOut[]> {
  const own = worktree.site.config.harnessFiles;
  const isOwn = (path: string): boolean =>
    own.some((each) => (each.endsWith("/") ? path.startsWith(each) : path === each));
  const edited = changes.filter(({ path }) => isOwn(path));
  const movedAway = changes.flatMap(({ from }) => (from !== undefined && isOwn(from) ? [from] : []));
  const pathsOf = (some: Change[]): string[] => some.map(({ path }) => path);
  await putBack(worktree, base, pathsOf(edited.filter(isNew)), [
    ...pathsOf(edited.filter((each) => !isNew(each))),
    ...movedAway,
  ]);
  return [
    ...edited.map(({ path, added }) => ({
      file: path,
      text: cut(added.map(({ text }) => text).join("\n")),
    })),
    ...movedAway.map((file) => ({ file, text: "" })),
  ];
}

/** Moves secrets and huge files to the records folder, and copies there what git cannot hold. Returns where, from the git folder. */
async function setAside(
  worktree: Worktree,
  branch: string,
  base: string,
  changes: readonly Change[],
): Promise<string[]> {
  const nested = changes.filter((change) => change.nestedRepository);
  const hazards = [...hazardsIn(changes, worktree.site.config.exempt), ...nested];
  const copies = [...hazards, ...changes.filter((change) => change.submodule)];
  const backups = copyAside(
    worktree,
    branch,
    copies.map(({ path }) => path),
  );
  const pathsOf = (wanted: boolean): string[] =>
    hazards.filter((each) => isNew(each) === wanted).map(({ path }) => path);
  await putBack(worktree, base, pathsOf(true), pathsOf(false));
  return backups;
}

export interface Saved {
  work: Work;
  setAside: string[];
  takenOut: TakenOut[];
}

/** Commits whatever the worktree holds to the branch, with no hook and whatever state git was left in. */
export function saveWork(worktree: Worktree, branch: string, base: string): Promise<Saved> {
  return save(worktree, branch, base, true);
}

/** As `saveWork`, for edits that a gate is still to see: those to the harness's files stay in. */
export async function saveEdits(worktree: Worktree, branch: string, base: string): Promise<Work> {
  const { notice, repository } = worktree.site;
  const { work, setAside: backups } = await save(worktree, branch, base, false);
  if (backups.length > 0) notice(`Kept out of git, in ${repository.gitFolder}: ${listed(backups)}`);
  return work;
}

async function save(worktree: Worktree, branch: string, base: string, takeOut: boolean): Promise<Saved> {
  try {
    return await commitAll(worktree, branch, base, takeOut);
  } catch (error) {
    // With no room for a copy, or nothing left to copy, the worktree stays as it is.
    if (!(error instanceof GitError) || isLackOfRoom(error) || !worktree.exists()) throw error;
    // The worktree will be reused, so what git cannot take is copied out first.
    const dirty = await worktree
      .dirtyFiles()
      .catch(() => readdirSync(worktree.path).filter((name) => name !== ".git"));
    const backups = copyAside(worktree, branch, dirty);
    worktree.editing = null;
    worktree.site.notice(
      `The work for ${branch} could not be committed, so its files were set aside. ${error.message}`,
    );
    await worktree.switchTo({ branch });
    await worktree.sweep({ ignored: false });
    return { work: await worktree.workSince(base), setAside: backups, takenOut: [] };
  }
}

async function commitAll(worktree: Worktree, branch: string, base: string, takeOut: boolean): Promise<Saved> {
  const { git, site } = worktree;
  const changes = await changesIn(worktree, base);
  const backups = await setAside(worktree, branch, base, changes);
  const takenOut = takeOut ? await takeOutHarnessFiles(worktree, base, changes) : [];
  // A branch that named such a commit could never be checked out again.
  const unshared = changes.filter(({ submodule }) => submodule === "unshared").map(({ path }) => path);
  await git.onPaths(["reset", "-q", base], unshared);
  await worktree.stageEdits(unshared);
  const tree = await git.run(["write-tree"]);

  // If the agent left the branch, both lines of history stay. If it may have committed a secret, neither does.
  const tips = [
    await site.repository.tipOf(branch),
    await git.ask(["rev-parse", "-q", "--verify", "HEAD"]),
  ].filter((tip) => tip !== null);
  const parents =
    backups.length > 0 || tips.length === 0
      ? [base]
      : (await git.run(["merge-base", "--independent", ...tips])).split("\n");
  const [only] = parents;
  const unchanged =
    only !== undefined && parents.length === 1 && (await site.repository.partsOf(only)).tree === tree;
  const commit = unchanged ? only : await git.commitTree(tree, parents, "Save unfinished work");
  await worktree.switchTo({ branch, commit });
  worktree.editing = null;
  return { work: await worktree.workSince(base), setAside: backups, takenOut };
}

/** Returns where each copy is, from the git folder. */
export function copyAside(worktree: Worktree, branch: string, paths: readonly string[]): string[] {
  const { records, gitFolder } = worktree.site.repository;
  const folder = join(records, "set-aside", branch.replace("lineage/", ""), String(Date.now()));
  return paths
    .filter((path) => lstatSync(join(worktree.path, path), { throwIfNoEntry: false }))
    .map((path) => {
      mkdirSync(dirname(join(folder, path)), { recursive: true, mode: 0o700 });
      cpSync(join(worktree.path, path), join(folder, path), { recursive: true, verbatimSymlinks: true });
      return relative(gitFolder, join(folder, path));
    });
}

/** Copies out what a person has changed in a worktree since a run let go of it, before it is used again. */
export async function keepHandEdits(worktree: Worktree): Promise<void> {
  const { releasedAt, editing, path, site } = worktree;
  if (releasedAt === null || editing) return;
  const isNewer = (file: string): boolean =>
    (lstatSync(join(path, file), { throwIfNoEntry: false })?.ctimeMs ?? 0) > releasedAt;
  const backups = copyAside(worktree, "by-hand", (await worktree.dirtyFiles()).filter(isNewer));
  if (backups.length > 0)
    site.notice(
      `Files were changed in ${path} while no run had it. They are kept in ${site.repository.gitFolder}: ${listed(backups)}`,
    );
}
