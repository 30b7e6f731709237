/** Where a tested commit goes: the user's base, an experiment's, a fleet's remote, or a proposal. */

import { Queue } from "../../system/queue.ts";
import { type RepoContext, readBaseTip } from "../context.ts";
import { findRecordPlace } from "../log/record-place.ts";
import { fastForward, requireMovable } from "./fast-forward.ts";
import { applyEdits, areNotesIgnored, type FileEdit, summaryEdit } from "./harness-files.ts";
import { LocalQueue, type QueueClient } from "./queue.ts";

/** A commit that is made to land. */
export interface Candidate {
  commit: string;
  parent: string;
  /** The changes that it makes to the backlog and the notes file. */
  edits: readonly FileEdit[];
  /** Stores what goes with the commit but is not in it. It is called just before delivery, which may still fail. */
  announce?: () => Promise<void>;
}

export interface Destination {
  /** Whether a person merges what is delivered here. */
  readonly proposes: boolean;
  /** Orders the commits that are on their way here. */
  readonly queue: QueueClient;
  /** Returns the commit to build on, which is then in this repository: the queue's `parent`, or else the base's tip. */
  fetchParent(parent: string | null): Promise<string>;
  /** Throws a NeedsHumanError if no commit could be delivered now. */
  requireOpen(): Promise<void>;
  /** False when the base is no longer at the commit's parent. */
  deliver(candidate: Candidate): Promise<boolean>;
  /** Makes the edits in the user's checkout that delivering could not. `ticks` edit the backlog. Safe to repeat. */
  updateCheckout(ticks: readonly FileEdit[]): Promise<void>;
}

/** A destination that has a queue of its own, and leaves the user's checkout alone. */
export function createDestination(context: RepoContext, deliver: Destination["deliver"]): Destination {
  return {
    proposes: false,
    queue: new LocalQueue(),
    fetchParent: async (parent) => parent ?? readBaseTip(context),
    requireOpen: async () => {},
    deliver,
    updateCheckout: async () => {},
  };
}

/** An experiment's own base. */
export function createScratchDestination(context: RepoContext): Destination {
  return createDestination(context, ({ parent, commit }) => fastForward(context, parent, commit, []));
}

/**
 * One task's branch or pull request. It moves no base, so it waits for no other task. The commit is journalled before
 * any branch has it, and the task's next action publishes it.
 */
export function createProposalDestination(context: RepoContext): Destination {
  return { ...createDestination(context, async () => true), proposes: true };
}

/** The base in the user's repository, where they may be working. */
export function createBaseDestination(context: RepoContext): Destination {
  // One landing's edits to the checkout must not meet the next one's merge.
  const checkoutWrites = new Queue();
  return {
    ...createDestination(context, ({ parent, commit, edits }) =>
      checkoutWrites.join(() => fastForward(context, parent, commit, edits)),
    ),
    async requireOpen() {
      await checkoutWrites.join(() => requireMovable(context));
    },
    updateCheckout: (ticks) => checkoutWrites.join(() => updateCheckout(context, ticks)),
  };
}

/** Edits a task that only the user's copy of the backlog has, and writes the summary in an ignored notes file. */
async function updateCheckout(context: RepoContext, ticks: readonly FileEdit[]): Promise<void> {
  const { repository, config, log } = context;
  // If the user is on another branch, editing a tracked file would stop them from switching back to the base.
  const onBase = (await repository.git.readBranch()) === context.base;
  const isUntracked = async ({ path }: FileEdit): Promise<boolean> =>
    !(await repository.git.runOrNull(["ls-files", "--", path]));
  for (const edit of ticks) if (onBase || (await isUntracked(edit))) applyEdits(repository.root, [edit]);
  if (!(await areNotesIgnored(context))) return;
  const tip = await readBaseTip(context);
  applyEdits(repository.root, [
    summaryEdit(config.notes, await log.readAll(tip), await findRecordPlace(context, tip)),
  ]);
}
