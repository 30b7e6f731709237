/** Removes what runs have finished with: idle worktrees, package caches, and the output of tasks that have landed. */
import { existsSync, lstatSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Journey } from "../core/journey/state.ts";
import { awaitsMerge } from "../core/proposal/proposal.ts";
import { listed } from "../core/text.ts";
import { readHistory, readWholeJourneys } from "../project/journal/journal.ts";
import { Lock, LockHeld, readLockHolder } from "../project/journal/lock.ts";
import type { Workspace } from "../project/workspace.ts";
import { worktreesFolder } from "../repo/worktree/folder.ts";
import { removeTree } from "../repo/worktree/untrusted.ts";
import type { Worktree } from "../repo/worktree/worktree.ts";
import { isThrowaway, loadWorktrees } from "../repo/worktree/worktrees.ts";
import { ProcessRegistry, processRegistryFolder } from "../system/process/registry.ts";
import { Queue } from "../system/queue.ts";
import { cacheFolderIn } from "../system/sandbox/caches.ts";

export interface CleanItem {
  kind: "worktree" | "output" | "branch" | "cache";
  path: string;
}

export interface CleanResult {
  removed: (CleanItem & { bytes: number })[];
  kept: (CleanItem & { reason: string })[];
}

export interface CleanOptions {
  /** Whatever was used more recently than this is left alone, and not listed. */
  olderThanSeconds?: number;
  dryRun?: boolean;
}

/** Output that belongs to no task. */
const LOOSE_OUTPUT = ["base.log", "evidence.log", "probe"];

export async function cleanUp(
  workspace: Workspace,
  { olderThanSeconds = 0, dryRun = false }: CleanOptions = {},
): Promise<CleanResult> {
  const { repository } = workspace;
  const { records } = repository;
  const cleaning: CleanResult = { removed: [], kept: [] };
  if (!existsSync(records)) return cleaning;
  await repository.loadSettings();
  const isOld = (path: string): boolean => isIdle(path, olderThanSeconds);

  const lock = dryRun ? undefined : tryLock(records);
  try {
    const live = dryRun ? readLockHolder(records) !== undefined : lock === undefined;
    const history = readHistory(workspace);
    let whole: Journey[] | undefined;
    const readJourneys = (): Journey[] => (whole ??= readWholeJourneys({ repository, notice: () => {} }));
    for (const worktree of listWorktrees(workspace).filter(({ path }) => isOld(path))) {
      const { path } = worktree;
      const item = { kind: "worktree", path } as const;
      const reason = live ? "A run is going." : await findReasonToKeep(worktree, readJourneys);
      if (reason) {
        cleaning.kept.push({ ...item, reason });
        continue;
      }
      cleaning.removed.push({ ...item, bytes: measureSize(path) });
      if (dryRun) continue;
      worktree.remove();
    }

    const cache = cacheFolderIn(worktreesFolder(repository));
    if (!live && existsSync(cache) && isOld(cache)) {
      cleaning.removed.push({ kind: "cache", path: cache, bytes: measureSize(cache) });
      if (!dryRun) removeTree(cache);
    }

    const landed = history.journeys.filter(({ phase }) => phase === "landed").map(({ id }) => id);
    const outputs = [...landed, ...(live ? [] : LOOSE_OUTPUT)].map((name) => join(records, "output", name));
    for (const path of outputs.filter((each) => existsSync(each) && isOld(each))) {
      cleaning.removed.push({ kind: "output", path, bytes: measureSize(path) });
      if (!dryRun) rmSync(path, { recursive: true, force: true });
    }
    return cleaning;
  } finally {
    lock?.release();
  }
}

function tryLock(records: string): Lock | undefined {
  try {
    return new Lock(records);
  } catch (error) {
    if (error instanceof LockHeld) return undefined;
    throw error;
  }
}

/** The worktrees are only inspected or removed, so they need no base. */
function listWorktrees(workspace: Workspace): Worktree[] {
  const folder = worktreesFolder(workspace.repository);
  const context = {
    ...workspace,
    base: "",
    processes: new ProcessRegistry(processRegistryFolder(workspace.repository.records)),
    signal: new AbortController().signal,
    setups: new Queue(),
  };
  return loadWorktrees(context, folder);
}

async function findReasonToKeep(
  worktree: Worktree,
  readJourneys: () => readonly Journey[],
): Promise<string | undefined> {
  const { context } = worktree;
  if (!worktree.exists()) return "Git no longer knows it, so what it holds cannot be checked.";
  if (worktree.editing || !context.processes.isEmpty())
    return "A killed run may have left work in it. `lineage run` saves that.";
  if (existsSync(join(worktree.adminFolder, "locked"))) return "It is locked, by `git worktree lock`.";
  if (isThrowaway(worktree)) return undefined;

  const { git } = worktree;
  const own = await worktree.readHead();
  const head = worktree.clone.readHead()?.commit ?? own;
  const onNoBranch = `It holds the commit ${head.slice(0, 7)}, which is on no branch.`;
  if (!(await context.repository.resolveCommit(head))) return onNoBranch;
  const dirty = await worktree.listDirtyFiles();
  if (dirty.length > 0) return `It has uncommitted changes: ${listed(dirty)}`;
  if (await git.run(["for-each-ref", "--count=1", "--contains", own])) return undefined;
  // Landing squashes a task's own commits, so they are on no branch and still need no keeping.
  const superseded = readJourneys().some(
    (journey) =>
      (journey.phase === "landed" || awaitsMerge(journey)) &&
      (journey.commit === own || journey.visits.some(({ work }) => work?.commit === own)),
  );
  return superseded ? undefined : onNoBranch;
}

export function isIdle(path: string, seconds: number): boolean {
  return seconds === 0 || readLastUsed(path) <= Date.now() - seconds * 1000;
}

/** A folder's mtime does not change when a file in it is written, so its files' times count too. */
function readLastUsed(path: string): number {
  const stat = lstatSync(path);
  const inside = stat.isDirectory() ? readdirSync(path).map((name) => join(path, name)) : [];
  return [...inside, `${path}.json`].reduce(
    (latest, each) => Math.max(latest, lstatSync(each, { throwIfNoEntry: false })?.mtimeMs ?? 0),
    stat.mtimeMs,
  );
}

export function measureSize(path: string): number {
  const stat = lstatSync(path, { throwIfNoEntry: false });
  if (!stat?.isDirectory()) return stat?.size ?? 0;
  return readdirSync(path).reduce((sum, name) => sum + measureSize(join(path, name)), 0);
}
