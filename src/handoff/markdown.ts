/**
 * Parses a handoff from Markdown that has an entry's headings. Text under any other heading is added to the
 * state.
 */

import { stripVTControlCharacters } from "node:util";
import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { CHECKED_HEADING } from "../core/log/checked-text.ts";
import { DATA_START } from "../core/log/entry-text.ts";
import { CODE_SPAN } from "../core/log/markdown.ts";
import { hasScript } from "../core/log/scripts.ts";
import { FIELD_NAMES, REPORT_FIELDS, type ReportField } from "../core/report.ts";
import { paragraphs } from "../core/text.ts";
import { InputError } from "../system/input-error.ts";
import { type Draft, isAmendment, mergeDrafts } from "./core/draft.ts";
import { isProseList, listFrom } from "./core/items.ts";

/** The fields that Markdown can give. */
const NOT_PROSE = ["failure", "findings", "change", "replies"] as const;
type Field = Exclude<ReportField, (typeof NOT_PROSE)[number]>;
const FIELDS = FIELD_NAMES.filter((field): field is Field => !NOT_PROSE.some((each) => each === field));

/** A section is known by its field's name, by its heading in an entry, or by one of these. */
const OTHER_HEADINGS: Partial<Record<Field, RegExp>> = {
  goal: /^objective$/,
  state: /^(?:current )?status$/,
  why_stopped: /^why (?:we |i |it )?stopped(?: here)?$/,
  keep: /^keeps(?: in place)?$/,
  waiting_on: /^(?:waiting for|waits)$/,
  verified: /^checked$/,
  to_check: /^needs checking$/,
  next: /^next steps?$/,
};

/** In a text with no known heading, "Goal: text" or "**Goal:** text" at the start of a line counts as one. */
const LABEL = /^[*_]{0,2}(\p{L}[\p{L} ]{2,24})[*_]{0,2}\s?:[*_]{0,2}(?:\s+(.*))?$/u;
/**
 * Lineage's own text in an older entry. It is skipped, so that a copied entry does not claim Lineage's checks as
 * its author's.
 */
const LINEAGE_TEXT = /^Run by Lineage itself:|^Lineage ran no check\.$/;
/** The line under an entry's title, with the outcome if it has one. */
const ENTRY_BYLINE = /^\d{4}-\d\d-\d\d \d\d:\d\d UTC(?:, (done|partial|blocked|failed)\b)?.*/;
const ENTRY_TITLE = /^(?:Landed|Parked|Handoff|Amendment|Evidence|Reverted)(?:: |$)/;
const BARE_OUTCOME = /^(?:done|partial|blocked|failed)\.?$/i;
/** Front matter opens with a key and holds only YAML. Two `---` lines with prose between them do not match. */
const FRONT_MATTER = /^\s*---\n[a-z_][\w-]*:.*\n(?:(?:[\w-]+:.*|[ \t].*|- .*)?\n)*?---\n/;
const ESCAPE = new RegExp(String.raw`${CODE_SPAN}|\\[<>#![]`, "g");
const NOTHING = /^(?:nothing(?: was named)?|none|n\/a|not stated|-)?\.?$/i;

interface Section {
  heading: string;
  field: Field | undefined;
  depth: number;
  lines: string[];
}

export function draftFromMarkdown(file: string, text: string): Draft {
  const sections = sectionsOf(normalised(text));
  if (!text.includes(DATA_START) && !sections.some(({ field }) => field)) {
    throw new InputError({
      file,
      line: 1,
      cause: "It has none of a handoff's headings.",
      fix: 'Use "## Goal", "## Current state", "## Why we stopped", "## Still needs checking" and "## Next".',
    });
  }
  const title = sections.find(({ field, depth }) => !field && depth === 1);
  const byline = title && ENTRY_TITLE.test(title.heading) ? ENTRY_BYLINE.exec(title.lines[0] ?? "") : null;
  const isEntry = text.includes(DATA_START) || byline !== null;
  let draft: Draft = byline?.[1] ? withSection({}, "outcome", byline[1]) : {};
  const others: string[] = [];
  for (const section of sections) {
    const { heading } = section;
    // A landed entry has its state right under the byline.
    const { field, lines } =
      section === title && byline ? { field: "state" as const, lines: title.lines.slice(1) } : section;
    const body = lines.join("\n").trim();
    if (heading === CHECKED_HEADING || (isEntry && heading === "Record")) continue;
    if (!field) others.push(heading && section !== title ? `${heading}${body && `:\n${body}`}` : body);
    else if (!NOTHING.test(body) && !LINEAGE_TEXT.test(body)) {
      draft = withSection(draft, field, body);
      if (field === "outcome" && !BARE_OUTCOME.test(body)) others.push(`${heading}:\n${body}`);
    }
  }
  draft.goal ??=
    unescaped(title?.heading.replace(byline ? ENTRY_TITLE : /^hand-?off\b\W*/i, "") ?? "") || undefined;
  // Other text must not pass for a missing state, which the lint has to report.
  if (!draft.state && !isAmendment(draft)) return draft;
  return { ...draft, state: paragraphs(draft.state, ...others) || undefined };
}

/** Whether the text has a known heading of level 2 or more. "# Goal" could be a YAML comment. */
export function hasSectionHeading(text: string): boolean {
  return normalised(text)
    .split("\n")
    .some((line) => /^#{2,6} /.test(line) && fieldOf(line));
}

/** Without front matter, and without what pasting from a terminal or a web page adds. */
function normalised(text: string): string {
  return stripVTControlCharacters(text)
    .replaceAll("\u00a0", " ")
    .replace(/\r\n?/g, "\n")
    .replace(FRONT_MATTER, "");
}

function withSection(draft: Draft, field: Field, body: string): Draft {
  if (isProseList(field))
    return mergeDrafts(
      draft,
      listFrom(
        field,
        itemsIn(body).map((item) => (hasScript(item) ? item : unescaped(item))),
      ),
    );
  if (field === "outcome")
    return {
      ...draft,
      outcome: (["done", "blocked", "failed"] as const).find((each) => body.toLowerCase().startsWith(each)),
    };
  if (field === "why_stopped" && /^(?:the work is )?(?:done|finished)\.?$/i.test(body))
    return { ...draft, outcome: "done" };
  return { ...draft, [field]: paragraphs(draft[field], unescaped(body)) };
}

function fieldOf(heading: string): Field | undefined {
  const words = wordsIn(heading);
  return FIELDS.find(
    (field) =>
      [field, REPORT_FIELDS[field].heading].map(wordsIn).includes(words) ||
      OTHER_HEADINGS[field]?.test(words),
  );
}

/** "## 3. Next steps (urgent):" gives "next steps". */
function wordsIn(heading: string): string {
  const words = heading
    .toLowerCase()
    .replace(/\(.*\)/, "")
    .match(/\p{L}+/gu);
  return words?.join(" ") ?? "";
}

function sectionsOf(text: string): Section[] {
  const nodes = fromMarkdown(text).children;
  const hasHeadings = nodes.some((node) => node.type === "heading" && fieldOf(sourceOf(node, text)));
  let current: Section = { heading: "", field: undefined, depth: 0, lines: [] };
  const sections = [current];
  const begin = (heading: string, depth: number, lines: string[]): void => {
    current = { heading, field: fieldOf(heading), depth, lines };
    sections.push(current);
  };
  for (const node of nodes) {
    const source = sourceOf(node, text);
    if (node.type === "thematicBreak" || /^<!--(?:(?!-->).)*-->$/s.test(source)) continue;
    // Prose with a `---` line right under it parses as a heading.
    const isProse = node.type === "heading" && /\n.*\n|:\s+\S.*\n/.test(source);
    if (
      node.type === "heading" &&
      !isProse &&
      (fieldOf(source) || !current.field || node.depth <= current.depth)
    ) {
      begin(source.replace(/^#+\s*|\s+#+$|\n.*$/g, ""), node.depth, []);
      continue;
    }
    for (const line of [...source.split("\n").slice(0, isProse ? -1 : undefined), ""]) {
      const [, label = "", rest = ""] = (!hasHeadings && node.type !== "code" && LABEL.exec(line)) || [];
      if (fieldOf(label)) begin(label, 6, [rest]);
      else current.lines.push(line);
    }
  }
  return sections;
}

/** Each list item or paragraph is one item. A word processor's bullets count as a list. */
function itemsIn(body: string): string[] {
  const text = body.replace(/^[ \t]*[•◦▪–]\s+/gm, "- ");
  return fromMarkdown(text)
    .children.flatMap((node): Nodes[] => (node.type === "list" ? node.children : [node]))
    .map((node) => {
      const source = sourceOf(node, text);
      const [marker = "", bullet = ""] = /^((?:[-*+]|\d+[.)]|#+)\s+)(?:\[ \]\s+)?/.exec(source) ?? [];
      return source.slice(marker.length).replace(new RegExp(`\\n {0,${bullet.length}}`, "g"), "\n");
    });
}

function sourceOf({ position }: Nodes, text: string): string {
  return text.slice(position?.start.offset, position?.end.offset);
}

/** A backslash in a code span escapes nothing, and a command may need it. */
function unescaped(text: string): string {
  return text.replace(ESCAPE, (match, ticks) => (ticks ? match : match.slice(1)));
}
