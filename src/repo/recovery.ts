/** Makes the repository whole after a run that was killed, at whatever instant. Safe to repeat, and to kill. */
import { existsSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { temporaryPathOf } from "../system/text-file.ts";
import { gitFolderOf } from "./git/checkout.ts";
import { awaitOrphans, locksIn, removeStale } from "./git/debris.ts";
import { Git } from "./git/git.ts";
import { settleMove } from "./landing/fast-forward.ts";
import { summaryEdit } from "./landing/harness-files.ts";
import { forgetMove, MOVE_MS, type Move, TIME_SLACK_MS, unfinishedMove } from "./landing/move.ts";
import type { Site } from "./site.ts";
import type { Worktrees } from "./worktree/worktrees.ts";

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
  const taken = stat ? (stat.birthtimeMs || stat.mtimeMs) - began : -Infinity;
  return taken >= -TIME_SLACK_MS && taken < MOVE_MS ? [index, ...refs] : refs;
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
  await settleMove(repository, { ...move, spared }, moved ? "moved" : "cut-off", [summary]);
}
