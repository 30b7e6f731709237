/**
 * Turns one checkbox into a task: its title, description and status, and the owners, priority and dependencies
 * in its text.
 */
import { oneLine, paragraphs } from "../../core/text.ts";
import { type BacklogItem, type NamedDependency, type Remarks, type Splice } from "../format.ts";
import { noteUnknownStatus } from "../unknown-status.ts";
import { priorityOf } from "../vocabulary.ts";
import type { Checkbox, OutlineSection } from "./outline.ts";

/** A checkbox that a dialect has chosen as a task. */
export interface TaskBox {
  box: Checkbox;
  id: string | undefined;
  /** Its first line, without the id. */
  text: string;
  /** Where the text that describes it ends. */
  end: number;
  /** Its sub-items that are not indented under it, such as Kiro's 2.1 after 2. */
  looseSubItems?: Checkbox[];
  stage?: number;
}

/** The third letter is the Cyrillic х. */
export const DONE = /[xXх✓✔✅☑]/;
const OPEN = /^\s*[~/-]?\s*$/;
/** A line that starts something new, where any other would continue the title. */
const NOT_WRAPPED = /^[\s>]*(?:$|[-*+•◦▪–—]\s|\d+[.)]\s|[#|<`~]|[*_]{1,2}\w[^:]{0,30}:|[A-Z][\w ]{0,20}:\s)/;
const MAX_CONTEXT = 4000;

const OWNER = /(?:^[ \t>*+-]{0,20}|[([])(?:owner|assignee|assigned to)[*_]*:[*_\s]*@?([^\n)\]]{1,60})/im;
/** The TODO.md convention: "Add a login page @ana #ui 2025-03-20". */
const TRAILING_TAGS = /(?:\s\(?(?:[@#~][\w.-]{1,40}|\d{4}-\d\d-\d\d)\)?,?){1,8}$/;
const PRIORITY = /(?:^[ \t>*+-]{0,20}|[([])priority[*_]*:[*_\s]*(\w+)|^\**[[(](P\d)[\])]/im;
const NEEDS =
  /(^[\s>*_+-]{0,20})?\b_?(?:depends? on|depends(?=[*_]{0,2}:)|dependencies|blocked by)[*_]{0,2}(:?)[*_ ]*([^\n]{1,500})/gim;
/** Matches the text after a number that is a quantity and not a task's id, as in "depends on 2 factors". */
const QUANTITY_UNIT = /^[ -](?!(?:and|to|being|for)\b)\p{L}/u;

/** How a file's tasks name each other. */
export interface IdScheme {
  shape: RegExp;
  /** The `idPrefixOf` each id in the file. */
  prefixes: ReadonlySet<string>;
}

/** "abc-" for ABC-12, and "" for 2.1. */
export function idPrefixOf(id: string): string {
  return id.replace(/\d.*/, "").toLowerCase();
}

export function itemFromBox(
  source: string,
  chosen: TaskBox,
  idScheme: IdScheme,
  remarks: Remarks,
): BacklogItem {
  const { box, id, stage, looseSubItems = [] } = chosen;
  const lines = source
    .slice(box.lineEnd, chosen.end)
    .split(/\r\n?|\n/)
    .slice(1);
  const firstNew = lines.findIndex((line) => NOT_WRAPPED.test(line));
  const wrapped = lines.splice(0, firstNew < 0 ? lines.length : firstNew);
  const titleLines = [chosen.text, ...wrapped.map((line) => line.replace(/^[\s>]+/, ""))]
    .map((line) => oneLine(line))
    .filter(Boolean);
  const title = titleLines.join(" ") || id;
  noteBoxFaults(box, title, remarks);

  const own = `${title}\n${source.slice(box.lineEnd, Math.min(box.next, chosen.end))}`;
  const headings = [...sectionsAbove(box.section).map((each) => each.title), ...box.groups].filter(Boolean);
  return {
    offset: box.offset,
    id,
    title: title ?? "",
    titleLines: titleLines.length > 1 ? titleLines : undefined,
    description: paragraphs(
      dedented(lines),
      ...looseSubItems.map(({ offset, end }) => dedented(source.slice(offset, end).split(/\r\n?|\n/))),
      headings.length > 0 && `Listed under: ${headings.join(" > ")}`,
    ),
    context: contextOf(source, box.section),
    done: DONE.test(box.mark),
    onHold: whyOnHold(box),
    owners: ownersIn(title ?? "", own) ?? ownersIn(titleLines[0] ?? "", ""),
    priority: priorityIn(own),
    stage,
    dependencies: dependenciesIn(own, box.offset, idScheme),
    tick: () => [marking(box, "x")],
    untick: () => [marking(box, " ")],
  };
}

/** The edit that puts `text` between a box's brackets. */
export function marking({ offset, bullet, mark }: Checkbox, text: string): Splice {
  const start = offset + bullet.length + 1;
  return { start, end: start + mark.length, text };
}

export function priorityIn(own: string): number | undefined {
  const priority = PRIORITY.exec(own);
  return priority ? priorityOf(priority[1] ?? priority[2] ?? "") : undefined;
}

function isKnownMark(mark: string): boolean {
  return DONE.test(mark) || OPEN.test(mark);
}

function whyOnHold({ mark, text }: Checkbox): string | undefined {
  if (/^~~[^~]+~~/.test(text)) return "struck out";
  return isKnownMark(mark) ? undefined : `[${mark}]`;
}

function noteBoxFaults({ offset, mark }: Checkbox, title: string | undefined, remarks: Remarks): void {
  if (!isKnownMark(mark)) {
    const fix = "Write [ ] for a task to do and [x] for one that is done, or remove the box.";
    noteUnknownStatus(remarks, offset, `The mark is [${mark}]`, fix);
  }
  if (!title)
    remarks.faults.push({
      offset,
      cause: "This box has no task after it.",
      fix: "Write the task, or remove the line.",
    });
}

function dedented(lines: readonly string[]): string {
  const spaced = lines.map((line) => line.replaceAll("\u00a0", " ").trimEnd());
  const margin = spaced.reduce(
    (least, line) => (line ? Math.min(least, line.search(/\S/)) : least),
    Infinity,
  );
  return spaced
    .map((line) => line.slice(margin))
    .join("\n")
    .replace(/\n{3,}/g, "\n\n")
    .trim();
}

/** The headings above a box. The file's own title counts only where there is no other. */
export function sectionsAbove(section: OutlineSection): OutlineSection[] {
  const { parent } = section;
  return parent && parent.level > 1 ? [...sectionsAbove(parent), section] : [section];
}

const contexts = new WeakMap<OutlineSection, string>();

/**
 * The introductory text under each heading above a box. The file's own introduction is left out: it is for
 * whoever keeps the list.
 */
function contextOf(source: string, section: OutlineSection): string {
  const known = contexts.get(section);
  if (known !== undefined) return known;
  const introOf = ({ level, start, end }: OutlineSection): string => {
    const intro = level > 1 ? source.slice(start, Math.min(end, start + 2 * MAX_CONTEXT)) : "";
    const text = dedented(intro.split(/\r\n?|\n/));
    return text.length > MAX_CONTEXT ? `${text.slice(0, text.lastIndexOf(" ", MAX_CONTEXT))} …` : text;
  };
  const context = paragraphs(...sectionsAbove(section).map(introOf));
  contexts.set(section, context);
  return context;
}

export function ownersIn(title: string, own: string): string[] | undefined {
  const labelled = OWNER.exec(own)?.[1]?.split(/,\s*@?/);
  const tagged = title.includes("@") ? TRAILING_TAGS.exec(title)?.[0].match(/(?<=@)[\w.-]*\w/g) : null;
  return (labelled ?? tagged)?.map((name) => oneLine(name));
}

/**
 * Finds "(depends on T003-T005)" anywhere, and a line such as `Depends on: "Add a login page"`. In a sentence,
 * "depends on SHA-256" or "depends on 2 factors" need not name a task.
 */
export function dependenciesIn(
  own: string,
  offset: number,
  { shape, prefixes }: IdScheme,
): NamedDependency[] {
  return [...own.matchAll(NEEDS)].flatMap(([, lead, colon, rest = ""]): NamedDependency[] => {
    const needs: NamedDependency[] = [];
    const isLabelled = lead !== undefined && colon !== "";
    const separator = /\s*(?:,\s*and|[,;&+]|and\b)\s*/y;
    const name = new RegExp(
      `"([^"]+)"|(?:tasks? |#|[*\`]+)?(${shape.source})(?:\\s?[-–]\\s?(${shape.source}))?[*\`]*`,
      "iy",
    );
    for (let found = name.exec(rest); found; found = name.exec(rest)) {
      const [written, title, first = "", last] = found;
      if (!isLabelled && /^\d/.test(written) && QUANTITY_UNIT.test(rest.slice(name.lastIndex))) break;
      const kind = isLabelled || prefixes.has(idPrefixOf(first)) ? "stated" : "prose";
      if (title) needs.push({ name: title, offset, kind: colon ? "stated" : "inferred" });
      else
        for (const each of expandIdRange(first, last))
          needs.push({ name: each, offset, kind: [first, last].includes(each) ? kind : "inferred" });
      separator.lastIndex = name.lastIndex;
      if (!separator.test(rest)) break;
      name.lastIndex = separator.lastIndex;
    }
    if (needs.length > 0 || !isLabelled || /^(?:none|n\/a|nothing|[-–—])/i.test(rest)) return needs;
    return rest
      .split(/[,;]/)
      .map((each) => ({ name: oneLine(each).replace(/[._]$/, ""), offset, kind: "prose" }));
  });
}

const MAX_RANGE = 200;

function expandIdRange(first: string, last = first): string[] {
  const [, prefix = "", from = ""] = /^(\D*)(\d+)$/.exec(first) ?? [];
  const length = Number(last.slice(prefix.length)) - Number(from) + 1;
  if (!from || !(length > 1 && length <= MAX_RANGE)) return [...new Set([first, last])];
  return Array.from({ length }, (_, n) => prefix + String(Number(from) + n).padStart(from.length, "0"));
}
