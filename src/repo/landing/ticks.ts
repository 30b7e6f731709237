/** Finds the ticks by which two copies of the backlog differ, and puts back those that a git hook undid. */
import { tasksIfReadable, withTick } from "../../backlog/backlog.ts";
import type { Task } from "../../core/task.ts";
import type { Worktree } from "../worktree/worktree.ts";
import { applyEdits, type FileEdit } from "./harness-files.ts";

export function newlyDone(before: Buffer | null, after: Buffer | null): Task[] {
  const open = new Set(tasksIfReadable(before).flatMap(({ id, done }) => (done ? [] : [id])));
  return tasksIfReadable(after).filter(({ id, done }) => done && open.has(id));
}

export function withTicks(bytes: Buffer, tasks: readonly Task[]): Buffer {
  return tasks.reduce((copy, task) => withTick(copy, task) ?? copy, bytes);
}

/**
 * Amends the commit that is checked out, if it lacks one of these edits or of its parent's ticks. A hook that
 * exports a tracker's database does that, and the tasks would be built again.
 */
export async function restoreTicks(
  worktree: Worktree,
  parent: string,
  ticks: readonly FileEdit[],
): Promise<void> {
  const { repository, config, notice } = worktree.context;
  const path = config.harnessFiles.find((each) => each === config.backlog);
  const before = path && (await repository.readFile(parent, path));
  if (!path || !before) return;
  const edited = (bytes: Buffer): Buffer => ticks.reduce((copy, edit) => edit.apply(copy) ?? copy, bytes);
  const meant = edited(before);
  const committed = await repository.readFile(await worktree.readHead(), path);
  if (!committed || committed.equals(meant)) return;
  const restored = edited(withTicks(committed, newlyDone(committed, meant)));
  if (restored.equals(committed)) return;
  applyEdits(worktree.path, [{ path, apply: () => restored }]);
  await worktree.add(["--force"], [path]);
  await worktree.git.run(["commit", "-q", "--amend", "--no-edit", "--allow-empty", "--cleanup=verbatim"]);
  notice(
    `A git hook rewrote ${path} and undid a tick, which Lineage has put back. If the hook exports a tracker, close the landed tasks there, or your next commit will open them again.`,
  );
}
