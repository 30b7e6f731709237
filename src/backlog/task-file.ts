/**
 * A Markdown file that is one task, as Backlog.md and BMAD write them. Its boxes are its steps, and only its status
 * gets the tick.
 */
import { oneLine, paragraphs } from "../core/text.ts";
import { json } from "./data/json.ts";
import { DEPENDENCIES, OWNERS, STATUS } from "./data/keys.ts";
import { type DataField, type DataTable, endOfLine, fieldOf, itemsOf, textAt, textOf } from "./data/value.ts";
import type { BacklogContents, BacklogItem, ReadAs, Reading, Remarks } from "./format.ts";
import { frontMatterOf } from "./front-matter.ts";
import { type Outline, type OutlineSection, outlineOf } from "./markdown/outline.ts";
import { areAllCriteria, type Rival } from "./rivals.ts";
import { fieldFrom, itemFromFields } from "./rows/record.ts";
import { readStatus, restate, type StatusStyle } from "./rows/status.ts";
import { MEDIUM_PRIORITY } from "./vocabulary.ts";

export const WHOLE_FILE: Reading = { name: "file", tasks: "the whole file" };

const MAX_TITLE = 200;
const OWN_ID = ["id", "taskid", "storyid", "issueid", "workpackageid"];
const OWN_STATUS = [...STATUS, "lane"];
const PARENT = ["parenttaskid", "parentid", "parent"];
/** Keys that are read as something else, or that change while the task stays the same. */
const NOT_WORDING = new RegExp(
  `^(?:${[...OWN_ID, ...OWN_STATUS, ...PARENT].join("|")}|title|blocks|ordinal|history|(?:created|updated|modified|completed|due|last).*)$`,
);
/** "Status: done", "**Status:** Done", or the first line under a heading "Status". */
const STATUS_LINE =
  /^(?:[ >*_-]{0,6}status[*_]{0,2}:[*_]{0,2}|#{2,4} status(?::(?= *\S)|:?[ \t]*[\r\n]\s{0,20}(?=[^\s#])))(.*)/im;
/** Sections that are filled in as the task is worked. */
const WORK_NOTES =
  /^(?:implementation (?:plan|notes)|final summary|comments|dev agent record|change ?log|file list|qa results|(?:activity|work) log)$/i;

const BACKLOG_MD: StatusStyle = { done: { words: "Done" }, open: { words: "To Do" } };

/** Undefined unless the file's front matter says that it is a task, or `readAs` does. */
export function taskFile(text: string, readAs: ReadAs): Rival | undefined {
  const { fields, end } = frontMatterOf(text);
  const matter: DataTable = { kind: "table", start: 0, end, fields, block: true };
  const has = (names: readonly string[]): boolean => fieldOf(matter, names) !== undefined;
  const signs = [OWN_ID, ["title"], ["assignee", "priority", ...DEPENDENCIES]];
  const claims = has(OWN_STATUS) && signs.filter(has).length > 1;
  const isAsked = readAs === WHOLE_FILE.name;
  if (!claims && (!isAsked || (/^\s*[[{/]/.test(text) && json.recognises(text)))) return undefined;

  const outline = outlineOf(text, { leftOut: [], notes: [], faults: [] });
  const isBacklogMd = claims && has(["id"]) && has(["createddate"]) && has(["assignee", "labels"]);
  return {
    reading: WHOLE_FILE,
    standing: ({ items }) => {
      if (!claims) return "unlikely";
      if (isBacklogMd || areAllCriteria(items, outline)) return "likelier";
      return has(OWN_ID) ? "plausible" : "unlikely";
    },
    read: (remarks) => {
      const item = readTask(text, matter, outline, isBacklogMd, remarks);
      return asWholeFile(isBacklogMd ? "Backlog.md task" : "Task file", item, matter, readAs);
    },
  };
}

/**
 * Adds the links that `fields` has to other files. Unless the file was asked for as one task, as each in a folder is,
 * those are out of sight, so a dependency on one holds nothing up.
 */
export function asWholeFile(
  format: string,
  item: BacklogItem,
  fields: DataTable,
  readAs: ReadAs,
): BacklogContents {
  const blocks = itemsOf(fieldOf(fields, ["blocks"])?.value)
    .map(textOf)
    .filter(Boolean);
  const ordinal = Number.parseFloat(textAt(fields, "ordinal"));
  const linked: BacklogItem = {
    ...item,
    dependencies: item.dependencies.map((need) =>
      readAs === WHOLE_FILE.name ? need : { ...need, kind: "prose" },
    ),
    parent: textAt(fields, ...PARENT) || undefined,
    blocks: blocks.length > 0 ? blocks : undefined,
    ordinal: Number.isNaN(ordinal) ? undefined : ordinal,
  };
  return { format, items: [linked], readings: [WHOLE_FILE], append: () => null };
}

interface StatusPlace {
  offset: number;
  written: string;
}

function readTask(
  text: string,
  matter: DataTable,
  { sections }: Outline,
  isBacklogMd: boolean,
  remarks: Remarks,
): BacklogItem {
  const line = statusLineOf(text, matter.end, sections);
  const field = fieldOf(matter, OWN_STATUS);
  const status = field
    ? { offset: field.start, written: text.slice(field.start, endOfLine(text, field.start)) }
    : line;
  const { meaning, words } = readStatus(status?.written ?? "");
  const style = isBacklogMd ? BACKLOG_MD : styleAround(words?.text ?? "");
  const parts = partsOf(text, matter.end, sections, line);
  const firstLine = /[^\s#>*-].*/.exec(parts.asked)?.[0];
  const heading = sections.find(({ title }) => !/^(?:status\b|description$)/i.test(title));
  const title =
    textAt(matter, "title") || (heading?.level === 1 ? heading.title : firstLine) || "Untitled task";

  const item = itemFromFields(
    {
      offset: 0,
      fields: [
        fieldFrom("id", textAt(matter, ...OWN_ID), 0),
        fieldFrom("title", oneLine(title, MAX_TITLE), 0),
        ...matter.fields.filter(({ name }) => !NOT_WORDING.test(name)).map(withBareOwners),
      ],
      headings: [],
      status: status?.written.replace(/["'*]/g, "") ?? "",
      meaning,
      edits: status && { tick: () => edit(status, "done", style), untick: () => edit(status, "open", style) },
    },
    remarks,
  );
  return {
    ...item,
    description: paragraphs(parts.asked, item.description),
    background: parts.notes || undefined,
    priority: item.priority ?? (isBacklogMd ? MEDIUM_PRIORITY : undefined),
    dependencies: item.dependencies.map((need) => ({
      ...need,
      offset: fieldOf(matter, DEPENDENCIES)?.start ?? 0,
    })),
  };
}

/** A lone status has no neighbours to take its words from, but a few words give their tool away. */
function styleAround(words: string): StatusStyle {
  return /^(?:pending|in_progress|completed)$/.test(words)
    ? { done: { words: "completed" }, open: { words: "pending" } }
    : { done: {}, open: {} };
}

function edit(
  { offset, written }: StatusPlace,
  to: "done" | "open",
  style: StatusStyle,
): ReturnType<typeof restate> {
  // YAML needs a space after the colon.
  return restate(written, offset, to, style).map((each) =>
    written ? each : { ...each, text: ` ${each.text}` },
  );
}

/** The file's own status is near its top: one in a later section, or in code, is something else's. */
function statusLineOf(
  text: string,
  start: number,
  sections: readonly OutlineSection[],
): StatusPlace | undefined {
  const top = text.slice(start, sections[3]?.offset).split(/^(?:```|~~~)/m)[0] ?? "";
  const found = STATUS_LINE.exec(top);
  const written = found?.[1] ?? "";
  return found ? { offset: start + found.index + found[0].length - written.length, written } : undefined;
}

/** The text below the front matter, without its status: what is asked for, and the notes on the work. */
function partsOf(
  text: string,
  start: number,
  sections: readonly OutlineSection[],
  status: StatusPlace | undefined,
): { asked: string; notes: string } {
  const isNotes = (section: OutlineSection | undefined): boolean =>
    section !== undefined && section.level > 1 && (WORK_NOTES.test(section.title) || isNotes(section.parent));
  const below = [undefined, ...sections.filter(({ offset }) => offset >= start)];
  const parts = { asked: "", notes: "" };
  for (const [index, section] of below.entries()) {
    const [from, to] = [section?.offset ?? start, below[index + 1]?.offset ?? text.length];
    const part = text.slice(from, to);
    const hasStatus = status !== undefined && status.offset > from && status.offset <= to;
    parts[isNotes(section) ? "notes" : "asked"] += hasStatus ? part.replace(STATUS_LINE, "") : part;
  }
  const tidy = (part: string): string =>
    part
      .replace(/\r\n?/g, "\n")
      .replace(/^<!-- [A-Z_:]+:(?:BEGIN|END) -->\n?/gm, "")
      .replace(/\n{3,}/g, "\n\n")
      .trim();
  return { asked: tidy(parts.asked), notes: tidy(parts.notes) };
}

function withBareOwners(field: DataField): DataField {
  if (!OWNERS.includes(field.name)) return field;
  const names = itemsOf(field.value).map((owner) => textOf(owner).replace(/^@/, ""));
  return fieldFrom(field.key, names, field.start);
}
