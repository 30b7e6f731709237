/**
 * What a dialect of Markdown backlogs implements, and helpers for one. To add a dialect, list it in
 * `../registry.ts`.
 */
import type { BacklogItem, Reading, Remarks } from "../format.ts";
import type { TaskBox } from "./item.ts";
import type { Checkbox, Outline } from "./outline.ts";

export interface Dialect {
  name: string;
  /** The boxes that are tasks. For a file of another dialect it must return none, and add no remark. */
  chooseTasks(outline: Outline, text: string, remarks: Remarks): TaskBox[];
  /** What a task's id looks like where another task names it. It has no capturing group. */
  idShape: RegExp;
  /** The first line of a new task, after its box. */
  label(id: string, title: string): string;
}

/** A file read box by box. `items` has one for each of `chosen`. */
export interface BoxList {
  text: string;
  outline: Outline;
  dialect: Dialect;
  chosen: TaskBox[];
  items: BacklogItem[];
}

/** A better reading of a list of boxes. */
export interface Refinement {
  reading: Reading;
  format: string;
  /** Undefined, with no remark added, for a file that it has nothing to say about. */
  refine: (list: BoxList, remarks: Remarks) => BacklogItem[] | undefined;
}

export function leaveOut({ offset, mark, text }: Checkbox, why: string, { leftOut }: Remarks): void {
  leftOut.push({ offset, text: `[${mark}] ${text}`, why });
}

/**
 * Gives each task a stage, so that it waits for those above it. Neighbours under one heading that both match
 * `parallel` share one.
 */
export function inStages(tasks: readonly TaskBox[], parallel: RegExp): TaskBox[] {
  let stage = 0;
  return tasks.map((task, index) => {
    const before = tasks[index - 1]?.box;
    const together =
      before?.section === task.box.section && parallel.test(before.text) && parallel.test(task.box.text);
    return { ...task, stage: together ? stage : ++stage };
  });
}
