/** Shortens a progress or handoff file that Lineage did not write, for a pick-up. */
import { count, oneLine } from "../../core/text.ts";
import { leftOutText } from "./current-part.ts";
import { endOf, fieldOf, linesIn } from "./note-headings.ts";
import { outlineOf } from "./note-sections.ts";

const LINES = 40;
const SIDE_LINES = 15;
const SIDE_PARTS = 6;
const SIDE_FIELDS = new Set<unknown>(["state", "next", "keep", "waiting_on"]);
const WIDTH = 300;

const NOTES_FILE =
  /(?:^|\/)(?:[^/]*[-_.])?(?:progress|hand-?offs?|handover|continue-here|session[-_]notes)(?:[-_.][^/]*)?\.(?:md|txt)$|(?:^|\/)hand-?offs?\/.*\.md$/i;
const NOT_NOTES = /template|(?:^|\/)(?:node_modules|commands|skills|agents|_?archived?s?)\//i;
const LESSONS = /\b(?:patterns|lessons|learnings|gotchas)\b/i;
const NEXT_LABEL = /^\W*(?:next\b|下一步)/i;

export function isNotesFile(path: string): boolean {
  return NOTES_FILE.test(path) && !NOT_NOTES.test(path);
}

/**
 * The start of the note's current part, with its state, next steps, keeps, waits and lessons wherever they are. A note with no
 * headings gives its end, and one whose current part is in doubt gives both ends. Each gap names its lines.
 */
export function newestPart(text: string): string {
  const { lines, headings, newest, leftOut, doubt, sections, olderGuards } = outlineOf(text);
  const [inNewest, gone] = [linesIn(newest), linesIn(leftOut)];
  const current = [...lines.keys()].filter((at) => lines[at]?.trim() && !gone.has(at));
  const main = newest.length > 0 ? current.filter((at) => inNewest.has(at)) : current;
  const sideParts = headings
    .flatMap(({ at, title }, index) =>
      SIDE_FIELDS.has(fieldOf(title)) || LESSONS.test(title)
        ? [{ from: at, to: endOf(headings, index, lines) }]
        : [],
    )
    .slice(0, SIDE_PARTS)
    .flatMap(({ from, to }) => current.filter((at) => from <= at && at < to).slice(0, SIDE_LINES));
  const next = main.findLastIndex((at) => NEXT_LABEL.test(lines[at] ?? ""));
  const isPlainLog = headings.length < 2 && newest.length === 0 && !sections.some(({ field }) => field);
  const bothEnds = [...main.slice(0, SIDE_LINES), ...main.slice(SIDE_LINES - LINES)];
  const start = [
    ...main.slice(0, LINES),
    ...sideParts,
    ...(next < 0 ? [] : main.slice(next, next + SIDE_LINES)),
  ];
  const shown = new Set(isPlainLog ? main.slice(-LINES) : doubt ? bothEnds : start);

  const output =
    doubt && !isPlainLog ? [`[Lineage could not tell what is current here, since ${doubt}.]`] : [];
  let gap: number[] = [];
  for (const at of [...current, lines.length]) {
    if (at < lines.length && !shown.has(at)) {
      gap.push(at + 1);
      continue;
    }
    if (gap.length > 0) output.push(`[${count(gap.length, "line")} left out: ${gap[0]}-${gap.at(-1)}]`);
    gap = [];
    const line = lines[at];
    if (line) output.push(line.length > WIDTH ? oneLine(line, WIDTH) : line);
  }
  if (leftOut.length > 0) output.push(`[Left out: ${leftOutText(leftOut)}]`);
  const guards = new Set(
    olderGuards.map(({ heading, body }) => `[From there] ${oneLine(`${heading}: ${body}`, WIDTH)}`),
  );
  return [...output, ...[...guards].slice(0, SIDE_LINES)].join("\n");
}
