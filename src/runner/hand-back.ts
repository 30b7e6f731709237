/** Readies the branch of a task that a person hands back, by `submit` or by `retry`, for the next run. */
import type { TaskStatus } from "../core/status.ts";
import { branchOf, refNameOf } from "../core/task.ts";
import { hasFleetTraces, readFleetNote } from "../project/journal/fleet-note.ts";
import type { Workspace } from "../project/workspace.ts";
import type { Repository } from "../repo/repository.ts";
import { releaseFolder, requireCommitted, takenFolderOf } from "../repo/worktree/taken-folder.ts";
import { InputError } from "../system/input-error.ts";

/** Holds a handed-back commit that a fleet's worker could otherwise drop from the task's branch. */
export const HANDED_BACK_REFS = "refs/lineage-handed-back/";

/** A fleet's workers see only what was pushed when its run began. */
export function requireNoFleet({ records }: Repository): void {
  const note = readFleetNote(records);
  if (note?.going)
    throw new InputError({
      cause: `A fleet is working this backlog, through ${note.address}, and a task cannot change hands meanwhile.`,
      fix: "Wait for its run to end, or end it with `lineage stop`. `lineage answer` works at any time.",
    });
}

export function folderOf(repository: Repository, { task, journey }: TaskStatus): string {
  return journey?.taken ?? takenFolderOf(repository, task);
}

/** Throws an InputError, and changes nothing, if the next run would not get all of the person's work. */
export async function requireReadyToHandBack(workspace: Workspace, status: TaskStatus): Promise<void> {
  const { repository, config } = workspace;
  const branch = branchOf(status.task);
  requireNoFleet(repository);
  await repository.loadSettings();
  await requireCommitted(workspace, folderOf(repository, status), branch);
  if ((await hasFleetTraces(repository)) && (await findTipLeftBehind(repository, status)))
    throw new InputError({
      cause: `A fleet has worked this backlog, and its workers would not get your commits on ${branch}.`,
      fix: `Push them, and try again: git push --force-with-lease ${config.remoteName} ${branch}`,
    });
}

/** Call it before the decision is posted, so that a run which is going finds the branch free. */
export async function handBack(workspace: Workspace, status: TaskStatus): Promise<void> {
  const { repository } = workspace;
  await requireReadyToHandBack(workspace, status);
  const tip = await findTipLeftBehind(repository, status);
  if (tip) await repository.git.run(["update-ref", HANDED_BACK_REFS + refNameOf(status.task), tip]);
  await releaseFolder(workspace, folderOf(repository, status), branchOf(status.task));
}

/** The branch's tip, if a fleet's run would not push it. That pushes only a begun task, and only forwards. */
async function findTipLeftBehind(
  repository: Repository,
  { task, journey }: TaskStatus,
): Promise<string | null> {
  const { git } = repository;
  const branch = branchOf(task);
  const [tip, pushed] = [await repository.readTip(branch), await repository.readRemoteTip(branch)];
  if (!tip || (await repository.listRemotes()).length === 0) return null;
  if (journey?.work && (!pushed || (await git.isAncestor(pushed, tip)))) return null;
  return (await git.run(["for-each-ref", "--count=1", "--contains", tip, "refs/remotes/"])) ? null : tip;
}
