/**
 * Tells the part of a note that still holds from its archived parts and older sessions. An import and a pick-up
 * both go by it.
 */
import { count, listed } from "../../core/text.ts";
import {
  endOf,
  fieldOf,
  type Heading,
  headingsIn,
  lengthOf,
  linesIn,
  partsOf,
  type Span,
  wordsIn,
} from "./note-headings.ts";
import { newestOf, sessionsIn } from "./note-sessions.ts";

export interface LeftOut extends Span {
  kind: "older session" | "archived part" | "front matter" | "Lineage's summary";
}

export interface CurrentPart {
  /** Every line of the note. */
  lines: string[];
  /** The headings that are not left out. */
  headings: Heading[];
  /** The newest session. Empty for a note that is not a series of sessions. */
  newest: Span[];
  leftOut: LeftOut[];
  /** Why there is no telling which part holds. No session or archived part is then left out. */
  doubt?: string;
}

/** Front matter opens with a key and holds only YAML. Two `---` lines with prose between them do not match. */
const FRONT_MATTER = /^\s*---\n[a-z_][\w-]*:.*\n(?:(?:[\w-]+:.*|[ \t].*|- .*)?\n)*?---\n/;
const RETIRED = "(?:archived|superseded|obsolete|outdated|historical|no longer current)";
const ARCHIVED_PART = new RegExp(
  `^(?:${RETIRED}(?:$| (?:by|on|in|see|do not|kept|for)\\b)|(?:old|stale|deprecated)$|(?:${RETIRED}|previous|prior|earlier|old|older|past) (?:session|handoff|note|status|state|plan|next step|entrie|part|section)s?\\b)`,
);
const ARCHIVED_BELOW = new RegExp(`^(?:everything|all|the \\S+) below (?:\\S+ ){0,3}${RETIRED}\\b`);
const NOTICE = new RegExp(`^(?:this \\S+ (?:is|was|has been) )?${RETIRED}(?:$| (?:by|on)\\b)`);
const LOG_LINE = /^\[?\d{4}-\d\d-\d\d[ T]\d\d:\d\d/;

export function currentPart(text: string): CurrentPart {
  const lines = text.split(/\r\n?|\n/).map((line) => line.trimEnd());
  const frontMatter = FRONT_MATTER.exec(lines.join("\n"))?.[0].split("\n").slice(0, -1) ?? [];
  const [start = -1, end = -1] = ["start", "end"].map((edge) => lines.indexOf(`<!-- lineage:${edge} -->`));
  const notProse = [
    { kind: "front matter" as const, from: 0, to: frontMatter.length },
    { kind: "Lineage's summary" as const, from: start, to: end + 1 },
  ].filter((span) => span.from >= 0 && span.to > span.from);
  const skipped = linesIn(notProse);
  const prose = lines.map((line, at) => (skipped.has(at) ? "" : line));
  const all = headingsIn(prose);
  const doubting = (doubt: string): CurrentPart => ({
    lines,
    headings: all,
    newest: [],
    leftOut: notProse,
    doubt,
  });

  const archived = archivedParts(all, lines);
  const inArchive = linesIn(archived);
  const hasText = prose.some((line, at) => /^[^#]*\p{L}/u.test(line) && !inArchive.has(at));
  if ((archived.length > 0 && !hasText) || frontMatter.some(saysArchived))
    return doubting("all of it is marked as archived");

  const unarchived = all.filter(({ at }) => !inArchive.has(at));
  const sessions = sessionsIn(unarchived, lines);
  const newest = newestOf(sessions);
  if (!newest) return doubting("the order of its sessions is not clear");
  const inNewest = linesIn(newest);
  const older = sessions
    .filter(({ from }) => !inNewest.has(from))
    .map(({ from, to }): LeftOut => ({ kind: "older session", from, to }));
  const inOlder = linesIn(older);
  const headings = unarchived.filter(({ at }) => !inOlder.has(at));
  const last = headings.findLast(({ title }) => fieldOf(title) === "state" || fieldOf(title) === "next");
  if (last && sessions.length === 0 && lines.slice(last.at).filter((line) => LOG_LINE.test(line)).length > 2)
    return doubting(`a log goes on after "${last.title}"`);
  return { lines, headings, newest, leftOut: [...notProse, ...archived, ...older] };
}

/** "2 older sessions (lines 9-40), front matter (lines 1-4)". */
export function leftOutText(leftOut: readonly LeftOut[]): string {
  return [...new Set(leftOut.map(({ kind }) => kind))]
    .map((kind) => {
      const spans = leftOut.filter((each) => each.kind === kind);
      const [starts, ends] = [new Set(spans.map(({ from }) => from)), new Set(spans.map(({ to }) => to))];
      const lasts = [...ends].filter((to) => !starts.has(to));
      const ranges = [...starts]
        .filter((from) => !ends.has(from))
        .map((from, n) => `${from + 1}-${lasts[n]}`);
      const isCounted = kind === "older session" || kind === "archived part";
      return `${isCounted ? count(spans.length, kind) : kind} (lines ${listed(ranges, 6)})`;
    })
    .join(", ");
}

/** Whether a line is a notice such as "> Superseded by the plan below" or "Status: archived". */
function saysArchived(line: string): boolean {
  const words = partsOf(line.split(/[.,;]\s/)[0] ?? "").find((part) => !/^(?:status|note)$/.test(part));
  return !/^\s*(?:[-+*]|\d+\.)\s/.test(line) && NOTICE.test(words ?? "");
}

function archivedParts(headings: readonly Heading[], lines: readonly string[]): LeftOut[] {
  const below = lines.findIndex((line) => ARCHIVED_BELOW.test(wordsIn(line)));
  const marked = headings.flatMap(({ at, start, title }, index): Span[] => {
    const parts = partsOf(title);
    const opening = lines.slice(start, start + 3).find((line) => line.trim()) ?? "";
    const isArchived =
      /^archives?$/.test(parts[0] ?? "") ||
      /^~~.*~~$/.test(title) ||
      parts.some((part) => ARCHIVED_PART.test(part)) ||
      (!opening.startsWith("#") && saysArchived(opening));
    return isArchived ? [{ from: at, to: endOf(headings, index, lines) }] : [];
  });
  const spans = [...marked, ...(below < 0 ? [] : [{ from: below, to: lengthOf(lines) }])];
  const parts: LeftOut[] = [];
  for (const span of spans.toSorted((a, b) => a.from - b.from)) {
    const last = parts.at(-1);
    if (last && span.from < last.to) last.to = Math.max(last.to, span.to);
    else parts.push({ kind: "archived part", ...span });
  }
  return parts;
}
