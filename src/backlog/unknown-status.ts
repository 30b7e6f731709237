/** The note for a status that no backlog is known to use. Its task goes on hold, and the others are worked. */
import type { Remark, Remarks } from "./format.ts";

const noted = new WeakMap<Remark[], Set<string>>();

/**
 * `cause` says what is written, as in `"status" is "soonish"`. Each is noted only where it first comes, since a
 * tracker may have a state of its own for hundreds of tasks.
 */
export function noteUnknownStatus({ notes }: Remarks, offset: number, cause: string, fix: string): void {
  const causes = noted.get(notes) ?? new Set();
  if (causes.has(cause)) return;
  noted.set(notes, causes.add(cause));
  notes.push({ offset, text: `${cause}, which is not a known status, so each such task is on hold. ${fix}` });
}
