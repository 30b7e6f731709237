/** Finds the ticks by which two copies of the backlog differ, and puts back those that a git hook undid. */

import { join } from "node:path";
import { tasksIfReadable, withTick } from "../../backlog/backlog.ts";
import type { ReadAs } from "../../backlog/format.ts";
import { matchTasks } from "../../core/schedule/which-task.ts";
import type { Task } from "../../core/task.ts";
import { readBytes } from "../../system/text-file.ts";
import type { RepoContext } from "../context.ts";
import type { Worktree } from "../worktree/worktree.ts";
import type { BaseMove } from "./base-move.ts";
import { applyEdits, type FileEdit } from "./harness-files.ts";

export function newlyDone(before: Buffer | null, after: Buffer | null, readAs: ReadAs): Task[] {
  const open = new Set(tasksIfReadable(before, readAs).flatMap(({ id, done }) => (done ? [] : [id])));
  return tasksIfReadable(after, readAs).filter(({ id, done }) => done && open.has(id));
}

export function withTicks(bytes: Buffer, tasks: readonly Task[]): Buffer {
  return tasks.reduce((copy, task) => withTick(copy, task, task.readAs) ?? copy, bytes);
}

/** As `withTicks`, for tasks of the copy `before`. It also ticks one whose title has had a typo fixed since. */
export function withTicksFrom(before: Buffer, bytes: Buffer, tasks: readonly Task[]): Buffer {
  const readAs = tasks[0]?.readAs;
  const earlier = new Map(tasks.map((task) => [task.id, task]));
  const corrected = matchTasks(
    tasksIfReadable(bytes, readAs),
    earlier,
    tasksIfReadable(before, readAs),
  ).flatMap(({ listed, wording }) => (wording.title === listed.title ? [listed] : []));
  return withTicks(bytes, [...tasks, ...corrected]);
}

/** `found` with the ticks that `before` had or that `edits` make, `apart` from some. Undefined if it lacks none. */
function withLostTicks(
  found: Buffer | null,
  before: Buffer,
  edits: readonly FileEdit[],
  readAs: ReadAs,
  apart: readonly Task[] = [],
): Buffer | undefined {
  const edited = (bytes: Buffer): Buffer => edits.reduce((copy, edit) => edit.apply(copy) ?? copy, bytes);
  const meant = edited(before);
  if (!found || found.equals(meant)) return undefined;
  const lost = newlyDone(found, meant, readAs).filter(({ id }) => !apart.some((task) => task.id === id));
  const restored = edited(withTicks(found, lost));
  return restored.equals(found) ? undefined : restored;
}

function undoneTickText(path: string): string {
  return `A git hook rewrote ${path} and undid a tick, which Lineage has put back. If the hook exports a tracker, close the landed tasks there, or your next commit will open them again.`;
}

/** Puts back the ticks that a hook takes out of a checkout's backlog while `perform` makes the move, if it does. */
export async function keepTicks(
  { repository, config, notice }: RepoContext,
  { checkout, from, to }: Pick<BaseMove, "checkout" | "from" | "to">,
  edits: readonly FileEdit[],
  perform: () => Promise<boolean>,
): Promise<boolean> {
  const path = config.harnessFiles.find((each) => each === config.backlog);
  if (path === undefined) return perform();
  const read = (): Buffer | null => readBytes(join(checkout, path), path);
  const before = read();
  if (!(await perform())) return false;
  if (!before) return true;
  const ticks = edits.filter((edit) => edit.path === path);
  if (!withLostTicks(read(), before, ticks, config.readAs)) return true;
  // The commits themselves may untick a task, as a merged revert does.
  const unticked = newlyDone(
    await repository.readFile(to, path),
    await repository.readFile(from, path),
    config.readAs,
  );
  const restored = withLostTicks(read(), before, ticks, config.readAs, unticked);
  if (restored) {
    applyEdits(checkout, [{ path, apply: () => restored }]);
    notice(undoneTickText(path));
  }
  return true;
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
  const restored = withLostTicks(
    await repository.readFile(await worktree.readHead(), path),
    before,
    ticks,
    config.readAs,
  );
  if (!restored) return;
  applyEdits(worktree.path, [{ path, apply: () => restored }]);
  await worktree.add(["--force"], [path]);
  await worktree.git.run(["commit", "-q", "--amend", "--no-edit", "--allow-empty", "--cleanup=verbatim"]);
  notice(undoneTickText(path));
}
