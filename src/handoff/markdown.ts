/**
 * Parses a handoff from an entry, or from a person's own note in Markdown or plain text. Text under a heading that
 * names no field is added to the state.
 */

import { stripVTControlCharacters } from "node:util";
import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { CHECKED_HEADING } from "../core/log/checked-text.ts";
import { plainText } from "../core/log/claims.ts";
import { DATA_START } from "../core/log/entry-text.ts";
import { CODE_SPAN } from "../core/log/markdown.ts";
import { hasScript } from "../core/log/scripts.ts";
import { headedList, paragraphs } from "../core/text.ts";
import type { Draft } from "./core/draft.ts";
import type { ParsedNote } from "./core/imported.ts";
import { isProseList, listFrom } from "./core/items.ts";
import { fieldOf, headingsIn, isHarmless, type NoteField, wordsIn } from "./core/note-headings.ts";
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
/** The words of a title that any note could have. */
const ANY_NOTE =
  /\b(?:progress|notes?|status|state|hand ?offs?|handover|logs?|journal|diary|report|updates|to ?dos?|tasks?|plan|scratch ?pad|context|memory|checkpoint|track(?:er|ing)|doc(?:ument)?|continue here|untitled|(?:work|change|dev)log|dev(?:elopment)?|implementation|build|working|daily|my|our|coding|claude(?: code)?|codex|ralphy?|ai)\b|开发|进度|日志|交接|文档/g;
const BARE_OUTCOME = /^(?:done|partial|blocked|failed)\.?$/i;
const ESCAPE = new RegExp(String.raw`${CODE_SPAN}|\\[<>#![]`, "g");
const NOTHING = /^(?:nothing(?: was named)?|none|n\/a|not stated|-)?\.?$/i;
const TICKED = /^(?:\[[xX✓]\]|✅|~~.*~~)/;

export function parseMarkdown(given: string): ParsedNote {
  const text = normalised(given);
  const [first = "", second = ""] = text.trimStart().split(/\n+/, 2);
  const byline = ENTRY_TITLE.test(first.replace(/^# /, "")) ? ENTRY_BYLINE.exec(second) : null;
  if (byline || text.includes(DATA_START)) return parseEntry(text.split("\n"), byline);

  const { sections, olderGuards, leftOut, doubt } = outlineOf(text);
  const title = sections.find(({ isTitle }) => isTitle)?.heading ?? "";
  const { draft: current, namesState } = draftOf(
    sections,
    namesWork(title) ? title.replace(NOTE_TITLE, "") : "",
  );
  const older = draftOf(olderGuards).draft;
  const draft = {
    ...current,
    keep: joined(current.keep, older.keep),
    waiting_on: joined(current.waiting_on, older.waiting_on),
  };
  const added = guardsIn(draft) - guardsIn(current);
  if (!doubt) return { draft: withStepsToTake(draft), namesState, leftOut, olderGuards: added || undefined };
  // A keep or a wait that may be out of date does less harm than one that is lost.
  const { goal, keep, waiting_on } = draft;
  return { draft: { goal, keep, waiting_on, state: text.trim() }, leftOut: [], namesState: false, doubt };
}

/** Whether a title can be a goal. "Progress" cannot, or unrelated notes would be one piece of work. */
export function namesWork(title: string): boolean {
  return !isHarmless(wordsIn(title).replace(ANY_NOTE, ""));
}

/** The current items, and once each the older ones that they do not restate. */
function joined<Item extends { what: string }>(current?: Item[], older: Item[] = []): Item[] | undefined {
  const byText = new Map(older.map((item) => [plainText(item.what), item]));
  for (const { what } of current ?? []) byText.delete(plainText(what));
  return byText.size > 0 ? [...(current ?? []), ...byText.values()] : current;
}

function guardsIn({ keep = [], waiting_on = [] }: Draft): number {
  return keep.length + waiting_on.length;
}

/** A ticked step joins the state, and a line such as "In this order:" joins the step under it. */
function withStepsToTake(draft: Draft): Draft {
  if (!draft.next) return draft;
  const ticked = draft.next.filter((step) => TICKED.test(step));
  const steps = draft.next.filter((each) => !TICKED.test(each));
  const next: string[] = [];
  for (const [index, step] of steps.entries())
    next.push(
      steps[index - 1]?.endsWith(":") ? `${next.pop()}${hasScript(step) ? "\n\n" : " "}${step}` : step,
    );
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
  return {
    draft: byline?.[1] ? withSections(draft, "outcome", [byline[1]]) : draft,
    leftOut: [],
    namesState,
  };
}

function draftOf(sections: readonly Section[], title = ""): Pick<ParsedNote, "draft" | "namesState"> {
  const bodies = new Map<NoteField, string[]>();
  const others: string[] = [];
  for (const { heading, field, body, isTitle } of sections) {
    if (heading === CHECKED_HEADING) continue;
    const headed = heading && !isTitle ? `${heading.replace(/:$/, "")}${body && `:\n${body}`}` : body;
    if (!field) others.push(headed);
    else if (!NOTHING.test(body) && !LINEAGE_TEXT.test(body)) {
      if (!bodies.get(field)?.push(body)) bodies.set(field, [body]);
      if (field === "outcome" && !BARE_OUTCOME.test(body)) others.push(headed);
    }
  }
  const draft = [...bodies].reduce<Draft>((sum, [field, texts]) => withSections(sum, field, texts), {});
  const goal = draft.goal ?? (unescaped(title) || undefined);
  return {
    draft: {
      ...draft,
      goal,
      state: paragraphs(draft.state, others.filter(Boolean).join("\n\n")) || undefined,
    },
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

/** `bodies` are all the sections of one field. */
function withSections(draft: Draft, field: NoteField, bodies: readonly string[]): Draft {
  if (isProseList(field)) {
    const items = bodies.flatMap(itemsIn).map((item) => (hasScript(item) ? item : unescaped(item)));
    return { ...draft, ...listFrom(field, items) };
  }
  const body = field === "outcome" ? (bodies.at(-1) ?? "") : bodies.join("\n\n");
  if (field === "outcome")
    return {
      ...draft,
      outcome: (["done", "blocked", "failed"] as const).find((each) => body.toLowerCase().startsWith(each)),
    };
  if (field === "why_stopped" && /^(?:the work is )?(?:done|finished)\.?$/i.test(body))
    return { ...draft, outcome: "done" };
  return { ...draft, [field]: unescaped(body) };
}

/** Each list item or paragraph is one item. A word processor's bullets count as a list. */
function itemsIn(body: string): string[] {
  const text = body.replace(/^[ \t]*[•◦▪–]\s+/gm, "- ");
  // The parser's time grows faster than a list's length, so it gets one item at a time.
  return (/```|~~~|<!--/.test(text) ? [text] : text.split(/\n(?=(?:[-*+]|\d+[.)]) )/))
    .flatMap(blocksIn)
    .map((source) => {
      const [marker = "", bullet = ""] = /^((?:[-*+]|\d+[.)]|#+)\s+)(?:\[ \]\s+)?/.exec(source) ?? [];
      return source.slice(marker.length).replace(new RegExp(`\\n {0,${bullet.length}}`, "g"), "\n");
    });
}

function blocksIn(text: string): string[] {
  if (!text.trim().includes("\n")) return [text.trim()];
  return fromMarkdown(text)
    .children.flatMap((node): Nodes[] => (node.type === "list" ? node.children : [node]))
    .map(({ position }) => text.slice(position?.start.offset, position?.end.offset));
}

/** A backslash in a code span escapes nothing, and a command may need it. */
function unescaped(text: string): string {
  return text.replace(ESCAPE, (match, ticks) => (ticks ? match : match.slice(1)));
}
