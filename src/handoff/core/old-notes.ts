/** Finds the newest part of a progress or handoff file that Lineage did not write. */
import { count } from "../../core/text.ts";

const LINES = 40;
const SIDE_LINES = 15;
const WIDTH = 300;

const NOTES_FILE =
  /(?:^|\/)(?:[^/]*[-_.])?(?:progress|hand-?offs?|handover)(?:[-_.][^/]*)?\.(?:md|txt)$|(?:^|\/)hand-?offs?\/.*\.md$/i;
const HEADING = /^(?:#{1,4} |[-=]{3,} *\S)/;
const DATE_OR_SESSION = /\d{4}[-/]\d\d[-/]\d\d|(?<=\bsession\W{1,3})\d+\b/i;
const LESSONS = /^#+ .*\b(?:patterns|lessons|learnings|gotchas)\b/i;
const NEXT = /^\W*(?:\d+\W+)?(?:next\b|action items|下一步)/i;

export function isNotesFile(path: string): boolean {
  return NOTES_FILE.test(path) && !/template|(?:^|\/)(?:node_modules|commands|skills|agents)\//i.test(path);
}

/**
 * The newest dated section, whether the file grows at its top or its bottom, with any lessons listed above
 * the first. A file with no such sections gives its start if it has headings, and otherwise its end.
 */
export function newestPart(text: string): string {
  const lines = text
    .replace(/\r\n?/g, "\n")
    .replace(/^---\n(?:[\w-]+:.*\n)(?:.*\n)*?---\n/, "")
    .split("\n")
    .filter((line) => line.trim() !== "");
  const headings = headingsIn(lines);
  const dated = headings.filter((index) => DATE_OR_SESSION.test(lines[index] ?? ""));
  const [first] = dated;
  if (first === undefined || dated.length < 2)
    return joinShortened(headings.length > 1 ? headOf(lines) : tailOf(lines));

  const dateAt = (index = 0): string =>
    (DATE_OR_SESSION.exec(lines[index] ?? "")?.[0] ?? "").padStart(10, "0");
  const newestFirst = dateAt(first) > dateAt(dated.at(-1));
  const newest = newestFirst ? lines.slice(first, dated[1]) : lines.slice(dated.at(-1));
  const lessons = headings.find((index) => index < first && LESSONS.test(lines[index] ?? ""));
  return joinShortened([
    ...(lessons === undefined ? [] : cut(lines.slice(lessons, first), SIDE_LINES)),
    ...headOf(newest),
  ]);
}

/** The indexes of the heading lines. A "#" in a code fence is a comment, not a heading. */
function headingsIn(lines: readonly string[]): number[] {
  let inFence = false;
  return lines.flatMap((line, index) => {
    if (/^\s*(?:```|~~~)/.test(line)) inFence = !inFence;
    return !inFence && HEADING.test(line) ? [index] : [];
  });
}

/** The first lines, and the next steps if those come later. */
function headOf(lines: readonly string[]): string[] {
  const next = lines.findLastIndex((line) => NEXT.test(line));
  if (next < LINES) return cut(lines, Math.max(LINES, next + SIDE_LINES));
  return [...cut(lines.slice(0, next), LINES - SIDE_LINES), ...cut(lines.slice(next), SIDE_LINES)];
}

function tailOf(lines: readonly string[]): string[] {
  return lines.length <= LINES ? [...lines] : [leftOut(lines.length - LINES), ...lines.slice(-LINES)];
}

function cut(lines: readonly string[], room: number): string[] {
  return lines.length <= room ? [...lines] : [...lines.slice(0, room), leftOut(lines.length - room)];
}

function leftOut(lines: number): string {
  return `[${count(lines, "line")} left out]`;
}

function joinShortened(lines: readonly string[]): string {
  return lines.map((line) => (line.length > WIDTH ? `${line.slice(0, WIDTH)}…` : line)).join("\n");
}
