/** Finding the newest part of a progress or handoff file that was not written by Lineage. */
import { count } from "../../core/text.ts";

const LINES = 40;
const SIDE_LINES = 15;
const WIDTH = 300;

const NOTES_FILE =
  /(?:^|\/)(?:[^/]*[-_.])?(?:progress|hand-?offs?|handover)(?:[-_.][^/]*)?\.(?:md|txt)$|(?:^|\/)hand-?offs?\/.*\.md$/i;
const HEADING = /^(?:#{1,4} |[-=]{3,} *\S)/;
const STAMP = /\d{4}[-/]\d\d[-/]\d\d|(?<=\bsession\W{1,3})\d+\b/i;
const LASTING = /^#+ .*\b(?:patterns|lessons|learnings|gotchas)\b/i;
const NEXT = /^\W*(?:\d+\W+)?(?:next\b|action items|下一步)/i;

export function isNotesFile(path: string): boolean {
  return NOTES_FILE.test(path) && !/template|(?:^|\/)(?:node_modules|commands|skills|agents)\//i.test(path);
}

/** A log may grow at either end, or be one snapshot. Lasting lessons at its top are kept too. */
export function newestPart(text: string): string {
  const lines = text
    .replace(/\r\n?/g, "\n")
    .replace(/^---\n(?:[\w-]+:.*\n)(?:.*\n)*?---\n/, "")
    .split("\n")
    .filter((line) => line.trim() !== "");
  const headings = headingsIn(lines);
  const stamped = headings.filter((index) => STAMP.test(lines[index] ?? ""));
  const [first] = stamped;
  if (first === undefined || stamped.length < 2)
    return shown(headings.length > 1 ? opening(lines) : ending(lines));

  const stampAt = (index = 0): string => (STAMP.exec(lines[index] ?? "")?.[0] ?? "").padStart(10, "0");
  const newestFirst = stampAt(first) > stampAt(stamped.at(-1));
  const newest = newestFirst ? lines.slice(first, stamped[1]) : lines.slice(stamped.at(-1));
  const lessons = headings.find((index) => index < first && LASTING.test(lines[index] ?? ""));
  return shown([
    ...(lessons === undefined ? [] : cut(lines.slice(lessons, first), SIDE_LINES)),
    ...opening(newest),
  ]);
}

/** A "#" in a code fence is a comment. */
function headingsIn(lines: readonly string[]): number[] {
  let inFence = false;
  return lines.flatMap((line, index) => {
    if (/^\s*(?:```|~~~)/.test(line)) inFence = !inFence;
    return !inFence && HEADING.test(line) ? [index] : [];
  });
}

/** Its first lines, and its next steps if those come later. */
function opening(lines: readonly string[]): string[] {
  const next = lines.findLastIndex((line) => NEXT.test(line));
  if (next < LINES) return cut(lines, Math.max(LINES, next + SIDE_LINES));
  return [...cut(lines.slice(0, next), LINES - SIDE_LINES), ...cut(lines.slice(next), SIDE_LINES)];
}

function ending(lines: readonly string[]): string[] {
  return lines.length <= LINES ? [...lines] : [leftOut(lines.length - LINES), ...lines.slice(-LINES)];
}

function cut(lines: readonly string[], room: number): string[] {
  return lines.length <= room ? [...lines] : [...lines.slice(0, room), leftOut(lines.length - room)];
}

function leftOut(lines: number): string {
  return `[${count(lines, "line")} left out]`;
}

function shown(lines: readonly string[]): string {
  return lines.map((line) => (line.length > WIDTH ? `${line.slice(0, WIDTH)}…` : line)).join("\n");
}
