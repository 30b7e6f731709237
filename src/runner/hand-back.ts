/** Readies the branch of a task that a person hands back, by `submit` or by `retry`, for the next run. */
import type { TaskStatus } from "../core/status.ts";
import { branchOf } from "../core/task.ts";
import { readFleetNote } from "../project/journal/fleet-note.ts";
import type { Workspace } from "../project/workspace.ts";
import type { Repository } from "../repo/repository.ts";
import { releaseFolder, requireCommitted, takenFolderOf } from "../repo/worktree/taken-folder.ts";
import { InputError } from "../system/input-error.ts";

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
  const { repository } = workspace;
  const branch = branchOf(status.task);
  requireNoFleet(repository);
  await repository.loadSettings();
  await requireCommitted(workspace, folderOf(repository, status), branch);
}

/** Call it before the decision is posted, so that a run which is going finds the branch free. */
export async function handBack(workspace: Workspace, status: TaskStatus): Promise<void> {
  const { repository } = workspace;
  await requireReadyToHandBack(workspace, status);
  await releaseFolder(workspace, folderOf(repository, status), branchOf(status.task));
}
