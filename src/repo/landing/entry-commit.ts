/** Commits an entry to the base on its own, with no work: for a parked task, or a wait that has closed. */
import { isGreen } from "../../core/check.ts";
import type { Entry } from "../../core/log/entry.ts";
import { readBaseTip } from "../context.ts";
import { NeedsHumanError } from "../needs-human-error.ts";
import type { Slot } from "../worktree/slot.ts";
import { fastForward } from "./fast-forward.ts";
import { writeEntry } from "./harness-files.ts";
import { stageHarnessFiles, testOnBase, updateCheckout } from "./landing.ts";

type EntryCommitResult = { path: string } | { why: string };

const MAX_TRIES = 5;

/**
 * Returns the entry's path, or why it could not go on the base. It runs no hook, and returns what would
 * otherwise be a NeedsHumanError as that reason.
 */
export async function commitEntry(setup: Slot, entry: Entry, message: string): Promise<EntryCommitResult> {
  const { context } = setup.worktree;
  if (context.config.remote === null || context.scratch)
    return context.landings.join(() => putOnBase(setup, entry, message));
  // With a remote, the base only follows the remote's. A local commit on it would end up in every task's
  // pushed branch, so the entry is left uncommitted.
  const { path } = writeEntry(context.repository.root, entry, []);
  context.notice(
    `${path} is in your checkout, uncommitted. It counts here, and in other clones once you push it.`,
  );
  return { path };
}

async function putOnBase(setup: Slot, entry: Entry, message: string): Promise<EntryCommitResult> {
  const { worktree } = setup;
  const { context } = worktree;
  try {
    for (let tries = 0; tries < MAX_TRIES; tries++) {
      const tip = await readBaseTip(context);
      await worktree.switchTo({ commit: tip });
      const { path, edits } = await stageHarnessFiles(worktree, tip, entry, []);
      const commit = await worktree.git.commitTree(await worktree.git.run(["write-tree"]), [tip], message);
      await worktree.switchTo({ commit });
      const isGreenAt = async (tested: string): Promise<boolean> =>
        isGreen(await testOnBase(setup, tested, tip));
      if (!(await isGreenAt(commit)) && (await isGreenAt(tip))) return { why: "it would turn the tests red" };
      if (!(await fastForward(context, tip, commit, edits))) continue;
      await updateCheckout(context, null, await context.log.readAll(commit));
      return { path };
    }
    return { why: "the base kept moving" };
  } catch (error) {
    if (error instanceof NeedsHumanError) return { why: error.message };
    throw error;
  }
}
