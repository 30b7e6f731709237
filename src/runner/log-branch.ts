/** What a run does about the log's branch before its first task. */
import { ENTRY_TRAILER, LOG_BRANCH } from "../core/log/branch.ts";
import { citesEntry } from "../core/log/pending.ts";
import { branchOf } from "../core/task.ts";
import type { Workspace } from "../project/workspace.ts";
import { readBaseTip } from "../repo/context.ts";
import { updateBranch } from "../repo/log/branch-writes.ts";
import { InputError } from "../system/input-error.ts";
import type { Run } from "./context.ts";

/** Throws an InputError if entries could not be written to the branch, or if some that it had are missing. */
export async function openLogBranch(run: Run): Promise<void> {
  const { repository, journal, log } = run;
  // In older releases, a task whose id is "log" had the name.
  if (journal.history.journeyOf("log") && (await log.branch.isNameTaken()))
    await repository.git.attempt(["branch", "-m", LOG_BRANCH, branchOf({ id: "log" })]);
  await requireLogBranch(run, await readBaseTip(run));
  await updateBranch(run);
}

/** As `openLogBranch`, and changes nothing. `tip` is the base's. */
export async function requireLogBranch({ repository, config, log }: Workspace, tip: string): Promise<void> {
  if (config.log !== "branch") return;
  await log.branch.requireName();
  if ((await log.branch.listCopies()).length > 0) return;
  const newest = ["log", "-1", "--no-show-signature", "--format=%B", "--since=1.year"];
  const message = await repository.git.run([...newest, `--grep=^${ENTRY_TRAILER}: `, tip, "--"]);
  if (!message || (await log.readCommitted(tip)).some((entry) => citesEntry(message, entry))) return;
  throw new InputError({
    cause: `The base's commits cite entries on ${LOG_BRANCH}, which this clone lacks. They may hold keeps, so no work goes on.`,
    fix: "Run `lineage sync` in a clone that has the branch, and then here. If it is lost, state the keeps again with `lineage handoff`, which starts a new one.",
  });
}
