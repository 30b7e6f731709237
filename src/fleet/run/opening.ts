/** What a local run does before its first task, done in the starting clone for a fleet's. */

import { isOffered } from "../../core/proposal/proposal.ts";
import type { TaskStatus } from "../../core/status.ts";
import { branchOf } from "../../core/task.ts";
import { oneLine } from "../../core/text.ts";
import type { RefMove, Remote } from "../../repo/git/remote.ts";
import { fitToPush } from "../../repo/landing/outgoing.ts";
import { Obstacle } from "../../repo/obstacle.ts";
import { Worktrees } from "../../repo/worktree/worktrees.ts";
import type { Run } from "../../runner/context.ts";
import { catchUp, takeInMerged } from "../../runner/host.ts";
import { closeWaits } from "../../runner/waits.ts";
import { InputError } from "../../system/input-error.ts";
import { headOf, newestOf, OWN_REFS, ownRef, spentRefs } from "../core/refs.ts";
import type { Ground } from "../ground.ts";

/** Ends the journeys that people have merged, and closes the waits whose checks pass. The base must be the remote's. */
export async function openRun(run: Run, { remote }: Ground): Promise<void> {
  await takeInMerged(run);
  await removeSpent(run, remote);
  const pushing: Run = { ...run, moveBase: (from, to) => moveBase(run, remote, from, to) };
  pushing.worktrees = new Worktrees(pushing);
  await closeWaits(pushing).finally(() => pushing.worktrees.close());
}

/** The remote's base moves first, so that a refusal leaves no commit here for the user to push. */
async function moveBase(run: Run, remote: Remote, from: string, to: string): Promise<boolean> {
  const refusal = await remote.push(run.base, from, to).catch((error: unknown) => {
    if (error instanceof InputError) return error;
    throw error;
  });
  await remote.fetch(run.base);
  await catchUp(run, remote);
  if (refusal && (await run.repository.tipOf(run.base)) === from)
    throw new Obstacle(oneLine(refusal.message));
  return !refusal;
}

/** No worker saw the end of a task that a person merged, and one may have died before it could tidy up. */
async function removeSpent({ config, journal }: Run, remote: Remote): Promise<void> {
  const leases = new Set(await remote.refsUnder(OWN_REFS));
  const refs = journal.history.journeys
    .filter(({ task }) => leases.has(ownRef("leases", task.id)))
    .filter((journey) => journey.phase === "landed" && journal.history.journeyOf(journey.task.id) === journey)
    .flatMap((journey) => spentRefs(config.line, journey));
  if (refs.length === 0) return;
  const tips = await remote.tipsOf(refs);
  const moves = refs.map((ref, index) => ({ ref, from: tips[index] ?? null, to: null }));
  await remote.move(
    moves.filter(({ from }) => from !== null),
    { hooks: false },
  );
}

/** Gives the workers what a local run has proposed, or has since done to a proposal. */
export async function pushProposals(
  run: Run,
  { remote }: Ground,
  statuses: readonly TaskStatus[],
): Promise<void> {
  for (const { task, state, journey } of statuses) {
    const newest = state !== "done" && journey && newestOf(journey);
    const [branch, ref] = [branchOf(task.id), ownRef("work", task.id)];
    const own = newest && (await run.repository.tipOf(branch));
    if (!newest || !own || !(await run.repository.commitOf(newest))) continue;
    const [carried = null, offered = null] = await remote.tipsOf([ref, headOf(task.id)]);
    if (carried === newest) continue;
    const to = own === newest ? await fitToPush(run, branch, newest, null) : newest;
    const moves: RefMove[] = to ? [{ ref, from: carried, to }] : [];
    // A worker would take a branch that the remote lacks for one that a person has deleted.
    if (run.config.remote === null && isOffered(journey) && carried === null && offered === null)
      moves.push({ ref: headOf(task.id), from: null, to: newest });
    if (moves.length > 0) await remote.move(moves);
  }
}
