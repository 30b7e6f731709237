/** Orders tasks by what their subtasks depend on, where one session builds a task with all of its subtasks. */
import type { BacklogItem } from "../format.ts";
import { statusMeaningOf } from "../vocabulary.ts";
import { dependenciesOf } from "./item.ts";
import { ID, STATUS } from "./keys.ts";
import { type DataValue, fieldOf, itemsOf, textAt } from "./value.ts";

/** Task Master holds a cancelled task to be finished, so that nothing waits for it. */
export function isCancelled(status: string): boolean {
  return /^cancell?ed$/i.test(status);
}

function isFinished(subtask: DataValue): boolean {
  const status = textAt(subtask, ...STATUS);
  return statusMeaningOf(status) === "done" || isCancelled(status);
}

/**
 * A task waits for another that has what one of its open subtasks waits for. A bare number there is a sibling. Two
 * tasks' subtasks may well take turns, so these dependencies are only inferred.
 */
export function linkSubtasks(records: ReadonlyMap<BacklogItem, DataValue>): void {
  const families = [...records].map(([item, record]) => ({
    item,
    subtasks: itemsOf(fieldOf(record, ["subtasks"])?.value),
  }));
  const byName = new Map<string, { item: BacklogItem; subtask: DataValue }>();
  for (const { item, subtasks } of families)
    for (const subtask of subtasks) {
      const id = textAt(subtask, ...ID);
      byName.set(/^\d+$/.test(id) ? `${item.id}.${id}` : id, { item, subtask });
    }
  for (const { item, subtasks } of families) {
    const siblings = new Set(subtasks.map((subtask) => textAt(subtask, ...ID)));
    for (const { name, offset } of subtasks.filter((each) => !isFinished(each)).flatMap(dependenciesOf)) {
      const other = byName.get(name);
      if (/^\d+$/.test(name) || siblings.has(name) || other?.item === item) continue;
      if (!other || !isFinished(other.subtask))
        item.dependencies.push({ name: other?.item.id ?? name, offset, kind: "inferred" });
    }
  }
}
