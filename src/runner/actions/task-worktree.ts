/** The worktree in which a visit works, with its branch made and set up on first use. */
import type { Journey, Visit } from "../../core/journey/state.ts";
import { proposalsOf } from "../../core/proposal/proposal.ts";
import { branchIn, readBaseTip } from "../../repo/context.ts";
import { readLocalBranchState, withdrawProposal } from "../../repo/landing/propose.ts";
import { NeedsHumanError } from "../../repo/needs-human-error.ts";
import type { Slot } from "../../repo/worktree/slot.ts";
import { outputFile, type Run } from "../context.ts";

export async function ensureWorktree(run: Run, journey: Journey, visit?: Visit): Promise<Slot> {
  const branch = branchIn(run, journey.task, visit?.approach);
  const log = outputFile(run.repository.records, journey, visit?.number ?? 0, "commands");
  const held = run.worktrees.find(branch);
  const work = visit?.work ?? journey.work;
  if (held?.worktree.exists()) {
    // The user may have deleted the branch from under it. The files are still here.
    if (work && !(await run.repository.readTip(branch)))
      await run.repository.git.run(["update-ref", `refs/heads/${branch}`, work.commit]);
    held.worktree.commandLog = log;
    return held;
  }
  await run.worktrees.release(branch);
  const anew = visit?.approach !== undefined && visit.turns.length === 0 && !visit.turnBegun;
  const exists = !anew && (await run.repository.readTip(branch)) !== null;
  const target = exists ? { branch } : { branch, commit: await findStartCommit(run, branch, work?.commit) };
  const { setup, failure } = await run.worktrees.take(branch, target, log);
  await withdrawProposal(setup.worktree, branch, proposalsOf(journey.visits));
  if (!failure) return setup;
  // The task's own work may have broken set-up, and then only an agent in this worktree can repair it.
  if (work?.files.length) {
    run.notice(`On ${branch}, ${failure.cause}. The task goes on, and the tests will tell.`);
    return setup;
  }
  throw new NeedsHumanError(`${failure.cause}.\n${failure.output.slice(-600)}`.trim(), { pausesRun: true });
}

/** A branch that is missing is made from the last commit that the journal knows, or a remote's copy, or the base. */
async function findStartCommit(run: Run, branch: string, known: string | undefined): Promise<string> {
  const { repository } = run;
  return (
    (known && (await repository.resolveCommit(known))) ||
    (await repository.readRemoteTip(branch)) ||
    readBaseTip(run)
  );
}

/** Frees the worktrees of a race's approaches, whose work is on their branches. */
export async function releaseApproaches(run: Run, journey: Journey): Promise<void> {
  for (const { approach } of journey.visits) {
    if (approach !== undefined) await run.worktrees.release(branchIn(run, journey.task, approach));
  }
}

export async function releaseWorktrees(run: Run, journey: Journey): Promise<void> {
  await releaseApproaches(run, journey);
  await run.worktrees.release(branchIn(run, journey.task));
}

export async function deleteBranches(run: Run, journey: Journey): Promise<void> {
  await releaseWorktrees(run, journey);
  const proposals = proposalsOf(journey.visits);
  // What a person has committed on top of a proposal may not have been merged with it.
  if (
    proposals.length > 0 &&
    (await readLocalBranchState(run.repository, branchIn(run, journey.task), proposals)) === "taken"
  )
    return;
  const branches = new Set(
    [undefined, ...journey.visits.map(({ approach }) => approach)].map((each) =>
      branchIn(run, journey.task, each),
    ),
  );
  for (const branch of branches) run.worktrees.dropClone(branch);
  // Git refuses for a branch that the user has checked out, which is theirs to delete.
  await run.repository.git.attempt(["branch", "-q", "-D", ...branches]);
}
