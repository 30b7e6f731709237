/** Reverts a landed task: one tested commit takes its work out, unticks it, and logs it as parked. */
import { join } from "node:path";
import { revertMessage, revertSubjectOf } from "../../core/commit/revert.ts";
import type { LoggedEntry } from "../../core/log/entry.ts";
import { revertOf } from "../../core/log/revert.ts";
import { branchOf, type Task } from "../../core/task.ts";
import { listed, oneLine, quoted } from "../../core/text.ts";
import { readBaseTip } from "../../repo/context.ts";
import { chooseMessage } from "../../repo/git/hooks.ts";
import { createProposalDestination, type Destination } from "../../repo/landing/destination.ts";
import { findLandedWork, type LandedWork } from "../../repo/landing/landed-work.ts";
import { landRevert, type RevertCandidate, type RevertRequest } from "../../repo/landing/revert.ts";
import { shareBranch, sharesBranch, updateBranch } from "../../repo/log/branch-writes.ts";
import { InputError } from "../../system/input-error.ts";
import { mask } from "../../system/secrets/mask.ts";
import { entryMessage } from "../commit-message.ts";
import type { Run } from "../context.ts";
import { findRevertBranch, offerRevert } from "./offer.ts";
import { prepareUnticks, reopenTask, revertNewsOf } from "./reopen.ts";
import { findRevertTarget } from "./target.ts";

export interface RevertOutcome {
  task: string;
  reverted: string;
  commit: string | null;
  files: string[];
  entry: string;
  branch: string | null;
  url: string | null;
  dependants: string[];
}

const SLOT = "revert";

/**
 * Throws an InputError or a NeedsHumanError if the task cannot be reverted, and the base is then as it was. Once the
 * commit is on the base, calling this again does what a kill or a merge has left undone in the backlog.
 */
export async function revertTask(run: Run, name: string, why: string): Promise<RevertOutcome> {
  const { config, base } = run;
  const { task, landed, commit, isClosed, dependants } = await findRevertTarget(run, name);
  const tip = await readBaseTip(run);
  const log = await run.log.readAll(tip);
  const work = await findLandedWork(run, tip, landed, { log, commit });
  const unticks = await prepareUnticks(run, task, work.parent);
  const outcome = { task: task.id, reverted: work.commit, branch: null, url: null, dependants };

  const earlier = revertOf(log, landed);
  if (earlier) {
    await reopenTask(run, task, unticks, revertNewsOf(work.commit, why));
    if (isClosed) return { ...outcome, commit: null, files: earlier.files, entry: earlier.path };
    throw new InputError({
      cause: `Task ${task.id} is already reverted. ${earlier.path} says why.`,
      fix: `To have it built again: lineage retry ${quoted(task.id)}`,
    });
  }

  const branch = config.proposes ? await findRevertBranch(run, task) : undefined;
  await branch?.remote?.requirePublished(base, tip);
  const destination = branch ? createProposalDestination(run) : run.destination;
  const made = await commitRevert(run, destination, task, { landed, work, why, unticks });
  await updateBranch(run);
  // A clone that had the commit without its entry would not know that the task is parked.
  if (sharesBranch(run)) await shareBranch(run, tip);
  else if (config.log === "branch" && (await run.repository.listRemotes()).length > 0)
    run.notice(
      "When you push this, run `lineage sync` too, so that other clones learn why the task is parked.",
    );
  await noteWhatStays(run, landed, work);
  const result = { ...outcome, commit: made.commit, files: made.work.files, entry: made.entry };
  if (!branch) {
    await reopenTask(run, task, unticks, revertNewsOf(work.commit, why));
    return result;
  }
  const url = await offerRevert(run, branch, made.commit);
  const isOnlyTick = unticks.length > 0 && made.edits.length > 0 && !run.backlog?.close;
  if (task.source === "backlog" && !isOnlyTick)
    run.notice(`Once that is merged, run this again to open the task in ${run.backlog?.name}.`);
  return { ...result, branch: branch.name, url };
}

async function commitRevert(
  run: Run,
  destination: Destination,
  task: Task,
  request: Omit<RevertRequest, "message">,
): Promise<RevertCandidate> {
  await destination.requireOpen();
  run.onProgress({ type: "stage", text: `Testing ${run.base} without task ${task.id}` });
  const output = join(run.repository.records, "output", "revert.log");
  try {
    // The task's own work may have broken set-up, so only the tests of the new commit count.
    const { setup } = await run.worktrees.take(SLOT, { commit: await readBaseTip(run) }, output);
    const message = await chooseMessage(setup.worktree, await listMessages(run, task, request));
    const result = await landRevert(setup, destination, { ...request, message });
    if ("commit" in result) return result;
    throw new InputError({ ...result, cause: `Task ${task.id} was not reverted: ${result.cause}` });
  } finally {
    await run.worktrees.release(SLOT);
  }
}

/** The usual message, and then one in the form of the project's other commits, for a hook that knows no reverts. */
async function listMessages(
  run: Run,
  task: Task,
  { work, why }: Pick<RevertRequest, "work" | "why">,
): Promise<string[]> {
  const isPart = work.otherFiles.length > 0;
  const heads = [
    revertSubjectOf(work.subject, isPart ? mask(task.title) : undefined),
    await entryMessage(run, `Revert: ${oneLine(task.title, 200)}`),
  ];
  // Wrapping could split a secret, which would then not be recognised.
  return heads.map((head) =>
    revertMessage(head, { task: task.id, commit: work.commit, isPart, why: mask(why) }),
  );
}

async function noteWhatStays(
  { repository, notice }: Run,
  { task }: LoggedEntry,
  { commit, otherFiles }: LandedWork,
): Promise<void> {
  if (otherFiles.length > 0)
    notice(
      `${commit.slice(0, 10)} also changed ${listed(otherFiles)}. That was not the task's work, and stays.`,
    );
  const branch = task && branchOf(task);
  if (branch && ((await repository.readTip(branch)) ?? (await repository.readRemoteTip(branch))))
    notice(
      `${branch} still has the old work, here or on a remote. Delete that branch, or a retry starts from it.`,
    );
}
