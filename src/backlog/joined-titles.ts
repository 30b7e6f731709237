/** Tells the user of a description that was read as part of its title. The title gives the id, so it stays joined. */
import type { WrittenTask } from "../core/schedule/which-task.ts";
import { count, oneLine } from "../core/text.ts";

/** No editor wraps a line that is shorter than this. */
const MIN_WRAPPED = 50;

function seemsDescribed({ done, titleLines: [first = "", second] = [] }: WrittenTask): boolean {
  return !done && second !== undefined && (first.length < MIN_WRAPPED || /^\p{Lu}/u.test(second));
}

/** Undefined if every open task's title has one line, or looks wrapped. */
export function describeJoinedTitles(tasks: readonly WrittenTask[]): string | undefined {
  const [first, ...others] = tasks.filter(seemsDescribed);
  if (!first) return undefined;
  const also = others.length > 0 ? `, and likewise in ${count(others.length, "other task")}` : "";
  return `The text straight below "${oneLine(first.titleLines?.[0] ?? "", 60)}" is read as part of that title${also}. To make it a description, put a blank line above it before the task is begun.`;
}
