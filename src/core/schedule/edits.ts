/** What a person's edits to the backlog mean for the tasks that a run has started. */
import type { TaskStatus } from "../status.ts";
import type { Task } from "../task.ts";

/** A task as it was worded when it started. */
type Started = { task: Task };

/** An id alone does not name a task: a person may renumber the list. */
export function keyOf({ id, title }: Task): string {
  return `${id}\n${title}`;
}

/** The tasks in hand that are no longer listed. Any task that is new since then may be one of them, renamed. */
export function unlisted(inHand: readonly Started[], statuses: readonly TaskStatus[]): Task[] {
  const keys = new Set(statuses.map(({ task }) => keyOf(task)));
  return inHand.map(({ task }) => task).filter((task) => !keys.has(keyOf(task)));
}

/** The ids of ended tasks that now name another task, which is yet to be begun. */
export function reusedIds(ended: readonly Started[], statuses: readonly TaskStatus[]): string[] {
  const titles = new Map(ended.map(({ task }) => [task.id, task.title]));
  return statuses
    .filter(({ task, state, journey }) => {
      const before = titles.get(task.id);
      return state === "open" && !journey && before !== undefined && before !== task.title;
    })
    .map(({ task }) => task.id);
}
