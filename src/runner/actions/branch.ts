/** Performs the actions that move a task's branch with no agent: `prepare`, `adopt` and `save`. */

import type { Journey, Visit } from "../../core/journey/state.ts";
import type { Work } from "../../core/task.ts";
import { oneLine } from "../../core/text.ts";
import { branchIn, readBaseTip } from "../../repo/context.ts";
import { tryMessages } from "../../repo/git/hooks.ts";
import { findForkPoint, rebaseOnto } from "../../repo/landing/rebase.ts";
import { NeedsHumanError } from "../../repo/needs-human-error.ts";
import { type SavedWork, saveWork } from "../../repo/worktree/save.ts";
import { listMessages, trailersOf } from "../commit-message.ts";
import type { Run } from "../context.ts";
import { ensureWorktree, releaseApproaches } from "./task-worktree.ts";

export async function findWorkBase(run: Run, branch: string, work: Work | null): Promise<string> {
  return findForkPoint(run.repository, branch, await readBaseTip(run), work?.base);
}

/** A task that is taken up again sees what has reached the base meanwhile, unless that conflicts. */
export async function prepareBranch(run: Run, journey: Journey): Promise<{ work: Work; edited?: true }> {
  const setup = await ensureWorktree(run, journey);
  const { worktree, hooks } = setup;
  const branch = branchIn(run, journey.task);
  const messages = await listMessages(run, journey.task, { trailers: trailersOf(journey.task) });
  const refusal = await tryMessages(worktree, hooks, messages);
  if (refusal) {
    throw new NeedsHumanError(
      `The commit-msg hook refuses "${oneLine(messages[0]?.split("\n")[0] ?? "", 100)}": ${oneLine(refusal.output, 300)} Change the task's title or \`commit_message\`, and run again.`,
    );
  }
  const from = await findWorkBase(run, branch, journey.work);
  const { tree } = await run.repository.readCommit(`refs/heads/${branch}`);
  const work = await rebaseOnto(worktree, branch, from, await readBaseTip(run));
  if (work.base !== from) await setup.run();
  return journey.work && journey.work.tree !== tree ? { work, edited: true } : { work };
}

export async function adoptWinner(run: Run, journey: Journey, { work }: Visit): Promise<Work> {
  if (!work) throw new Error("A race was won with no work");
  await releaseApproaches(run, journey);
  const setup = await ensureWorktree(run, journey);
  await setup.worktree.switchTo({ branch: branchIn(run, journey.task), commit: work.commit });
  await setup.run();
  return work;
}

export async function saveVisit(run: Run, journey: Journey, visit: Visit): Promise<SavedWork> {
  const { worktree } = await ensureWorktree(run, journey, visit);
  const branch = branchIn(run, journey.task, visit.approach);
  return saveWork(worktree, branch, await findWorkBase(run, branch, visit.work));
}
