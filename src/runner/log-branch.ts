/** What a run does about the log's branch before its first task. */
import { ENTRY_TRAILER, LOG_BRANCH } from "../core/log/branch.ts";
import { citesEntry } from "../core/log/pending.ts";
import { branchOf } from "../core/task.ts";
import type { Workspace } from "../project/workspace.ts";
import { readBaseTip } from "../repo/context.ts";
import { shareBranch, updateBranch } from "../repo/log/branch-writes.ts";
import { InputError } from "../system/input-error.ts";
import type { Run } from "./context.ts";

/** Throws an InputError if entries could not be written to the branch, or if some that it had are missing. */
export async function openLogBranch(run: Run): Promise<void> {
  const { repository, journal, log } = run;
  // In older releases, a task whose id is "log" had the name.
  if (journal.history.journeyOf("log") && (await log.branch.isNameTaken()))
    await repository.git.attempt(["branch", "-m", LOG_BRANCH, branchOf({ id: "log" })]);
  await requireLogBranch(run, await readBaseTip(run));
  // Workers must have every keep, those from before a switch to `log: base` too.
  if (log.branch.inFleet && (await log.branch.listCopies()).length > 0)
    await shareBranch(run, await readBaseTip(run));
  await updateBranch(run);
}

/** The checks of `openLogBranch`. A branch that is only behind the base, whose `tip` is given, gets a notice. */
export async function requireLogBranch(
  { repository, config, log, notice }: Workspace,
  tip: string,
): Promise<void> {
  if (config.log !== "branch") return;
  await log.branch.requireName();
  const newest = ["log", "-1", "--no-show-signature", "--format=%B", "--since=1.year"];
  const message = await repository.git.run([...newest, `--grep=^${ENTRY_TRAILER}: `, tip, "--"]);
  if (!message || (await log.readCommitted(tip)).some((entry) => citesEntry(message, entry))) return;
  if ((await log.branch.listCopies()).length > 0)
    return notice(
      `The base cites an entry that this clone's ${LOG_BRANCH} lacks, and it may hold a keep. Run \`lineage sync\` where that task landed, and then here.`,
    );
  throw new InputError({
    cause: `The base's commits cite entries on ${LOG_BRANCH}, which this clone lacks. They may hold keeps, so no work goes on.`,
    fix: "Run `lineage sync` in a clone that has the branch, and then here. If it is lost, state the keeps again with `lineage handoff`, which starts a new one.",
  });
}
