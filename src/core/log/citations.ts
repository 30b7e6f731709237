/** The trailers by which a commit names its task, and cites its entry on the log's branch. */
import { ENTRY_TRAILER, entryTrailer } from "./branch.ts";
import type { LoggedEntry } from "./entry.ts";

type Cited = Pick<LoggedEntry, "path" | "task">;

/** By a commit with this trailer, a person says that the entries which earlier commits cite may be gone. */
export const GIVEN_UP = `${ENTRY_TRAILER}: none`;

/** A squash may indent the messages that it joins, so any line can be a trailer. */
function linesOf(message: string): string[] {
  return message.split("\n").map((line) => line.trim());
}

/** The ids in the trailers by which Lineage says that a commit lands, parks or reverts a task. */
export function tasksNamedIn(message: string): string[] {
  return linesOf(message).flatMap((line) => /^Lineage-(?:Task|Parked|Reverted): (.*)/.exec(line)?.[1] ?? []);
}

/** Whether this is the message of the entry's own commit, or of a rebase or a squash of it. */
export function citesEntry(message: string, { path, task }: Cited): boolean {
  return linesOf(message).includes(entryTrailer(path)) && tasksNamedIn(message).includes(task?.id ?? "");
}

/**
 * The subject of the first of these messages, newest first, whose entry is not among `entries`. A later ending of the
 * same task stands in for one, since a proposal that is made anew replaces its entry.
 */
export function lackedCitation(
  messages: readonly string[],
  entries: readonly (Cited & Pick<LoggedEntry, "kind">)[],
): string | undefined {
  const newest = new Map<string | undefined, string>();
  for (const { task, path } of entries.filter(({ kind }) => kind === "landed" || kind === "parked"))
    if (entryTrailer(path) > (newest.get(task?.id) ?? "")) newest.set(task?.id, entryTrailer(path));
  for (const message of messages) {
    const cited = linesOf(message).filter((line) => line.startsWith(`${ENTRY_TRAILER}: `));
    if (cited.includes(GIVEN_UP)) break;
    const tasks = tasksNamedIn(message);
    const isKnown = (trailer: string): boolean => tasks.some((id) => (newest.get(id) ?? "") >= trailer);
    if (tasks.length > 0 && !cited.every(isKnown)) return linesOf(message)[0];
  }
  return undefined;
}
