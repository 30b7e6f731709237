/** Which files a task's sessions have read, for its brief. */
import type { Visit } from "../journey/state.ts";

/** A `command` agent may name thousands. */
const MAX_FILES = 200;

/** The files that these visits read and that are not among `changed`, with the last that was read at the end. */
export function filesReadIn(visits: readonly Visit[], changed: readonly string[]): string[] {
  // An older journal, and a `command` agent, have only `filesRead`.
  const read = visits.flatMap(({ turns }) =>
    turns.flatMap(({ trace, filesRead }) => trace.read ?? filesRead ?? []),
  );
  const newestFirst = new Set(read.toReversed());
  for (const path of changed) newestFirst.delete(path);
  return [...newestFirst].slice(0, MAX_FILES).toReversed();
}
