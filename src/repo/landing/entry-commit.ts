/** Commits an entry on its own, with no work: for a parked task, or a wait that has closed. */

import { isGreen } from "../../core/check.ts";
import { type Entry, entryPath } from "../../core/log/entry.ts";
import { mask } from "../../system/secrets/mask.ts";
import { type RepoContext, readBaseTip } from "../context.ts";
import { addToBranch, updateBranch } from "../log/branch-writes.ts";
import type { Slot } from "../worktree/slot.ts";
import { type CandidateWithEntry, stageHarnessFiles, testCandidate } from "./commit.ts";
import type { Destination } from "./destination.ts";
import { writeEntry } from "./harness-files.ts";
import { type Change, landChange } from "./speculate.ts";

interface EntryRequest {
  entry: Entry;
  /** These two are used only for a commit on the base. */
  message: string;
  takeSlot: () => Promise<Slot>;
}

type EntryCommitResult = { path: string } | { why: string };

const MAX_TRIES = 5;

/**
 * Returns the entry's path, or why it could not be committed. It runs no hook. Throws a
 * NeedsHumanError for what a person can clear away, such as a rebase.
 */
export async function commitEntry(
  context: RepoContext,
  destination: Destination,
  { entry, message, takeSlot }: EntryRequest,
): Promise<EntryCommitResult> {
  if (context.config.log === "branch") return putOnBranch(context, destination, entry);
  if (context.config.remote === null || context.scratch)
    return putOnBase(await takeSlot(), destination, entry, message);
  // With a remote, the base only follows the remote's. A local commit on it would end up in every task's
  // pushed branch, so the entry is left uncommitted.
  const { path } = writeEntry(context.repository.root, entry, []);
  context.notice(
    `${path} is in your checkout, uncommitted. It counts here, and in other clones once you push it.`,
  );
  return { path };
}

/** The base does not move, so nothing is tested. */
async function putOnBranch(
  context: RepoContext,
  destination: Destination,
  entry: Entry,
): Promise<EntryCommitResult> {
  await addToBranch(context, await readBaseTip(context), [entry]);
  await updateBranch(context);
  await destination.updateCheckout([]);
  return { path: entryPath(mask(entry)) };
}

async function putOnBase(
  slot: Slot,
  destination: Destination,
  entry: Entry,
  message: string,
): Promise<EntryCommitResult> {
  const change = entryChange(slot, entry, message);
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const outcome = await landChange(destination, change, slot.worktree.signal);
    if (outcome.kind === "failed") return { why: outcome.failure };
    if (outcome.kind === "overtaken") continue;
    await destination.updateCheckout([]);
    return { path: outcome.made.entry };
  }
  return { why: "the base kept moving" };
}

/** An entry may go on a base that is red already. */
function entryChange(slot: Slot, entry: Entry, message: string): Change<CandidateWithEntry, string> {
  const { worktree } = slot;
  return {
    name: entryPath(entry),
    files: [],
    async make(parent) {
      await worktree.switchTo({ commit: parent });
      const staged = await stageHarnessFiles(worktree, parent, { entry, ticks: [], summary: true });
      const commit = await worktree.git.commitTree(await worktree.git.run(["write-tree"]), [parent], message);
      await worktree.switchTo({ commit });
      return { ...staged, commit, parent };
    },
    async test(made, signal) {
      const check = await testCandidate(slot, made, made.parent, signal);
      return isGreen(check) || check.commit === made.parent
        ? made
        : { failure: "it would turn the tests red" };
    },
  };
}
