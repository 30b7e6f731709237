/** Says which tasks a name that a person typed can mean. */
import type { TaskRef } from "./task.ts";

export interface WithTask {
  task: Pick<TaskRef, "id" | "title">;
}

/**
 * The tasks that have this id, or else this title, or else an id that starts so, or else a title that does. Of several
 * items with one id, it gives the last.
 */
export function tasksNamed<Named extends WithTask>(
  all: readonly Named[],
  name: string,
  { prefixes = true } = {},
): Named[] {
  const lower = name.toLowerCase();
  const starts = (text: string): boolean =>
    prefixes && name.trim() !== "" && text.toLowerCase().startsWith(lower);
  const rules: ((task: WithTask["task"]) => boolean)[] = [
    ({ id }) => id === name,
    ({ title }) => title.toLowerCase() === lower,
    ({ id }) => starts(id) && id.length === name.length,
    ({ id }) => starts(id),
    ({ title }) => starts(title),
  ];
  for (const fits of rules) {
    const found = new Map(all.flatMap((each) => (fits(each.task) ? [[each.task.id, each]] : [])));
    if (found.size > 0) return [...found.values()];
  }
  return [];
}
