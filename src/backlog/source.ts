/** Where tasks come from: a file, an issue tracker, or a program's own store. */
import type { ListedTask } from "../core/status.ts";
import type { Task } from "../core/task.ts";

export interface BacklogSource {
  /** What messages call it, as in "3 tasks in TODO.md". */
  readonly name: string;
  /**
   * What marks a task done on the base branch: a tick in the backlog's file, or the task's entry in the work
   * log. Both are in the task's own commit, so every clone that has the work knows that it is done.
   */
  readonly doneBy: "tick" | "entry";
  /**
   * The tasks, in their order. It may leave out those that are done. A run calls it before each task.
   * Throws an InputError when they cannot be read, and a run then goes on with the last list.
   */
  list(): Promise<ListedTask[]>;
  /**
   * Tells the source that a task is on the base. It must be safe to repeat.
   * Throws an InputError when it fails, which undoes nothing: the task waits, and the next run tries again.
   */
  close?(task: Task, commit: string): Promise<void>;
  /** Undoes `close`, for a task whose work was reverted. It must be safe to repeat, and fails as `close` does. */
  reopen?(task: Task): Promise<void>;
}
