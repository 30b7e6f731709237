/** Cuts the current part of a note into sections, and decides which field each one gives. */
import { type CurrentPart, currentPart } from "./current-part.ts";
import {
  fencedLines,
  fieldOf,
  type Heading,
  isWithin,
  LABEL_DEPTH,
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
/** The fields that say where the whole work stands. A note has one of each. */
const OF_THE_WHOLE = new Set<NoteField | undefined>(["goal", "state", "why_stopped", "outcome"]);

export interface Section {
  heading: string;
  /** Undefined for text that joins the state as it is. */
  field: NoteField | undefined;
  body: string;
  /** Whether its heading names the whole note. */
  isTitle: boolean;
  /** Whether it is part of the newest session. */
  isNewest: boolean;
}

interface Opening extends Heading {
  /** The text that follows a label on its line. */
  inline?: string;
}

/** What both an import and a pick-up know of a note: its current part, the sections of that, and any doubt. */
export function outlineOf(text: string): CurrentPart & { sections: Section[] } {
  const part = currentPart(text);
  const sections = sectionsOf(part);
  const repeated = repeatedHeading(sections);
  const isShapeless = part.leftOut.length === 0 && !sections.some(({ field }) => field);
  const doubt =
    part.doubt ??
    (repeated && `it has "${repeated}" more than once`) ??
    (isShapeless ? "it has none of a handoff's headings" : undefined);
  return { ...part, sections, doubt };
}

/** The newest session's sections come first. Labels count as headings in a note with no known heading. */
export function sectionsOf(part: CurrentPart, { labels = true } = {}): Section[] {
  const { newest, leftOut } = part;
  const fenced = fencedLines(part.lines);
  const lines = part.lines.map((line, at) =>
    isWithin(leftOut, at) || (!fenced[at] && NOT_TEXT.test(line)) ? "" : line,
  );
  const own = part.headings.filter(({ at }) => newest.length === 0 || isWithin(newest, at));
  const found =
    labels && !own.some(({ title }) => fieldOf(title)) ? labelsIn(lines, fenced, part.headings) : [];
  const all: Opening[] = [...part.headings, ...found].toSorted((a, b) => a.at - b.at);
  const fields = fieldsOf(all, part);
  // What is under a field's heading is that field's text, unless it names another.
  const parents = parentsOf(all);
  const openings = [
    { at: -1, start: 0, depth: 0, title: "" } as Opening,
    ...all.filter((each) => fields.get(each) || !parents.get(each)?.some((parent) => fields.get(parent))),
  ];
  const title = titleOf(part);
  return openings
    .map((opening, index): Section => {
      const field = fields.get(opening);
      const text = lines.slice(opening.start, openings[index + 1]?.at).join("\n");
      const rest = opening.inline ?? (field ? moreWordsOf(opening.title, field) : "");
      return {
        heading: opening.title,
        field,
        body: (rest ? `${rest}\n${text}` : text)
          .replace(/\n{3,}/g, "\n\n")
          .replace(/^\s*\n/, "")
          .trimEnd(),
        isTitle: opening === title && !field,
        isNewest: isWithin(newest, opening.at),
      };
    })
    .toSorted((a, b) => Number(b.isNewest) - Number(a.isNewest));
}

/** A heading for the state or the next steps that comes twice, so that either could be out of date. */
function repeatedHeading(sections: readonly Section[]): string | undefined {
  const names = sections.map(
    ({ field, heading }) => (field === "state" || field === "next") && partsOf(heading)[0],
  );
  return sections.find((_, index) => names[index] && names.indexOf(names[index]) < index)?.heading;
}

function titleOf({ headings, newest }: CurrentPart): Heading | undefined {
  const [first] = headings;
  return first?.depth === 1 && !isWithin(newest, first.at) ? first : undefined;
}

/** A heading's further words are text of its section. A bracket is a remark, and only the state keeps one. */
function moreWordsOf(title: string, field: NoteField): string {
  const rest = restOf(title);
  return field === "state" || /^(?![([（]).*\p{L}/u.test(rest) ? rest : "";
}

function fieldsOf(all: readonly Opening[], part: CurrentPart): Map<Opening, NoteField | undefined> {
  const parents = parentsOf(all);
  const title = titleOf(part);
  const hasNext = all.some((each) => fieldOf(each.title) === "next");
  const named = (each: Opening): NoteField | undefined => {
    if (!hasNext && REMAINING.test(partsOf(each.title)[0] ?? "")) return "next";
    const field = fieldOf(each.title);
    // "Status" under "Login" is the status of the login alone. A session's parents only hold the sessions.
    const above = (parents.get(each) ?? []).filter(
      ({ at }) => isWithin(part.newest, at) === isWithin(part.newest, each.at),
    );
    const isOfAPart = above.some(
      (parent) =>
        parent.title &&
        parent !== title &&
        !fieldOf(parent.title) &&
        !namesSession(parent.title) &&
        !part.newest.some(({ from }) => from === parent.at),
    );
    return OF_THE_WHOLE.has(field) && isOfAPart ? undefined : field;
  };
  const inNewest = new Set(all.filter(({ at }) => isWithin(part.newest, at)).map(named));
  return new Map(
    all.map((each) => {
      const field = named(each);
      const isOvertaken =
        (OF_THE_WHOLE.has(field) || field === "next") &&
        inNewest.has(field) &&
        !isWithin(part.newest, each.at);
      return [each, isOvertaken ? undefined : field];
    }),
  );
}

/** The known labels, and each unknown one that ends a known one's text. */
function labelsIn(
  lines: readonly string[],
  fenced: readonly boolean[],
  headings: readonly Heading[],
): Opening[] {
  const taken = new Set(headings.map(({ at }) => at));
  const labels: Opening[] = [];
  for (const [at, line] of lines.entries()) {
    if (fenced[at] || taken.has(at)) continue;
    const isAboveList = !lines[at - 1]?.trim() && LIST_ITEM.test(lines[at + 1] ?? "");
    const [, bold, title, inline = ""] =
      LABEL.exec(line) ?? (isAboveList ? LIST_TITLE.exec(line.trimEnd()) : null) ?? [];
    if (!title) continue;
    const last = labels.at(-1);
    const endsLast =
      last &&
      fieldOf(last.title) &&
      (bold || !inline) &&
      (last.inline || lines.slice(last.start, at).some(Boolean));
    if (fieldOf(title) || endsLast) labels.push({ at, start: at + 1, depth: LABEL_DEPTH + 1, title, inline });
  }
  return labels;
}
