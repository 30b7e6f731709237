/** Tests a submitted commit at once, in a clean checkout that is removed afterwards, so a run may be going. */
import { type Check, isGreen } from "../core/check.ts";
import { failuresOf } from "../core/proof/results.ts";
import type { Work } from "../core/task.ts";
import { readLockHolder } from "../project/journal/lock.ts";
import { untested } from "../repo/gate/checks.ts";
import { checkCommit, testCommit } from "../repo/proof/suite.ts";
import { withThrowawayCheckout } from "../repo/worktree/throwaway.ts";
import { Queue } from "../system/queue.ts";
import type { TakeOverContext } from "./wait-for-run.ts";

/** A project may take its ports from LINEAGE_SLOT, and a run has the low ones. */
const SLOT_BESIDE_RUN = 99;
/** A process has one folder to test in. */
const turns = new Queue();

export function testSubmission(context: TakeOverContext, base: string, work: Work): Promise<Check> {
  const { test } = context.config;
  if (test === null) return Promise.resolve(untested(work.commit));
  context.onStage(`Testing commit ${work.commit.slice(0, 10)} with \`${test}\``);
  const slot = readLockHolder(context.repository.records) ? SLOT_BESIDE_RUN : 0;
  return turns.join(() =>
    withThrowawayCheckout({ ...context, base }, slot, async (clean) => {
      const tested = await testCommit(clean, work.commit, { base: work.base });
      const { command, result } = tested.check;
      if (command !== test || result !== "failed" || failuresOf(tested).length > 0) return tested.check;
      // A run leaves out the hooks that read the tests' names, if the tests pass only without them.
      const bare = await checkCommit(clean, work.commit, test);
      return isGreen(bare) ? bare : tested.check;
    }),
  );
}
