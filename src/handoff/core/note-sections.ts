/** Cuts the current part of a note into sections, and decides which field each one gives. */
import { type CurrentPart, currentPart } from "./current-part.ts";
import {
  fencedLines,
  fieldOf,
  type Heading,
  headingsIn,
  isHarmless,
  LABEL_DEPTH,
  linesIn,
  type NoteField,
  parentsOf,
  partsOf,
  restOf,
} from "./note-headings.ts";
import { namesSession } from "./note-sessions.ts";

/** "Goal: text" or "**Goal:** text" at the start of a line. */
const LABEL = /^([*_]{0,2})(\p{L}[\p{L} ']{2,34})[*_]{0,2}\s?:[*_]{0,2}(?:\s+(.*))?$/u;
/** A few words that stand alone above a list. */
const LIST_TITLE = /^([*_]{0,2})(\p{Lu}[\p{L} ']{2,34})[*_]{0,2}$/u;
const LIST_ITEM = /^\s*(?:[-*+•]|\d+[.)])\s/;
/** A rule, or a comment on a line of its own. */
const NOT_TEXT = /^\s*(?:([-*_=])(?: ?\1){2,}|<!--(?:(?!-->).)*-->)\s*$/;
/** These give the next steps only where no heading says "next". */
const REMAINING =
  /^(?:remaining|(?:remaining|pending) (?:work|tasks|steps|features)|what s left|to ?do|待办)$/;
/** Steps above or under such a heading are not to be taken. */
const NOT_TO_TAKE =
  /\b(?:not to|to avoid|rejected|abandoned)\b|^(?:not|don t|do not|never|next steps?)\b|^(?:already )?(?:done|completed|failed|avoid)$/;
/** An out-of-date keep or wait does less harm than a lost one, so these count wherever they stand. */
const GUARDS = new Set<NoteField | undefined>(["keep", "waiting_on"]);
/** The fields that say where the whole work stands. A note has one of each. */
const OF_THE_WHOLE = new Set<NoteField | undefined>(["goal", "state", "why_stopped", "outcome"]);

export interface Section {
  heading: string;
  /** Undefined for text that joins the state as it is. */
  field: NoteField | undefined;
  /** The field that its heading names, even if a remark such as "(done)" keeps it from giving that. */
  named: NoteField | undefined;
  body: string;
  /** Whether its heading names the whole note. */
  isTitle: boolean;
  /** Whether it is part of the newest session. */
  isNewest: boolean;
}

interface Outline extends CurrentPart {
  sections: Section[];
  /** The sections of keeps and waits in the older sessions and archived parts. */
  olderGuards: Section[];
}

/** What both an import and a pick-up know of a note: its current part, the sections of that, and any doubt. */
export function outlineOf(text: string): Outline {
  const part = currentPart(text);
  const sections = sectionsOf(part);
  const repeated = repeatedHeading(sections);
  const isShapeless = part.leftOut.length === 0 && !sections.some(({ field }) => field);
  const doubt =
    part.doubt ??
    (repeated && `it has "${repeated}" more than once`) ??
    (isShapeless ? "it has none of a handoff's headings" : undefined);
  const olderGuards = part.leftOut
    .filter(({ kind }) => kind === "older session" || kind === "archived part")
    .map(({ from, to }) => part.lines.slice(from, to))
    .flatMap((lines) => sectionsOf({ lines, headings: headingsIn(lines), newest: [], leftOut: [] }))
    .filter(({ field }) => GUARDS.has(field));
  return { ...part, sections, olderGuards, doubt };
}

/** The newest session's sections come first. Labels count as headings in a note with no known heading. */
export function sectionsOf(part: CurrentPart, { labels = true } = {}): Section[] {
  const [newest, leftOut] = [linesIn(part.newest), linesIn(part.leftOut)];
  const fenced = fencedLines(part.lines);
  const lines = part.lines.map((line, at) =>
    leftOut.has(at) || (!fenced[at] && NOT_TEXT.test(line)) ? "" : line,
  );
  const own = part.headings.filter(({ at }) => newest.size === 0 || newest.has(at));
  const found =
    labels && !own.some(({ title }) => fieldOf(title)) ? labelsIn(lines, fenced, part.headings) : [];
  const all: Heading[] = [...part.headings, ...found].toSorted((a, b) => a.at - b.at);
  const fields = fieldsOf(all, part);
  // What is under a field's heading is that field's text, unless it names another.
  const parents = parentsOf(all);
  const opens = (each: Heading): boolean => {
    const within = parents
      .get(each)
      ?.flatMap((parent) => fields.get(parent) ?? [])
      .at(-1);
    return !within || Boolean(fields.get(each)) || (within === "next" && isNotToTake(each));
  };
  const openings: Heading[] = [{ at: -1, start: 0, depth: 0, title: "" }, ...all.filter(opens)];
  const title = titleOf(part);
  return openings
    .map((opening, index): Section => {
      const named = fields.get(opening);
      const text = lines.slice(opening.start, openings[index + 1]?.at).join("\n");
      const field = named && !isQualified(opening.title, named, text) ? named : undefined;
      const rest = opening.inline ?? (field ? moreWordsOf(opening.title, field) : "");
      return {
        heading: opening.title,
        field,
        named,
        body: (rest ? `${rest}\n${text}` : text)
          .replace(/\n{3,}/g, "\n\n")
          .replace(/^\s*\n/, "")
          .trimEnd(),
        isTitle: opening === title && !named,
        isNewest: newest.has(opening.at),
      };
    })
    .toSorted((a, b) => Number(b.isNewest) - Number(a.isNewest));
}

/** A heading for the state or the next steps that comes twice, so that either could be out of date. */
function repeatedHeading(sections: readonly Section[]): string | undefined {
  const seen = new Set<string | undefined>();
  return sections
    .filter(({ named }) => named === "state" || named === "next")
    .find(({ heading }) => seen.size === seen.add(partsOf(heading)[0]).size)?.heading;
}

/**
 * Whether a heading's further words may change what its text means. Those after a colon or a dash are the field's
 * value instead, as in "Status: half done", or in "Next: add tax" with nothing under it.
 */
function isQualified(title: string, field: NoteField, text: string): boolean {
  const rest = restOf(title);
  const isValue = !/^[([（]/.test(rest) && (OF_THE_WHOLE.has(field) || !text.trim());
  // "Dead ends (do not retry)" are dead ends all the more.
  if (field === "tried") return /\b(?:resolved|fixed|solved|now works?)\b/i.test(rest);
  return !GUARDS.has(field) && !isValue && !isHarmless(rest);
}

function isNotToTake({ title }: Heading): boolean {
  return !fieldOf(title) && partsOf(title).some((part) => NOT_TO_TAKE.test(part));
}

function titleOf({ headings, newest }: CurrentPart): Heading | undefined {
  const [first] = headings;
  return first?.depth === 1 && newest[0]?.from !== first.at ? first : undefined;
}

/** A heading's further words are text of its section. A bracket is a remark, and only the state keeps one. */
function moreWordsOf(title: string, field: NoteField): string {
  const rest = restOf(title);
  return field === "state" || /^(?![([（]).*\p{L}/u.test(rest) ? rest : "";
}

function fieldsOf(all: readonly Heading[], part: CurrentPart): Map<Heading, NoteField | undefined> {
  const parents = parentsOf(all);
  const title = titleOf(part);
  const [newest, starts] = [linesIn(part.newest), new Set(part.newest.map(({ from }) => from))];
  const hasNext = all.some((each) => fieldOf(each.title) === "next");
  const named = (each: Heading): NoteField | undefined => {
    const field = !hasNext && REMAINING.test(partsOf(each.title)[0] ?? "") ? "next" : fieldOf(each.title);
    // "Status" under "Login" is the status of the login alone. A session's parents only hold the sessions.
    const above = (parents.get(each) ?? []).filter(({ at }) => newest.has(at) === newest.has(each.at));
    const parts = above.filter(
      (parent) =>
        parent.title &&
        parent !== title &&
        !fieldOf(parent.title) &&
        !namesSession(parent.title) &&
        !starts.has(parent.at),
    );
    const isOfAPart =
      field === "next" ? parts.some(isNotToTake) : OF_THE_WHOLE.has(field) && parts.length > 0;
    return isOfAPart ? undefined : field;
  };
  const inNewest = new Set(all.filter(({ at }) => newest.has(at)).map(named));
  return new Map(
    all.map((each) => {
      const field = named(each);
      const isOvertaken =
        (OF_THE_WHOLE.has(field) || field === "next") && inNewest.has(field) && !newest.has(each.at);
      return [each, isOvertaken ? undefined : field];
    }),
  );
}

/** The known labels, and each unknown one that ends a known one's text. */
function labelsIn(
  lines: readonly string[],
  fenced: readonly boolean[],
  headings: readonly Heading[],
): Heading[] {
  const taken = new Set(headings.map(({ at }) => at));
  const labels: Heading[] = [];
  let lastText = -1;
  for (const [at, line] of lines.entries()) {
    if (lines[at - 1]) lastText = at - 1;
    if (fenced[at] || taken.has(at)) continue;
    const isAboveList = !lines[at - 1]?.trim() && LIST_ITEM.test(lines[at + 1] ?? "");
    const [, bold, title, inline = ""] =
      LABEL.exec(line) ?? (isAboveList ? LIST_TITLE.exec(line.trimEnd()) : null) ?? [];
    if (!title) continue;
    const last = labels.at(-1);
    const endsLast =
      last &&
      fieldOf(last.title) &&
      (bold || !inline || /^next /i.test(title)) &&
      (last.inline || lastText >= last.start);
    if (fieldOf(title) || endsLast) labels.push({ at, start: at + 1, depth: LABEL_DEPTH + 1, title, inline });
  }
  return labels;
}
