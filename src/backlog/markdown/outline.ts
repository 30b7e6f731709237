/**
 * The headings and boxes of a Markdown file, in one pass over its lines. It goes by indentation, as people
 * do, and so reads lists that CommonMark would not: other bullets, hard spaces and uneven nesting.
 */
import { oneLine } from "../../core/text.ts";
import { MAX_TASKS, type Remarks, tooMany } from "../format.ts";

export interface Section {
  /** 0 before the first heading. */
  level: number;
  title: string;
  parent: Section | undefined;
  /** Where its heading starts, where its text does, and where that gives way to a box or a heading. */
  offset: number;
  start: number;
  end: number;
}

export interface Box {
  /** Where its line starts. */
  offset: number;
  /** All that comes before the "[". */
  bullet: string;
  /** What is between the brackets. */
  mark: string;
  /** The rest of its first line. */
  text: string;
  /** Where its first line ends, where what is nested under it does, and where the next box or heading starts. */
  lineEnd: number;
  end: number;
  next: number;
  indent: number;
  parent: Box | undefined;
  section: Section;
  /** The bold line and the bullets without a box that it is listed under. */
  groups: string[];
}

export interface Outline {
  boxes: Box[];
  sections: Section[];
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

interface Line {
  offset: number;
  end: number;
  indent: number;
  /** Without its margin. */
  text: string;
}

export function outlineOf(text: string, remarks: Remarks): Outline {
  const scanner = new Scanner(text, remarks);
  const matter = FRONT_MATTER.exec(text)?.[0] ?? "";
  const skipped = /\[[ xX]\]/.test(matter) ? 0 : matter.length;
  for (const { index, 1: line = "" } of text.matchAll(LINE)) {
    if (index < skipped) continue;
    const margin = MARGIN.exec(line)?.[0] ?? "";
    const indent = margin.replaceAll("\t", "    ").length;
    scanner.take({ offset: index, end: index + line.length, indent, text: line.slice(margin.length) });
  }
  return scanner;
}

class Scanner implements Outline {
  readonly boxes: Box[] = [];
  readonly sections: Section[] = [];
  readonly #text: string;
  readonly #remarks: Remarks;
  #section: Section;
  /** The boxes that the present line may belong to, outermost first. */
  readonly #open: Box[] = [];
  #outermost = 0;
  #hidden: { until: RegExp; indent: number; why: string } | undefined;
  /** The line before, if it was prose or a list item, which this one may continue. */
  #paragraph: Line | undefined;
  #inList = false;
  /** Outermost first. A bold line heads only a list that starts with a box, and is `unproven` until then. */
  #groups: { indent: number; title: string; unproven?: boolean }[] = [];

  constructor(text: string, remarks: Remarks) {
    this.#text = text;
    this.#remarks = remarks;
    this.#section = { level: 0, title: "", parent: undefined, offset: 0, start: 0, end: text.length };
  }

  take(line: Line): void {
    const before = this.#paragraph;
    this.#paragraph = undefined;
    if (line.text === "") return;
    const bullet = BULLET.exec(line.text)?.[0] ?? "";
    const box = BOX.exec(line.text.slice(bullet.length));
    // Without a bullet, only the plainest box is one: "[1]" and "[*]" start footnotes.
    const isBox = box !== null && (bullet !== "" || /^\[[ xX]\] /.test(line.text));
    if (this.#hides(line, isBox)) return;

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
    if (this.#open.length === 0 && !(isPlain && before && this.#inList)) this.#group(line, bullet, isBox);

    if (heading) this.#begin(line.offset, line, heading[0].trim().length, line.text.slice(heading[0].length));
    else if (isRule && before && !this.#inList && /^[-=]/.test(line.text))
      this.#begin(before.offset, line, line.text.startsWith("=") ? 1 : 2, before.text);
    else if (isRule && this.#open.length === 0) this.#close(line.offset);
    else if (fence) this.#hide(new RegExp(`^${fence}+\\s*$`), line, "it is in a code block");
    else if (isComment && !line.text.includes("-->")) this.#hide(/-->/, line, "it is in a comment");
    else if (isBox && line.indent >= 4 && !this.#inList && !before && this.boxes.length > 0)
      this.#leaveOut(line, "it is indented as a code block");
    else {
      if (isBox) this.#add(line, bullet, box);
      else if (bullet && this.#open.length === 0 && ALMOST_BOX.test(line.text.slice(bullet.length)))
        this.#leaveOut(line, "it does not start with [ ] or [x]");
      else if (this.#open.length === 0 && TABLE_BOX.test(line.text))
        this.#leaveOut(line, "it is in a table, and a task is a list item");
      this.#inList ||= bullet !== "" || isBox;
      if (!isComment) this.#paragraph = line;
    }
  }

  /** Follows what an outermost box would be listed under. */
  #group({ indent, text }: Line, bullet: string, isBox: boolean): void {
    const isItem = isBox || bullet !== "";
    this.#groups = this.#groups.filter(
      (group) => (isItem || indent > 0) && group.indent + 2 <= indent && (isBox || !group.unproven),
    );
    const bold = BOLD.exec(text)?.[2];
    if (isBox) for (const group of this.#groups) group.unproven = false;
    else if (bullet) this.#groups.push({ indent, title: text.slice(bullet.length) });
    else if (bold && indent === 0) this.#groups.push({ indent: -2, title: bold, unproven: true });
  }

  #hide(until: RegExp, { indent }: Line, why: string): void {
    this.#hidden = { until, indent: this.#inList ? indent : 0, why };
  }

  /** A block that was left open inside a list item ends with that item. */
  #hides(line: Line, isBox: boolean): boolean {
    if (isBox && line.indent + 2 <= (this.#hidden?.indent ?? 0)) this.#hidden = undefined;
    if (!this.#hidden) return false;
    if (isBox && this.#open.length === 0) this.#leaveOut(line, this.#hidden.why);
    if (this.#hidden.until.test(line.text)) this.#hidden = undefined;
    for (const each of this.#open) each.end = line.end;
    return true;
  }

  #leaveOut({ offset, text }: Line, why: string): void {
    this.#remarks.leftOut.push({ offset, text, why });
  }

  /** Ends the prose that follows the last heading or box. */
  #close(offset: number): void {
    const last = this.boxes.at(-1);
    if (last) last.next = Math.min(last.next, offset);
    this.#section.end = Math.min(this.#section.end, offset);
  }

  #begin(offset: number, line: Line, level: number, title: string): void {
    this.#close(offset);
    let parent: Section | undefined = this.#section;
    while (parent && parent.level >= level) parent = parent.parent;
    const plain = oneLine(title).replace(/ #+$/, "");
    if (/^(?:- )?\[[ xX]\] /.test(plain)) this.#leaveOut(line, "it is a heading, and a task is a list item");
    this.#section = { level, title: plain, parent, offset, start: line.end, end: this.#text.length };
    this.sections.push(this.#section);
  }

  #add(line: Line, bullet: string, [whole, mark = ""]: RegExpExecArray): void {
    if (this.#open.length === 0 && ++this.#outermost > MAX_TASKS) throw tooMany(line.offset);
    this.#close(line.offset);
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
    this.#open.push(box);
  }
}
