/** What a search shows of an entry: the lines that match, each with whether it still holds. */
import { plainText, refutationId } from "../../core/log/claims.ts";
import type { LoggedEntry } from "../../core/log/entry.ts";
import { comparable, searchWordsOf } from "../../core/log/search.ts";
import { itemsStatedIn, type Standing } from "../../core/log/standing.ts";
import { isProjectWide, threadIdOf, titleOf } from "../../core/log/thread.ts";
import { type ListField, type ListRow, REPORT_FIELDS, type Report } from "../../core/report.ts";
import { count, oneLine } from "../../core/text.ts";

const MAX_LINES = 6;
const WIDTH = 400;

export interface HitLine {
  /** The report's field, such as `tried`. */
  field: keyof Report;
  text: string;
  /** Set when a later entry has ended it. */
  ended?: "closed" | "refuted" | "overturned";
}

export interface SearchHit extends Pick<LoggedEntry, "path" | "at" | "kind"> {
  /** What to give `git show`, for an entry that is on the log's branch. */
  object?: string;
  /** Null for an amendment that concerns the whole project. */
  thread: { id: string; title: string } | null;
  outcome: Report["outcome"];
  lines: HitLine[];
}

export interface SearchResult {
  /** Newest first. */
  entries: SearchHit[];
  /** At most this many older entries match too. They were not read. */
  more: number;
}

/** An entry's file writes these characters as they are, in either case. Any other may be escaped. */
const PLAIN = /[a-z0-9]+/g;

/** Whether an entry's file can match the search. It spares parsing the others. */
export function mayMatch(text: string): (file: string) => boolean {
  // An older entry's file does not spell out the id of its thread or of a refutation.
  const words = searchWordsOf(text).filter((word) => !/^[rt]-[0-9a-f]{1,6}$/.test(word));
  const parts = words.flatMap((word) => word.match(PLAIN) ?? []).map((part) => new RegExp(part, "i"));
  return (file) => parts.every((part) => part.test(file));
}

/** Whether an entry's file can end, or state again, an item of these entries. It must name the item's id or words. */
export function mayConcern(entries: readonly LoggedEntry[]): (file: string) => boolean {
  const stored = (words: string): string =>
    JSON.stringify(plainText(words)).slice(1, -1).replaceAll("<", "\\u003c").replaceAll(">", "\\u003e");
  const names = entries.flatMap(({ report }) =>
    itemsStatedIn(report).flatMap(({ id, words }) => [id, stored(words)]),
  );
  const pattern = new RegExp(names.map((name) => name.replace(/[.*+?^${}()|[\]\\]/g, "\\$&")).join("|"), "i");
  return (file) => names.length > 0 && pattern.test(file);
}

function linesOf(report: Report, standing: Standing): HitLine[] {
  const { facts, refuted, decisions, keeps, waits, toCheck } = standing;
  const stands = new Set([facts, refuted, decisions, keeps, waits, toCheck].flat().map(({ id }) => id));
  const items = itemsStatedIn(report);
  const endOf = (field: string, index: number): HitLine["ended"] => {
    const item = items.find((each) => each.field === field && each.index === index);
    if (!item || stands.has(item.id)) return undefined;
    if (field === "refuted") return "overturned";
    return stands.has(refutationId(item.words)) ? "refuted" : "closed";
  };
  const prose = (["state", "why_stopped"] as const).flatMap((field) => {
    const text = report[field];
    return text ? { field, text } : [];
  });
  const listed = Object.entries(REPORT_FIELDS).flatMap(([name, row]) => {
    const field = name as ListField;
    if (!("line" in row)) return [];
    const { line } = row as ListRow<unknown>;
    return report[field].map((item, index) => ({ field, text: line(item), ended: endOf(field, index) }));
  });
  return [...prose, ...listed];
}

/** An entry that matches only by its title, files or the like shows its state and its lessons. */
export function hitOf(entry: LoggedEntry, text: string, standing: Standing): SearchHit {
  const { path, at, kind, report } = entry;
  const words = searchWordsOf(text);
  const isCarried = ({ field }: HitLine): boolean =>
    kind === "amendment" && ["state", "why_stopped", "next"].includes(field);
  const all = linesOf(report, standing).filter((line) => !isCarried(line));
  const score = (line: HitLine): number =>
    words.filter((word) => comparable(line.text).includes(word)).length;
  const matching = all.filter((line) => score(line) > 0).sort((a, b) => score(b) - score(a));
  const usual = all.filter(
    ({ field }) => kind === "amendment" || ["state", "why_stopped", "tried", "refuted"].includes(field),
  );
  return {
    path,
    at,
    kind,
    thread: isProjectWide(entry) ? null : { id: threadIdOf(entry), title: titleOf(entry) },
    outcome: report.outcome,
    lines: matching.length > 0 ? matching : usual,
  };
}

function hitText({ path, object, at, kind, thread, lines }: SearchHit): string {
  const shown = lines
    .slice(0, MAX_LINES)
    .map(
      ({ field, text, ended }) =>
        `${REPORT_FIELDS[field].heading}${ended ? ` (since ${ended})` : ""}: ${oneLine(text, WIDTH)}`,
    );
  const more =
    lines.length > MAX_LINES ? [`and ${count(lines.length - MAX_LINES, "more line")} in the entry`] : [];
  const work = thread ? `${thread.title} (${thread.id})` : "the whole project";
  return [
    `${at.slice(0, 10)} ${kind}: ${work}`,
    ...shown,
    ...more,
    object ? `git show ${object}` : path,
  ].join("\n  ");
}

interface Asked {
  text?: string;
  unfinished?: boolean;
}

function noMatchText({ text, unfinished }: Asked): string {
  if (text?.trim()) return "No entry of the work log matches. An entry must have every word, so try fewer.";
  return unfinished ? "The work log has no unfinished work." : "The work log has no entries.";
}

export function searchText({ entries, more }: SearchResult, asked: Asked): string {
  if (entries.length === 0) return noMatchText(asked);
  const rest = `Up to ${count(more, "older entry", "older entries")} may match too. Add a word, or raise the limit to ${entries.length + more}.`;
  return [...entries.map(hitText), ...(more > 0 ? [rest] : [])].join("\n\n");
}
