/** Finds the blocks of JSON and YAML in a Markdown file, with what the text around each says of it. */
import { type OutlineSection, outlineOf } from "../markdown/outline.ts";
import { isJson } from "./json.ts";

export interface DataFence {
  /** Where its opening line starts. */
  offset: number;
  /** From `start` to `end` is what it holds. */
  start: number;
  end: number;
  /** Where its closing line ends. */
  after: number;
  syntax: "JSON" | "YAML";
}

export interface PlacedFence extends DataFence {
  /** The headings above it, nearest first. */
  headings: string[];
  /** The text between it and the heading or block before, and then up to the next. */
  above: string;
  below: string;
  /** Its section has a checkbox. */
  isAmongBoxes: boolean;
}

/** An indented fence belongs to a list item, or to a string in a YAML file, and so is no plan. */
const EDGE = /^(?:(`{3,}|~{3,})([^`\r\n]*)$|<!--)|-->/gm;

/** A block that is left open runs to the end of the file. */
export function dataFencesIn(text: string): DataFence[] {
  const fences: DataFence[] = [];
  let open: RegExpExecArray | undefined;
  const close = ({ index, 0: line, 2: info = "" }: RegExpExecArray, end: number, after: number): void => {
    const language = /^\s*(\w*)/.exec(info)?.[1] ?? "";
    const place = { offset: index, start: index + line.length, end, after };
    if (/^ya?ml$/i.test(language)) fences.push({ ...place, syntax: "YAML" });
    else if (/^(?:json[c5l]?|)$/i.test(language) && isJson(text.slice(place.start, end)))
      fences.push({ ...place, syntax: "JSON" });
  };
  for (const edge of text.matchAll(EDGE)) {
    const [whole, marks, info] = edge;
    if (!open) open = whole === "-->" ? undefined : edge;
    else if (open[1] === undefined) open = whole === "-->" ? undefined : open;
    else if (marks?.startsWith(open[1]) && info?.trim() === "") {
      close(open, edge.index, edge.index + whole.length);
      open = undefined;
    }
  }
  if (open?.[1]) close(open, text.length, text.length);
  return fences;
}

export function placeFences(text: string, fences: readonly DataFence[]): PlacedFence[] {
  const { sections, boxes } = outlineOf(text, { leftOut: [], notes: [], faults: [] });
  const withBoxes = new Set(boxes.map(({ section }) => section.start));
  const titlesOf = (section: OutlineSection | undefined): string[] =>
    section ? [section.title, ...titlesOf(section.parent)] : [];
  let next = 0;
  return fences.map((fence, index) => {
    while ((sections[next]?.offset ?? Infinity) < fence.offset) next++;
    const section = sections[next - 1];
    const start = section?.start ?? 0;
    const end = Math.min(sections[next]?.offset ?? text.length, fences[index + 1]?.offset ?? text.length);
    return {
      ...fence,
      headings: titlesOf(section),
      above: text.slice(Math.max(start, fences[index - 1]?.after ?? 0), fence.offset).trim(),
      below: text.slice(fence.after, end).trim(),
      isAmongBoxes: withBoxes.has(start),
    };
  });
}
