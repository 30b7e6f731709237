/** What a run does about the log's branch before its first task. */
import { LOG_BRANCH } from "../core/log/branch.ts";
import { branchOf } from "../core/task.ts";
import { oneLine } from "../core/text.ts";
import type { Workspace } from "../project/workspace.ts";
import { readBaseTip } from "../repo/context.ts";
import { catchUpBranch, shareBranch, updateBranch } from "../repo/log/branch-writes.ts";
import { findMissingEntries } from "../repo/log/missing-entries.ts";
import { InputError } from "../system/input-error.ts";
import type { Run } from "./context.ts";

/** Throws an InputError if entries could not be written to the branch, or if some that it had are missing. */
export async function openLogBranch(run: Run): Promise<void> {
  const { repository, journal, log } = run;
  // In older releases, a task whose id is "log" had the name.
  if (journal.history.journeyOf("log") && (await log.branch.isNameTaken()))
    await repository.git.attempt(["branch", "-m", LOG_BRANCH, branchOf({ id: "log" })]);
  await catchUpBranch(run, await readBaseTip(run));
  await requireLogBranch(run, await readBaseTip(run));
  // Workers must have every keep, those from before a switch to `log: base` too.
  if (log.branch.inFleet && (await log.branch.listCopies()).length > 0)
    await shareBranch(run, await readBaseTip(run));
  await updateBranch(run);
}

/** The checks of `openLogBranch`, for the base's `tip`. It fetches the branch if this clone may lack entries. */
export async function requireLogBranch(workspace: Workspace, tip: string): Promise<void> {
  const { repository, config, log, notice } = workspace;
  if (config.log === "branch") await log.branch.requireName();
  // A shallow clone may lack the commits that cite entries too.
  const isBlind =
    config.log === "branch" && repository.isShallow() && (await log.branch.listCopies()).length === 0;
  if (!isBlind && !(await findMissingEntries(workspace, tip))) return;
  notice(`Fetching ${LOG_BRANCH}, since this clone may lack some of its entries.`);
  await log.branch.fetchAll().catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    notice(`That failed, so a keep may be missing: ${oneLine(error.message, 400)}`);
  });
  const missing = await findMissingEntries(workspace, tip);
  if (missing) throw new InputError(missing);
}
