/** Takes a heading apart: its mark, its label and number, and its title. */
import { oneLine } from "../../../core/text.ts";
import { statusMeaningOf } from "../../vocabulary.ts";
import type { OutlineSection, ScannedLine } from "../outline.ts";
import { SIGN, type Status, type StatusLine, statusAt, statusLineOf } from "./status.ts";

/**
 * - `task`, `story` and `ticket`: "Task 1", "US-001", "ABC-12". Each names a piece of work.
 * - `feature`, `number` and `step`: "F1.1", "2.", "Step 3". Each may, or may only group boxes.
 * - `group`: "Phase 1". It usually groups tasks.
 * - `peer`: "Tasks 2 and 3", "Final task". It is a task only beside others, since it may also group them.
 */
export type LabelKind = "task" | "story" | "ticket" | "feature" | "number" | "step" | "group" | "peer";

export interface Label {
  kind: LabelKind;
  /** Such as "Task" or "Phase". Empty before a bare number or id. */
  word: string;
  id: string;
  /** All that comes before the title. */
  lead: string;
}

export interface HeadingMark extends Status {
  /** The mark with its brackets and the space that parts it from the title. */
  whole: { start: number; end: number };
  leads: boolean;
  /** As in "Task 1: [x] Title". */
  followsLabel: boolean;
}

export interface Heading {
  section: OutlineSection;
  label: Label | undefined;
  title: string;
  /** Where its words are in the file, marks included. */
  start: number;
  end: number;
  marks: HeadingMark[];
  isStruck: boolean;
  /** The lines above its subsections, but for those that are nested under a box. */
  lines: ScannedLine[];
  /** Those among them, whether or not their words are known. */
  statusLines: StatusLine[];
}

const WORDS: [LabelKind, RegExp][] = [
  ["task", /^(?:task|tarea|tâche|aufgabe|tarefa|задача|任务|任務|タスク)$/i],
  ["story", /^(?:user )?story$/i],
  ["ticket", /^(?:issue|bug|ticket)$/i],
  ["feature", /^(?:feature|item|fix|pr)$/i],
  ["step", /^step$/i],
  ["group", /^(?:phase|stage|milestone|sprint|iteration|epic|wave|week|day|part|chunk)$/i],
];
const PREFIXES: [LabelKind | undefined, RegExp][] = [
  ["task", /^(?:TASK-|T-?)\d/],
  ["story", /^(?:US|STORY)-?[A-Z-]*\d/],
  ["group", /^(?:PHASE|EPIC|SPRINT|MILESTONE|M|E)-?\d/],
  // Requirements, decisions, risks, priorities, quarters and versions.
  [undefined, /^(?:N?FR|REQ|AC|ADR|SC|RFC|RISK|UTF|ISO|SHA|[DPQRV])-?\d/],
  ["ticket", /-/],
  ["feature", /^[A-Z]\d/],
];
const NUMBER = "\\d{1,9}(?:[.-]\\d{1,4}){0,3}[a-zA-Z]?";
const ID = `[A-Z][A-Z0-9]{0,11}(?:-[A-Z]{1,12}\\d{0,4}){0,3}-[A-Z]{0,2}${NUMBER}|[A-Z]{1,2}${NUMBER}`;
const LABEL = new RegExp(
  `^(?:((?:[Uu]ser )?\\p{L}{2,9}) ?#?(?<=[ #]|\\P{ASCII})(${ID}|${NUMBER}|[A-Z](?=[:.]| [-–—]))|\\[?(${ID})\\]?|(\\d{1,5}(?:\\.\\d{1,3}){1,3}|\\d{1,5}(?=\\\\?[.):]| [-–—] )))(?:\\\\?[:.)：](?!\\d) ?| [-–—]+ | |$)`,
  "u",
);
const PEER = new RegExp(
  `^(?:(task)s? #?(${NUMBER}(?:(?: ?[-–—,&+/] ?|,? (?:and|to|through) )#?${NUMBER}){1,20})|(first|final|last|closing|extra|bonus|optional|additional|follow-up) task)(?: ?\\([^()]{1,40}\\))?(?:[:.：](?!\\d) ?| [-–—]+ |$)`,
  "i",
);
const WORD =
  "(?:done|completed?|finished|resolved|fixed|shipped|implemented|todo|to do|pending|open|not started|in[ _-]progress|wip|blocked|deferred|skipped|cancell?ed|on hold|backlog)";
const AFTERWORD = "(?:[ ,:]{1,2}\\(?\\d[\\d./-]{3,12}\\)?)?";
const SIGNED = `${SIGN.source}(?: ?[*_]{0,2}${WORD}\\b[*_]{0,2})?`;
const LEADING = new RegExp(`^(?:- )?(?:(${SIGN.source})|\\[(${WORD})\\]|(${WORD}):) ?`, "diu");
const TRAILING = new RegExp(
  `(?: [-–—:])? (?:(${SIGNED})${AFTERWORD}(?: \\([^()]{1,80}\\))?|[*_]{0,2}[[(]((?:${SIGN.source} ?)?${WORD})${AFTERWORD}[\\])][*_]{0,2}|(?<=[-–—] )[*_]{0,2}(${WORD})[*_]{0,2}${AFTERWORD})$`,
  "diu",
);
/** The sections that a plan has besides its tasks. */
const ABOUT =
  /^(?:(?:executive |project |technical |solution |implementation |open |future |success |acceptance |testing |functional |current |key |priority )?(?:overview|introduction|summary|context|background|goals?|non-goals|objectives?|purpose|scope|architecture|design|approach|strategy|requirements|assumptions|constraints|risks?|questions|decisions|details|considerations|notes?|references|resources|glossary|appendix|conclusion|criteria|metrics|matrix|timeline|dependencies|prerequisites|legend|progress|log|status|state|features|tasks)|table of contents|contents|tech stack|problem statement|out of scope|next steps|change ?log|definition of done|what .*)$/i;
const MAX_LENGTH = 1000;

export function headingOf(source: string, section: OutlineSection): Heading {
  const line = /^.*/.exec(source.slice(section.offset, section.start))?.[0] ?? "";
  const hashes = /^[\s>]*(?:#+\s+)?/.exec(line)?.[0] ?? "";
  const start = section.offset + hashes.length;
  const words = line
    .slice(hashes.length)
    .trimEnd()
    .replace(/ #{1,6}$/, "");
  const marks: HeadingMark[] = [];
  let [from, to] = [0, words.length];
  const take = (pattern: RegExp, leads: boolean): boolean => {
    const found = to <= MAX_LENGTH ? pattern.exec(words.slice(from, to)) : null;
    const [at, end] = found?.indices?.slice(1).find(Boolean) ?? [];
    const status =
      at === undefined ? undefined : statusAt(words.slice(from + at, from + (end ?? 0)), start + from + at);
    if (!found || !status) return false;
    const whole = { start: start + from + found.index, end: start + from + found.index + found[0].length };
    marks.push({ ...status, whole, leads, followsLabel: leads && from > 0 });
    if (leads) from += found[0].length;
    else to = from + found.index;
    return true;
  };
  take(LEADING, true);
  if (take(TRAILING, false)) take(TRAILING, false);
  const lead = from === 0 ? (labelOf(words)?.lead ?? "") : "";
  from += lead.length;
  if (lead && from < to) take(LEADING, true);

  const plain = plainOf(lead + words.slice(from, to));
  const label = labelOf(plain);
  const lines = ownLinesOf(section);
  return {
    section,
    label,
    title: plain.slice(label?.lead.length) || plain,
    start,
    end: start + words.length,
    marks: marks.sort((a, b) => a.start - b.start),
    isStruck: /~~[^~]+~~$/.test(words.slice(from, to)),
    lines,
    statusLines: lines.flatMap((each) => (each.indent < 4 && statusLineOf(source, each)) || []),
  };
}

function ownLinesOf({ lines, boxes }: OutlineSection): ScannedLine[] {
  let [next, boxesEnd] = [0, 0];
  return lines.filter(({ offset, indent }) => {
    for (; (boxes[next]?.offset ?? Infinity) < offset; next++)
      boxesEnd = Math.max(boxesEnd, boxes[next]?.end ?? 0);
    return indent === 0 || offset >= boxesEnd;
  });
}

/** Without emphasis, or an emoji at its start. */
export function plainOf(text: string): string {
  return oneLine(text.replace(/\*\*|~~/g, "")).replace(
    /^(?:\p{Extended_Pictographic}[\ufe0f\u200d]{0,2} ?){1,4}/u,
    "",
  );
}

export function labelOf(plain: string): Label | undefined {
  return singleLabelOf(plain) ?? peerLabelOf(plain);
}

/** "Tasks 2–4" has the id "2-4", and "Final task" has "final". */
function peerLabelOf(plain: string): Label | undefined {
  const [lead, word = "", numbers, name = ""] = PEER.exec(plain) ?? [];
  if (lead === undefined) return undefined;
  const id = numbers?.match(/\d[\d.]*[a-z]?/gi)?.join("-") ?? name.toLowerCase();
  return { kind: "peer", word, id, lead };
}

function singleLabelOf(plain: string): Label | undefined {
  const [lead, word = "", afterWord, bare, number] = LABEL.exec(plain) ?? [];
  if (lead === undefined) return undefined;
  const id = afterWord ?? bare ?? number ?? "";
  const kind = number ? "number" : (word ? WORDS : PREFIXES).find(([, shape]) => shape.test(word || id))?.[0];
  return kind && { kind, word, id, lead };
}

/** Whether its title is that of a part of a document, such as "Overview", or of a column, such as "In progress". */
export function isAboutPlan({ title, label }: Heading): boolean {
  return (
    ABOUT.test(title) ||
    (!label && title.endsWith(":")) ||
    (title.length < 30 &&
      statusMeaningOf(title.replace(/ (?:tasks|items|work|features)$/i, "")) !== undefined)
  );
}
