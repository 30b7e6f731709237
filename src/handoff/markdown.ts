/**
 * Parses a handoff from an entry, or from a person's own note in Markdown or plain text. Text under a heading that
 * names no field is added to the state.
 */

import { stripVTControlCharacters } from "node:util";
import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { CHECKED_HEADING } from "../core/log/checked-text.ts";
import { DATA_START } from "../core/log/entry-text.ts";
import { CODE_SPAN } from "../core/log/markdown.ts";
import { hasScript } from "../core/log/scripts.ts";
import { headedList, paragraphs } from "../core/text.ts";
import { type Draft, mergeDrafts } from "./core/draft.ts";
import type { ParsedNote } from "./core/imported.ts";
import { isProseList, listFrom } from "./core/items.ts";
import { fieldOf, headingsIn, type NoteField } from "./core/note-headings.ts";
import { outlineOf, type Section, sectionsOf } from "./core/note-sections.ts";

/**
 * Lineage's own text in an older entry. It is skipped, so that a copied entry does not claim Lineage's checks as
 * its author's.
 */
const LINEAGE_TEXT = /^Run by Lineage itself:|^Lineage ran no check\.$/;
/** The line under an entry's title, with the outcome if it has one. */
const ENTRY_BYLINE = /^\d{4}-\d\d-\d\d \d\d:\d\d UTC(?:, (done|partial|blocked|failed)\b)?.*/;
const ENTRY_TITLE = /^(?:Landed|Parked|Handoff|Amendment|Evidence|Reverted)(?:: |$)/;
const NOTE_TITLE = /^(?:session )?hand-?off\b[^\p{L}\p{N}]*/iu;
const BARE_OUTCOME = /^(?:done|partial|blocked|failed)\.?$/i;
const ESCAPE = new RegExp(String.raw`${CODE_SPAN}|\\[<>#![]`, "g");
const NOTHING = /^(?:nothing(?: was named)?|none|n\/a|not stated|-)?\.?$/i;
const TICKED = /^(?:\[[xX✓]\]|✅|~~.*~~)/;

export function parseMarkdown(given: string): ParsedNote {
  const text = normalised(given);
  const [first = "", second = ""] = text.trimStart().split(/\n+/, 2);
  const byline = ENTRY_TITLE.test(first.replace(/^# /, "")) ? ENTRY_BYLINE.exec(second) : null;
  if (byline || text.includes(DATA_START)) return parseEntry(text.split("\n"), byline);

  const { sections, leftOut, doubt } = outlineOf(text);
  const title = sections.find(({ isTitle }) => isTitle)?.heading.replace(NOTE_TITLE, "");
  const { draft, namesState } = draftOf(sections, title);
  if (!doubt) return { draft: withStepsToTake(draft), namesState, leftOut };
  // A keep or a wait that may be out of date does less harm than one that is lost.
  const { goal, keep, waiting_on } = draft;
  return { draft: { goal, keep, waiting_on, state: text.trim() }, leftOut: [], namesState: false, doubt };
}

/** A ticked step joins the state, and a line such as "In this order:" joins the step under it. */
function withStepsToTake(draft: Draft): Draft {
  if (!draft.next) return draft;
  const ticked = draft.next.filter((step) => TICKED.test(step));
  const next: string[] = [];
  for (const step of draft.next.filter((each) => !TICKED.test(each)))
    next.push(next.at(-1)?.endsWith(":") ? `${next.pop()}${hasScript(step) ? "\n\n" : " "}${step}` : step);
  const state = paragraphs(draft.state, headedList("Steps already taken", ticked).join("\n"));
  return { ...draft, next, state: state || undefined };
}

/** An entry is one report, so no part of it is older than another. */
function parseEntry(lines: string[], byline: RegExpExecArray | null): ParsedNote {
  const headings = headingsIn(lines, { hashesOnly: true });
  const all = sectionsOf({ lines, headings, newest: [], leftOut: [] }, { labels: false });
  const sections = all
    .filter(({ heading }) => heading !== "Record")
    // A landed entry has its state right under the byline.
    .map(
      (each): Section =>
        each.isTitle && byline
          ? { ...each, field: "state", body: each.body.replace(ENTRY_BYLINE, "").trim() }
          : each,
    );
  const { draft, namesState } = draftOf(sections, headings[0]?.title.replace(ENTRY_TITLE, ""));
  return { draft: byline?.[1] ? withSection(draft, "outcome", byline[1]) : draft, leftOut: [], namesState };
}

function draftOf(sections: readonly Section[], title = ""): Pick<ParsedNote, "draft" | "namesState"> {
  let draft: Draft = {};
  const others: string[] = [];
  for (const { heading, field, body, isTitle } of sections) {
    if (heading === CHECKED_HEADING) continue;
    const headed = heading && !isTitle ? `${heading.replace(/:$/, "")}${body && `:\n${body}`}` : body;
    // A bracket may hold a condition on all the steps.
    if (field === "next" && /[([（].*\p{L}/u.test(heading))
      others.push(`The next steps were headed "${heading}".`);
    if (!field) others.push(headed);
    else if (!NOTHING.test(body) && !LINEAGE_TEXT.test(body)) {
      draft = withSection(draft, field, body);
      if (field === "outcome" && !BARE_OUTCOME.test(body)) others.push(headed);
    }
  }
  const goal = draft.goal ?? (unescaped(title) || undefined);
  return {
    draft: { ...draft, goal, state: paragraphs(draft.state, ...others) || undefined },
    namesState: draft.state !== undefined,
  };
}

/** Whether the text has a known heading that could not be a YAML comment, as "# Goal" could. */
export function hasSectionHeading(text: string): boolean {
  return normalised(text)
    .split("\n")
    .some((line) => /^#{2,6} |^<\w+>/.test(line) && fieldOf(line));
}

/** Without what pasting from a terminal or a web page adds. */
function normalised(text: string): string {
  return stripVTControlCharacters(text).replaceAll("\u00a0", " ").replace(/\r\n?/g, "\n");
}

function withSection(draft: Draft, field: NoteField, body: string): Draft {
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
