/** Says which journeys and entries are about a task. An id alone cannot, since every plan has a T002. */
import type { BacklogRef, TaskRef } from "./task.ts";

/** A journey, an entry, or anything else that was recorded of a task. */
export interface TaskRecord {
  task: TaskRef | null;
}

/** The part of a task that an entry keeps. */
export function refOf({ id, title, backlog, alias }: TaskRef): TaskRef {
  return { id, title, ...(backlog && { backlog }), ...(alias !== undefined && { alias }) };
}

/**
 * Leaves out the records, oldest first, that are about other backlogs' tasks. One that names no backlog, as none did
 * in older releases, goes with the next record of its id that names one. With no such record, it belongs to any backlog.
 * A task with an `alias` is no heir: it has one because another task had its id first.
 */
export function ofBacklog<Recorded extends TaskRecord>(
  records: readonly Recorded[],
  backlog: BacklogRef | undefined,
): Recorded[] {
  const heirs = new Map<string, string>();
  const isOwn = ({ task }: Recorded): boolean => {
    if (task?.backlog && task.alias === undefined) heirs.set(task.id, task.backlog.id);
    const owner = task && (task.backlog?.id ?? heirs.get(task.id));
    return !owner || owner === backlog?.id;
  };
  return records.toReversed().filter(isOwn).reverse();
}

/** The records, oldest first, that are about this task. For null, those that are about none. */
export function ofTask<Recorded extends TaskRecord>(
  records: readonly Recorded[],
  task: Pick<TaskRef, "id" | "backlog" | "alias"> | null,
): Recorded[] {
  const couldBe = (each: TaskRef | null): boolean =>
    each?.id === task?.id && (task?.alias === undefined || (each?.backlog ?? each?.alias) !== undefined);
  return ofBacklog(
    records.filter((each) => couldBe(each.task)),
    task?.backlog,
  );
}
