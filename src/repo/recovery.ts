/** Cleans up what a killed run left half-done in git. It is safe to repeat, and to kill at any point. */
import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { listProcesses, readWorkingDirectory, wasStartedWith } from "../system/process/table.ts";
import { temporaryPathOf } from "../system/text-file.ts";
import type { RepoContext } from "./context.ts";
import { Git, gitEnvironment, OWNER_PID_VARIABLE } from "./git/git.ts";
import { findGitFolder } from "./git/git-folder.ts";
import {
  type BaseMove,
  deleteMoveRecord,
  MAX_MOVE_MS,
  readUnfinishedMove,
  TIME_SLACK_MS,
} from "./landing/base-move.ts";
import { finishMove } from "./landing/fast-forward.ts";
import { summaryEdit } from "./landing/harness-files.ts";
import type { Worktrees } from "./worktree/worktrees.ts";

const POLL_MS = 20;
const MAX_WAIT_MS = 30_000;
/** Git locks a ref or its config for only milliseconds, so a lock this old belongs to a dead process. */
const STALE_MS = 2000;

/** `killed` is the process id of the previous run, if that one did not exit cleanly. */
export async function recoverRepository(
  context: RepoContext,
  worktrees: Worktrees,
  killed: number | undefined,
): Promise<void> {
  const { repository, config, base } = context;
  const { root, gitFolder } = repository;
  const move = readUnfinishedMove(repository);
  if (killed !== undefined) {
    await waitForOrphanedGit([root, worktrees.folder, ...(move ? [move.checkout] : [])]);
    const shared = ["packed-refs", "config", `refs/heads/${base}`].map((name) =>
      join(gitFolder, `${name}.lock`),
    );
    await removeStaleLocks([
      ...shared,
      join(gitFolder, "packed-refs.new"),
      ...findLocks(join(gitFolder, "refs/heads/lineage")),
      ...findLocks(join(gitFolder, "refs/heads/lineage-experiment")),
      ...(move ? findMoveLocks(move) : []),
    ]);
    for (const path of [config.notes, config.backlog])
      if (path !== null) rmSync(temporaryPathOf(join(root, path), killed), { force: true });
  }
  if (move) await recoverMove(context, move);
  await worktrees.recoverMoved();
  await worktrees.recover();
}

/**
 * The lock files that an interrupted move of the base may have left in the checkout. `index.lock` counts only
 * if it was made during the move: a git command of the user's can hold that one for long.
 */
function findMoveLocks({ checkout, began }: BaseMove): string[] {
  const [index = "", ...refs] = ["index", "HEAD", "ORIG_HEAD"].map((name) =>
    join(findGitFolder(checkout), `${name}.lock`),
  );
  const stat = statSync(index, { throwIfNoEntry: false });
  const lockedAfterMs = stat ? (stat.birthtimeMs || stat.mtimeMs) - began : -Infinity;
  return lockedAfterMs >= -TIME_SLACK_MS && lockedAfterMs < MAX_MOVE_MS ? [index, ...refs] : refs;
}

/**
 * Completes an interrupted move if the branch had already moved, and otherwise undoes it. The task is not
 * ticked in the user's copy of the backlog here: its landing is still due, and does that when it is repeated.
 */
async function recoverMove(context: RepoContext, move: BaseMove): Promise<void> {
  const { repository, config, log } = context;
  const onBase = existsSync(move.checkout) && (await new Git(move.checkout).readBranch()) === move.base;
  const tip =
    onBase && (await repository.resolveCommit(move.to)) ? await repository.readTip(move.base) : null;
  if (tip === null) return deleteMoveRecord(repository);
  const moved = await repository.git.isAncestor(move.to, tip);
  const spared = await repository.git.listChanged(moved ? move.to : move.from, tip);
  const summary = summaryEdit(config.notes, await log.readCommitted(tip));
  await finishMove(repository, { ...move, spared }, moved ? "moved" : "interrupted", [summary]);
}

/**
 * Waits for git commands that a killed run started in these folders and that are still running. They are not
 * killed, since git leaves the repository consistent only when it exits by itself.
 */
async function waitForOrphanedGit(folders: readonly string[]): Promise<void> {
  const isOrphan = ({ pid, parent, group }: { pid: number; parent: number; group: number }): boolean =>
    pid === group &&
    folders.some((folder) => `${readWorkingDirectory(pid)}/`.startsWith(`${folder}/`)) &&
    wasStartedWith(pid, "cmdline", "git\0") &&
    wasStartedWith(pid, "environ", `${OWNER_PID_VARIABLE}=`) &&
    !wasStartedWith(pid, "environ", `${OWNER_PID_VARIABLE}=${gitEnvironment(parent)[OWNER_PID_VARIABLE]}\0`);
  const deadline = performance.now() + MAX_WAIT_MS;
  while (listProcesses().some(isOrphan) && performance.now() < deadline) await sleep(POLL_MS);
}

/** The lock files in a folder and below it. */
function findLocks(folder: string): string[] {
  try {
    return readdirSync(folder, { recursive: true, encoding: "utf8" })
      .filter((name) => name.endsWith(".lock"))
      .map((name) => join(folder, name));
  } catch {
    return [];
  }
}

/**
 * Removes lock files once they are stale. The user's own git commands take the same locks, so a fresh one is
 * first given time to be released.
 */
async function removeStaleLocks(locks: readonly string[]): Promise<void> {
  const deadline = performance.now() + STALE_MS;
  for (const lock of locks) {
    for (
      let stat = statSync(lock, { throwIfNoEntry: false });
      stat;
      stat = statSync(lock, { throwIfNoEntry: false })
    ) {
      if (Date.now() - stat.mtimeMs >= STALE_MS) rmSync(lock, { force: true });
      else if (performance.now() > deadline + STALE_MS) break;
      else await sleep(POLL_MS);
    }
  }
}
