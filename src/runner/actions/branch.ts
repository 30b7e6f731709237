/** Performs the actions that move a task's branch with no agent: `prepare`, `adopt` and `save`. */

import type { Journey, Visit } from "../../core/journey/state.ts";
import type { Work } from "../../core/task.ts";
import { oneLine } from "../../core/text.ts";
import { refusalOf } from "../../repo/git/hooks.ts";
import { withTrailer } from "../../repo/landing/landing.ts";
import { forkPoint, rebaseOnto } from "../../repo/landing/rebase.ts";
import { Obstacle } from "../../repo/obstacle.ts";
import { baseTip, branchIn } from "../../repo/site.ts";
import { type Saved, saveWork } from "../../repo/worktree/save.ts";
import { commitMessage, type Run } from "../context.ts";
import { releaseApproaches, worktreeOf } from "./task-worktree.ts";

export async function baseOfWork(run: Run, branch: string, work: Work | null): Promise<string> {
  return forkPoint(run.repository, branch, await baseTip(run), work?.base);
}

/** A task that is taken up again sees what has reached the base meanwhile, unless that conflicts. */
export async function prepare(run: Run, journey: Journey): Promise<Work> {
  const setup = await worktreeOf(run, journey);
  const { worktree, hooks } = setup;
  const branch = branchIn(run, journey.task.id);
  const message = commitMessage(run.config, journey.task);
  const refusal = hooks && (await refusalOf(worktree, hooks, withTrailer(message, journey.task)));
  if (refusal) {
    throw new Obstacle(
      `The commit-msg hook refuses "${oneLine(message, 100)}": ${oneLine(refusal.output, 300)} Change the task's title or \`commit_message\`, and run again.`,
    );
  }
  const from = await baseOfWork(run, branch, journey.work);
  const { work } = await rebaseOnto(worktree, branch, from, await baseTip(run), { keepConflicts: false });
  if (work.base !== from) await setup.run();
  return work;
}

export async function adopt(run: Run, journey: Journey, { work }: Visit): Promise<Work> {
  if (!work) throw new Error("A race was won with no work");
  await releaseApproaches(run, journey);
  const setup = await worktreeOf(run, journey);
  await setup.worktree.switchTo({ branch: branchIn(run, journey.task.id), commit: work.commit });
  await setup.run();
  return work;
}

export async function save(run: Run, journey: Journey, visit: Visit): Promise<Saved> {
  const { worktree } = await worktreeOf(run, journey, visit);
  const branch = branchIn(run, journey.task.id, visit.approach);
  return saveWork(worktree, branch, await baseOfWork(run, branch, visit.work));
}
