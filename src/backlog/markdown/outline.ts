/**
 * Finds the headings and checkboxes of a Markdown file, in one pass over its lines. It goes by indentation, as
 * people do, and so reads lists that CommonMark would not: other bullets, non-breaking spaces and uneven
 * nesting.
 */
import { oneLine } from "../../core/text.ts";
import { MAX_TASKS, type Remarks, tooManyTasks } from "../format.ts";

export interface OutlineSection {
  /** 0 before the first heading. */
  level: number;
  title: string;
  parent: OutlineSection | undefined;
  /**
   * `offset` is where its heading starts. From `start` to `end` is its introduction, up to the first box or next
   * heading.
   */
  offset: number;
  start: number;
  end: number;
  /** Where it ends, with all its subsections. */
  close: number;
  /** Its boxes, and its other lines that are not blank, code or comments. Those of subsections are not among them. */
  boxes: Checkbox[];
  lines: ScannedLine[];
}

export interface Checkbox {
  /** Where its line starts. */
  offset: number;
  /** All that comes before the "[". */
  bullet: string;
  /** What is between the brackets. */
  mark: string;
  /** The rest of its first line. */
  text: string;
  /** Where its first line ends. */
  lineEnd: number;
  /** Where the text that is nested under it ends. */
  end: number;
  /** Where the next box or heading starts. */
  next: number;
  indent: number;
  parent: Checkbox | undefined;
  section: OutlineSection;
  /** The labels that it is listed under: a line in bold, and parent bullets that have no box. */
  groups: string[];
}

export interface Outline {
  boxes: Checkbox[];
  sections: OutlineSection[];
  /** Whether `outlineAsMeant` may find another. */
  isDoubtful: boolean;
}

const MAX_GROUPS = 5;
const LINE = /([^\r\n]*)(?:\r\n?|\n|$)/g;
const MARGIN = /^[\s>]*/;
const BULLET = /^(?:[-*+•◦▪▫‣⁃·●○■–—]|\d{1,9}[.)])(?:\s+|(?=\[))/;
/** Wider than GitHub's rule, which would pass over "[]" and "[x]Title" in silence. Not a link, and not "[P]". */
const BOX = /^\[(\s*(?:(?:[xXхoO]|[^\p{L}\p{N}\s\]]\ufe0f?)\s*)?)\](?!\(\S*\)|\[[^\]]*\]$)(?:\*(?=\s)|:)?/u;
/** What may have been meant as a box: "[WIP] Title", or "[T012 Title". */
const ALMOST_BOX = /^\[(?!P\]|\[)[^\]]{1,12}(?:\] |\[)/;
const HEADING = /^(#{1,6})\s+/;
const FENCE = /^(?:`{3,}(?=[^`]*$)|~{3,})/;
const BOLD = /^(\*\*|__)([^*_]{1,200}?):?\1:?\s*$/;
const TABLE_BOX = /^\|(?:.*\|)?\s*\[ \]\s/;
const RULE = /^(?:-{3,}|={3,}|\*{3,}|_{3,})\s*$/;
const FRONT_MATTER = /^---[ \t]*\r?\n\w[\w-]*:[^]{0,10000}?\n---[ \t]*(?=\r?\n)/;

export interface ScannedLine {
  offset: number;
  end: number;
  indent: number;
  /** Without its margin. */
  text: string;
}

export function outlineOf(text: string, remarks: Remarks): Outline {
  return scan(text, new Scanner(text, remarks, false));
}

/**
 * Forgives two slips that would hide a heading or invent one: a fence inside a fence of the same length, and a rule
 * right under a line of text in a file of "#" headings. Undefined if a code block is then left open.
 */
export function outlineAsMeant(text: string, remarks: Remarks): Outline | undefined {
  const scanner = scan(text, new Scanner(text, remarks, true));
  return scanner.isInBlock ? undefined : scanner;
}

/** The section, and then each that it is under. */
export function withParents(section: OutlineSection | undefined): OutlineSection[] {
  return section ? [section, ...withParents(section.parent)] : [];
}

function scan(text: string, scanner: Scanner): Scanner {
  const matter = FRONT_MATTER.exec(text)?.[0] ?? "";
  const skipped = /\[[ xX]\]/.test(matter) ? 0 : matter.length;
  for (const { index, 1: line = "" } of text.matchAll(LINE)) {
    if (index < skipped) continue;
    const margin = MARGIN.exec(line)?.[0] ?? "";
    const indent = margin.replaceAll("\t", "    ").length;
    scanner.scanLine({ offset: index, end: index + line.length, indent, text: line.slice(margin.length) });
  }
  return scanner;
}

class Scanner implements Outline {
  readonly boxes: Checkbox[] = [];
  readonly sections: OutlineSection[] = [];
  isDoubtful = false;
  readonly #forgives: boolean;
  #hasHashHeading = false;
  readonly #text: string;
  readonly #remarks: Remarks;
  #section: OutlineSection;
  /** The boxes that the present line may belong to, outermost first. */
  readonly #open: Checkbox[] = [];
  #outermostCount = 0;
  /** The code block or comment that is open. */
  #block: { until: RegExp; indent: number; why: string; fence?: string; inner: number } | undefined;
  /** The line before, if it was prose or a list item, which this one may continue. */
  #paragraph: ScannedLine | undefined;
  #inList = false;
  /**
   * The labels that the next box would be under, outermost first. A bold line counts only if the list after it
   * starts with a box, and is `unproven` until then.
   */
  #groups: { indent: number; title: string; unproven?: boolean }[] = [];

  constructor(text: string, remarks: Remarks, forgives: boolean) {
    this.#forgives = forgives;
    this.#text = text;
    this.#remarks = remarks;
    this.#section = this.#newSection(0, "", undefined, 0, 0);
  }

  get isInBlock(): boolean {
    return this.#block !== undefined;
  }

  scanLine(line: ScannedLine): void {
    const before = this.#paragraph;
    this.#paragraph = undefined;
    if (line.text === "") return;
    const bullet = BULLET.exec(line.text)?.[0] ?? "";
    const box = BOX.exec(line.text.slice(bullet.length));
    // Without a bullet, only the plainest box is one: "[1]" and "[*]" start footnotes.
    const isBox = box !== null && (bullet !== "" || /^\[[ xX]\] /.test(line.text));
    if (this.#skipInBlock(line, isBox)) return;

    const heading = line.indent < (this.#open.length > 0 ? 1 : 4) ? HEADING.exec(line.text) : null;
    const fence = FENCE.exec(line.text.slice(bullet.length))?.[0];
    const isComment = line.text.startsWith("<!--");
    const isRule = RULE.test(line.text);
    const isPlain = !(
      bullet ||
      isBox ||
      heading ||
      fence ||
      isComment ||
      isRule ||
      line.text.startsWith("<")
    );
    if (!(isPlain && before)) {
      while (line.indent < (this.#open.at(-1)?.indent ?? -2) + 2) this.#open.pop();
      if (line.indent === 0 && !bullet) this.#inList = false;
    }
    for (const each of this.#open) each.end = line.end;
    if (this.#open.length === 0 && !(isPlain && before && this.#inList))
      this.#updateGroups(line, bullet, isBox);

    const underlines = isRule && before && !this.#inList && /^[-=]/.test(line.text);
    this.#hasHashHeading ||= heading !== null;
    if (underlines && this.#hasHashHeading) this.isDoubtful = true;
    if (heading)
      this.#startSection(line.offset, line, heading[0].trim().length, line.text.slice(heading[0].length));
    else if (underlines && !(this.#forgives && this.#hasHashHeading))
      this.#startSection(before.offset, line, line.text.startsWith("=") ? 1 : 2, before.text);
    else if (isRule && this.#open.length === 0) this.#endProse(line.offset);
    else if (fence) this.#openBlock(new RegExp(`^${fence}+\\s*$`), line, "it is in a code block", fence);
    else if (isComment && !line.text.includes("-->")) this.#openBlock(/-->/, line, "it is in a comment");
    else if (isBox && line.indent >= 4 && !this.#inList && !before && this.boxes.length > 0)
      this.#leaveOut(line, "it is indented as a code block");
    else {
      if (isBox) this.#addBox(line, bullet, box);
      else if (bullet && this.#open.length === 0 && ALMOST_BOX.test(line.text.slice(bullet.length)))
        this.#leaveOut(line, "it does not start with [ ] or [x]");
      else if (this.#open.length === 0 && TABLE_BOX.test(line.text))
        this.#leaveOut(line, "it is in a table, and a task is a list item");
      this.#inList ||= bullet !== "" || isBox;
      if (!isComment) this.#paragraph = line;
      if (!isComment && !isBox) this.#section.lines.push(line);
    }
  }

  /** Updates the labels that the next outermost box would be listed under. */
  #updateGroups({ indent, text }: ScannedLine, bullet: string, isBox: boolean): void {
    const isItem = isBox || bullet !== "";
    this.#groups = this.#groups.filter(
      (group) => (isItem || indent > 0) && group.indent + 2 <= indent && (isBox || !group.unproven),
    );
    const bold = BOLD.exec(text)?.[2];
    if (isBox) for (const group of this.#groups) group.unproven = false;
    else if (bullet) this.#groups.push({ indent, title: text.slice(bullet.length) });
    else if (bold && indent === 0) this.#groups.push({ indent: -2, title: bold, unproven: true });
  }

  #openBlock(until: RegExp, { indent }: ScannedLine, why: string, fence?: string): void {
    this.#block = { until, indent: this.#inList ? indent : 0, why, fence, inner: 0 };
  }

  /**
   * Whether the line is inside a code block or a comment. One that is left open inside a list item ends with
   * that item.
   */
  #skipInBlock(line: ScannedLine, isBox: boolean): boolean {
    if (isBox && line.indent + 2 <= (this.#block?.indent ?? 0)) this.#block = undefined;
    if (!this.#block) return false;
    if (isBox && this.#open.length === 0) this.#leaveOut(line, this.#block.why);
    const { until, fence } = this.#block;
    if (until.test(line.text)) {
      if (this.#block.inner-- === 0) this.#block = undefined;
    } else if (fence && line.text.startsWith(fence) && FENCE.test(line.text)) {
      this.isDoubtful = true;
      if (this.#forgives) this.#block.inner++;
    }
    for (const each of this.#open) each.end = line.end;
    return true;
  }

  #leaveOut({ offset, text }: ScannedLine, why: string): void {
    this.#remarks.leftOut.push({ offset, text, why });
  }

  /** Ends the prose that follows the last heading or box. */
  #endProse(offset: number): void {
    const last = this.boxes.at(-1);
    if (last) last.next = Math.min(last.next, offset);
    this.#section.end = Math.min(this.#section.end, offset);
  }

  #startSection(offset: number, line: ScannedLine, level: number, title: string): void {
    this.#endProse(offset);
    let parent: OutlineSection | undefined = this.#section;
    for (; parent && parent.level >= level; parent = parent.parent) parent.close = offset;
    const plain = oneLine(title).replace(/ #+$/, "");
    if (/^(?:- )?\[[ xX]\] /.test(plain)) this.#leaveOut(line, "it is a heading, and a task is a list item");
    this.#section = this.#newSection(level, plain, parent, offset, line.end);
    this.sections.push(this.#section);
  }

  #newSection(
    level: number,
    title: string,
    parent: OutlineSection | undefined,
    offset: number,
    start: number,
  ): OutlineSection {
    const end = this.#text.length;
    return { level, title, parent, offset, start, end, close: end, boxes: [], lines: [] };
  }

  #addBox(line: ScannedLine, bullet: string, [whole, mark = ""]: RegExpExecArray): void {
    if (this.#open.length === 0 && ++this.#outermostCount > MAX_TASKS) throw tooManyTasks(line.offset);
    this.#endProse(line.offset);
    const box = {
      offset: line.offset,
      bullet: this.#text.slice(line.offset, line.end - line.text.length + bullet.length),
      mark,
      text: line.text.slice(bullet.length + whole.length).trim(),
      lineEnd: line.end,
      end: line.end,
      next: this.#text.length,
      indent: line.indent,
      parent: this.#open.at(-1),
      section: this.#section,
      groups: this.#groups.slice(-MAX_GROUPS).map(({ title }) => oneLine(title.slice(0, 400), 200)),
    };
    this.boxes.push(box);
    this.#section.boxes.push(box);
    this.#open.push(box);
  }
}
