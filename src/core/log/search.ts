/** Finds the entries of the work log that match a search text. */
import type { LoggedEntry } from "./entry.ts";
import { idsStatedIn } from "./standing.ts";
import { threadIdOf } from "./thread.ts";

/**
 * The entries, in their order, that hold every word of `text`, whatever its case. A word may be part of a longer
 * one, and a phrase in double quotes counts as one word. A blank text matches all.
 */
export function searchEntries(entries: readonly LoggedEntry[], text: string): LoggedEntry[] {
  const words = searchWordsOf(text);
  if (words.length === 0) return [...entries];
  return entries.filter((entry) => {
    const searched = textsOf(entry).map(comparable).join("\n");
    return words.every((word) => searched.includes(word));
  });
}

export function searchWordsOf(text: string): string[] {
  return [...comparable(text).matchAll(/"([^"]*)"?|[^\s"]+/g)].map(([word, phrase]) => phrase ?? word);
}

/** An accent can be typed in two ways, and a phrase may be broken over lines. */
export function comparable(text: string): string {
  return text.normalize().toLowerCase().replace(/\s+/g, " ");
}

/** What an entry says, with the ids of its items. The names of its fields are no part of that. */
function textsOf(entry: LoggedEntry): string[] {
  const { path, at, kind, task, branch, commit, report, files, remarks, excuses, checks, answers, refused } =
    entry;
  return stringsIn([
    [path.slice(path.lastIndexOf("/") + 1), at, kind, threadIdOf(entry), task?.title, branch, commit],
    [report, answers, refused, files, remarks, excuses, checks.map(({ command }) => command)],
    idsStatedIn(report),
  ]);
}

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}
