/** What a dialect of Markdown backlogs provides. */
import type { Remarks } from "../format.ts";
import type { Chosen } from "./item.ts";
import type { Box, Outline } from "./outline.ts";

export interface Dialect {
  name: string;
  /** Which boxes are tasks. None, in a file of another dialect. */
  choose(outline: Outline, text: string, remarks: Remarks): Chosen[];
  /** What a task's id looks like where another task names it. It has no capturing group. */
  idShape: RegExp;
  /** The first line of a new task, after its box. */
  label(id: string, title: string): string;
}

export function leaveOut({ offset, mark, text }: Box, why: string, { leftOut }: Remarks): void {
  leftOut.push({ offset, text: `[${mark}] ${text}`, why });
}

/** Each task waits for those above it, but neighbours under one heading that are marked parallel go together. */
export function inStages(tasks: readonly Chosen[], parallel: RegExp): Chosen[] {
  let stage = 0;
  return tasks.map((task, index) => {
    const before = tasks[index - 1]?.box;
    const together =
      before?.section === task.box.section && parallel.test(before.text) && parallel.test(task.box.text);
    return { ...task, stage: together ? stage : ++stage };
  });
}
