/** A thread is one piece of work: a task, or a goal that is worked by hand. This says which entries belong to one. */
import { shortHash } from "../hash.ts";
import { ofTask } from "../identity.ts";
import { oneLine } from "../text.ts";
import { isSameText, plainText } from "./claims.ts";
import { type LoggedEntry, reportsWork } from "./entry.ts";

type Threaded = Pick<LoggedEntry, "task" | "thread" | "report">;

const TITLE_WIDTH = 100;

export function titleOf({ task, report }: Pick<LoggedEntry, "task" | "report">): string {
  return oneLine(task?.title ?? (report.goal || report.state), TITLE_WIDTH);
}

/** The id of a new thread. It depends on the goal alone, so two clones that start the same work agree. */
export function newThreadId(goal: string): string {
  return `t-${shortHash(plainText(goal))}`;
}

/** A task's id, or an id such as `t-1a2b3c`. An entry that stores none goes by its goal as the summary shows it. */
export function threadIdOf({ task, thread, report }: Threaded): string {
  return task?.id ?? thread ?? newThreadId(oneLine(report.goal ?? "", TITLE_WIDTH));
}

/** The entries that are about the same work as `entry`. */
export function ofThread<Logged extends Threaded>(entries: readonly Logged[], entry: Threaded): Logged[] {
  if (entry.task) return ofTask(entries, entry.task);
  const id = threadIdOf(entry);
  return entries.filter((each) => !each.task && threadIdOf(each) === id);
}

/** Whether it is an amendment that names no work, and so concerns the whole project. */
export function isProjectWide({ kind, task, thread, report }: LoggedEntry): boolean {
  return kind === "amendment" && !task && !thread && !report.goal;
}

/** The newest report of each thread, oldest first. */
export function threadsOf(entries: readonly LoggedEntry[]): LoggedEntry[] {
  const reports = entries.filter(reportsWork);
  const keyOf = (entry: LoggedEntry): string => `${entry.task ? "task" : "goal"} ${threadIdOf(entry)}`;
  const byKey = new Map<string, LoggedEntry[]>();
  const keyed = reports.map((entry) => ({ entry, key: keyOf(entry) }));
  for (const { entry, key } of keyed) if (!byKey.get(key)?.push(entry)) byKey.set(key, [entry]);
  return keyed.flatMap(({ entry, key }) => {
    const same = byKey.get(key) ?? [];
    return (entry.task?.backlog ? ofTask(same, entry.task) : same).at(-1) === entry ? entry : [];
  });
}

export function isUnfinished({ kind, report }: LoggedEntry): boolean {
  return kind !== "landed" && report.outcome !== "done";
}

/** The newest report of each thread that is not done. */
export function unfinishedOf(entries: readonly LoggedEntry[]): LoggedEntry[] {
  return threadsOf(entries).filter(isUnfinished);
}

/** The newest report of the thread with no task that has this id, goal, or title as the summary shows it. */
export function threadNamed(entries: readonly LoggedEntry[], name: string): LoggedEntry | undefined {
  const threads = threadsOf(entries.filter(({ task }) => !task));
  return (
    threads.findLast(
      (each) => threadIdOf(each) === name.trim() || isSameText(each.report.goal ?? "", name),
    ) ?? threads.findLast((each) => isSameText(titleOf(each), name))
  );
}

/** The threads with no task whose goal has every word of `name`: the unfinished ones, or else all. */
export function threadsFitting(entries: readonly LoggedEntry[], name: string): LoggedEntry[] {
  if (name.trim() === "") return [];
  const words = plainText(name).split(" ");
  const fitting = threadsOf(entries.filter(({ task }) => !task)).filter(({ report }) =>
    words.every((word) => plainText(report.goal || report.state).includes(word)),
  );
  return fitting.some(isUnfinished) ? fitting.filter(isUnfinished) : fitting;
}
