/** Hands a person's work on a task's branch back, to be gated, reviewed and landed with no builder. */

import { type Check, describeCheck, isGreen } from "../core/check.ts";
import { creditedPeople } from "../core/commit/credit.ts";
import { proposalsOf } from "../core/proposal/proposal.ts";
import { reportOf } from "../core/report.ts";
import type { TaskStatus } from "../core/status.ts";
import { branchOf, type Task, type Work } from "../core/task.ts";
import { listed, paragraphs, quoted } from "../core/text.ts";
import { findBase, requireTask } from "../project/workspace.ts";
import { readBaseTip } from "../repo/context.ts";
import { findForkPoint } from "../repo/landing/rebase.ts";
import { isWorkFile } from "../repo/log/drift.ts";
import { postDecision, readAllStatuses, requireApplies } from "../runner/decisions.ts";
import { handBack, requireReadyToHandBack } from "../runner/hand-back.ts";
import {
  findSharedCommit,
  listPeopleCommits,
  readGivenCommit,
  saveGivenCommit,
} from "../runner/people-commits.ts";
import { InputError } from "../system/input-error.ts";
import { isAmong } from "../system/paths.ts";
import { type PersonsWords, submittedReport } from "./core/report.ts";
import { testSubmission } from "./test-submission.ts";
import { type TakeOverContext, waitForRun } from "./wait-for-run.ts";

export interface Submission {
  task: Task;
  work: Work;
  people: string[];
  tests: Check;
}

/** Whether a submission applies does not depend on what it says. */
const ANY_SUBMISSION = {
  type: "submitted",
  report: reportOf({ outcome: "done", state: "Any." }),
  people: [] as string[],
} as const;

/** Throws an InputError, and changes nothing, for work that is uncommitted, empty or red. */
export async function submitTask(
  context: TakeOverContext,
  name: string,
  words: PersonsWords,
): Promise<Submission> {
  const { repository } = context;
  const status = await requireSubmittable(context, name);
  const { task, journey } = status;
  const branch = branchOf(task);
  await waitForRun(context, task, false);
  await requireReadyToHandBack(context, status);
  const base = await findBase(context);
  const baseTip = await readBaseTip({ repository, base });
  const work = await requireWork(context, status, baseTip);
  await requireNoHarnessFiles(context, status, work);

  const bases = [baseTip, work.base, (await repository.readRemoteTip(base)) ?? baseTip];
  const given = journey
    ? readGivenCommit(repository, journey.id)
    : await findSharedCommit(repository, branch, await repository.readRemoteTip(branch));
  const commits = await listPeopleCommits(repository, journey ?? { visits: [] }, {
    tip: work.commit,
    bases,
    given,
  });
  const people = creditedPeople(commits.map(({ author }) => author));

  const tests = await testSubmission(context, base, work);
  context.signal.throwIfAborted();
  if (!isGreen(tests))
    throw new InputError({
      cause: paragraphs(`On ${branch}, in a clean checkout, ${describeCheck(tests)}.`, tests.output.trim()),
      fix: `Nothing was submitted. Commit a fix and submit again, or give the task to its builder with \`lineage retry ${quoted(task.id)}\`.`,
    });
  if ((await repository.readTip(branch)) !== work.commit)
    throw new InputError({ cause: `${branch} moved while it was tested.`, fix: "Submit it again." });

  const now = await requireSubmittable(context, task.id);
  await handBack(context, now);
  const id = postDecision(context, now, {
    type: "submitted",
    report: submittedReport(commits, words),
    people,
  });
  if (!journey && given) saveGivenCommit(repository, id, given);
  return { task, work, people, tests };
}

async function requireSubmittable(context: TakeOverContext, name: string): Promise<TaskStatus> {
  const status = requireTask(await readAllStatuses(context), name);
  requireApplies(context, status, ANY_SUBMISSION);
  return status;
}

async function requireWork(
  { repository, config }: TakeOverContext,
  { task, journey }: TaskStatus,
  baseTip: string,
): Promise<Work> {
  const [branch, id] = [branchOf(task), quoted(task.id)];
  if (!(await repository.readTip(branch)))
    throw new InputError({
      cause: `There is no branch ${branch} in this clone.`,
      fix: `Get the task's work with \`lineage take ${id}\`, and commit to it.`,
    });
  const from = await findForkPoint(repository, branch, baseTip, journey?.work?.base);
  const work = await repository.readWork(`refs/heads/${branch}`, from);
  if (work.files.some((path) => isWorkFile(config, path))) return work;
  throw new InputError({
    cause: `${branch} has no change to submit.`,
    fix: `Commit your work to it, or give the task to its builder with \`lineage retry ${id}\`.`,
  });
}

/** The gate would take these edits out, and the branch that has them is deleted once the task lands. */
async function requireNoHarnessFiles(
  { repository: { git }, config }: TakeOverContext,
  { task, journey }: TaskStatus,
  work: Work,
): Promise<void> {
  // A proposal that was declined may have left its own tick and entry on the branch.
  const proposed = proposalsOf(journey?.visits ?? []).at(-1)?.commit;
  const isBehind = proposed && (await git.isAncestor(proposed, work.commit));
  const edited = isBehind ? await git.listChanged(proposed, work.commit) : work.files;
  const files = work.files.filter((file) => edited.includes(file) && isAmong(config.harnessFiles, file));
  if (files.length > 0)
    throw new InputError({
      cause: `${branchOf(task)} changes ${listed(files)}, which no task's commit may.`,
      fix: `Make that change on the base; Lineage ticks the task itself. Then take it off the branch with \`git restore --source ${work.base.slice(0, 10)} -- ${files.map(quoted).join(" ")}\`, commit, and submit again.`,
    });
}
