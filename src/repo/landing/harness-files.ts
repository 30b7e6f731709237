/** The three things that Lineage itself writes into a checkout: an entry, the summary and a task's tick. */
import { join } from "node:path";
import { withTick } from "../../backlog/backlog.ts";
import type { ReadAs } from "../../backlog/format.ts";
import { type Entry, entryPath, type LoggedEntry, oldestFirst } from "../../core/log/entry.ts";
import { entryText } from "../../core/log/entry-text.ts";
import { type RecordPlace, withSummary } from "../../core/log/summary.ts";
import type { Task } from "../../core/task.ts";
import { mask } from "../../system/secrets/mask.ts";
import { decode, readBytes, replaceFile } from "../../system/text-file.ts";
import type { RepoContext } from "../context.ts";

/**
 * A change that can be made to any copy of a file, such as the base's or the user's. `apply` gets null for a
 * missing file, and returns null when there is nothing to change.
 */
export interface FileEdit {
  path: string;
  apply(bytes: Buffer | null): Buffer | null;
}

export function summaryEdit(path: string, entries: readonly LoggedEntry[], place?: RecordPlace): FileEdit {
  return {
    path,
    apply(bytes) {
      const { text, encode } = decode(bytes ?? Buffer.alloc(0));
      return encode(withSummary(text, entries, place));
    },
  };
}

/** The file that has a task's mark, and the way to read it. Undefined for a task that does not come from a file. */
export function placeOfMark(
  { backlog, backlogIsFolder, readAs }: RepoContext["config"],
  task: Task,
): { path: string; readAs: ReadAs } | undefined {
  if (backlog === null || task.source !== "backlog") return undefined;
  const path = backlogIsFolder ? task.file : backlog;
  return path?.startsWith(backlog) ? { path, readAs: task.readAs ?? readAs } : undefined;
}

/** The edit that ticks a task, if it has a mark. */
export function tickEdits({ config }: Pick<RepoContext, "config">, task: Task): FileEdit[] {
  const place = placeOfMark(config, task);
  return place ? [{ path: place.path, apply: (bytes) => bytes && withTick(bytes, task, place.readAs) }] : [];
}

/** Returns the paths that it changed. */
export function applyEdits(checkout: string, edits: readonly FileEdit[]): string[] {
  return edits.flatMap((edit) => {
    const before = readBytes(join(checkout, edit.path), edit.path);
    const after = edit.apply(before);
    if (!after || before?.equals(after)) return [];
    replaceFile(join(checkout, edit.path), after);
    return [edit.path];
  });
}

/** Writes an entry's file, masked. Returns its path, the entry as written, and the `earlier` entries with this one added. */
export function writeEntry(
  checkout: string,
  given: Entry,
  earlier: readonly LoggedEntry[],
): { path: string; entry: Entry; entries: LoggedEntry[] } {
  const entry = mask(given);
  const path = entryPath(entry);
  replaceFile(join(checkout, path), entryText(entry));
  return { path, entry, entries: oldestFirst([...earlier, { ...entry, path }]) };
}

/** Whether git ignores the notes file. If the base tracks it, it is not ignored, whatever .gitignore says. */
export async function areNotesIgnored({ repository, config, base }: RepoContext): Promise<boolean> {
  return (
    !(await repository.readFile(`refs/heads/${base}`, config.notes)) && repository.isIgnored(config.notes)
  );
}
