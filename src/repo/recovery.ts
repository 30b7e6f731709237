/** Makes the repository whole after a run that was killed, at whatever instant. Safe to repeat, and to kill. */
import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { carries, directoryOf, processRows } from "../system/process/table.ts";
import { temporaryPathOf } from "../system/text-file.ts";
import { gitFolderOf } from "./git/checkout.ts";
import { GIT_MARK, Git, gitEnvironment } from "./git/git.ts";
import { settleMove } from "./landing/fast-forward.ts";
import { summaryEdit } from "./landing/harness-files.ts";
import { forgetMove, MOVE_MS, type Move, TIME_SLACK_MS, unfinishedMove } from "./landing/move.ts";
import type { Site } from "./site.ts";
import type { Worktrees } from "./worktree/worktrees.ts";

const POLL_MS = 20;
const MAX_WAIT_MS = 30_000;
/** Git holds the lock of a ref or of its settings for a few milliseconds. One this old has no holder. */
const STALE_MS = 2000;

/** `killed` is the process id of the run before this one, if it did not end in good order. */
export async function recover(site: Site, worktrees: Worktrees, killed: number | undefined): Promise<void> {
  const { repository, config, base } = site;
  const { root, gitFolder } = repository;
  const move = unfinishedMove(repository);
  if (killed !== undefined) {
    await awaitOrphans([root, worktrees.folder, ...(move ? [move.checkout] : [])]);
    const shared = ["packed-refs", "config", `refs/heads/${base}`].map((name) =>
      join(gitFolder, `${name}.lock`),
    );
    await removeStale([
      ...shared,
      join(gitFolder, "packed-refs.new"),
      ...locksIn(join(gitFolder, "refs/heads/lineage")),
      ...locksIn(join(gitFolder, "refs/heads/lineage-experiment")),
      ...(move ? locksOf(move) : []),
    ]);
    for (const path of [config.notes, config.backlog])
      if (path !== null) rmSync(temporaryPathOf(join(root, path), killed), { force: true });
  }
  if (move) await finishMove(site, move);
  await worktrees.recoverMoved();
  await worktrees.recover();
}

function locksOf({ checkout, began }: Move): string[] {
  const [index = "", ...refs] = ["index", "HEAD", "ORIG_HEAD"].map((name) =>
    join(gitFolderOf(checkout), `${name}.lock`),
  );
  const stat = statSync(index, { throwIfNoEntry: false });
  const lockedAfterMs = stat ? (stat.birthtimeMs || stat.mtimeMs) - began : -Infinity;
  return lockedAfterMs >= -TIME_SLACK_MS && lockedAfterMs < MOVE_MS ? [index, ...refs] : refs;
}

/** The user's tick is not made here: the landing is still due, and makes it. */
async function finishMove(site: Site, move: Move): Promise<void> {
  const { repository, config, log } = site;
  const onBase = existsSync(move.checkout) && (await new Git(move.checkout).branch()) === move.base;
  const tip = onBase && (await repository.commitOf(move.to)) ? await repository.tipOf(move.base) : null;
  if (tip === null) return forgetMove(repository);
  const moved = await repository.git.isAncestor(move.to, tip);
  const spared = await repository.git.changedBetween(moved ? move.to : move.from, tip);
  const summary = summaryEdit(config.notes, await log.committed(tip));
  await settleMove(repository, { ...move, spared }, moved ? "moved" : "interrupted", [summary]);
}

/** They are waited for and not stopped, since each leaves the repository whole only if it ends by itself. */
async function awaitOrphans(folders: readonly string[]): Promise<void> {
  const isOrphan = ({ pid, parent, group }: { pid: number; parent: number; group: number }): boolean =>
    pid === group &&
    folders.some((folder) => `${directoryOf(pid)}/`.startsWith(`${folder}/`)) &&
    carries(pid, "cmdline", "git\0") &&
    carries(pid, "environ", `${GIT_MARK}=`) &&
    !carries(pid, "environ", `${GIT_MARK}=${gitEnvironment(parent)[GIT_MARK]}\0`);
  const deadline = performance.now() + MAX_WAIT_MS;
  while (processRows().some(isOrphan) && performance.now() < deadline) await sleep(POLL_MS);
}

/** The lock files in a folder and below it. */
function locksIn(folder: string): string[] {
  try {
    return readdirSync(folder, { recursive: true, encoding: "utf8" })
      .filter((name) => name.endsWith(".lock"))
      .map((name) => join(folder, name));
  } catch {
    return [];
  }
}

/** For locks that the user's own git commands take too. Each is given the time to go by itself. */
async function removeStale(locks: readonly string[]): Promise<void> {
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
