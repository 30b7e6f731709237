/** Markdown whose tasks are the rows of tables: which tables list tasks, and whether those are the file's tasks. */
import { paragraphs } from "../../core/text.ts";
import type { BacklogItem, Remarks } from "../format.ts";
import { type OutlineSection, outlineOf } from "../markdown/outline.ts";
import { areAllCriteria, type Rival } from "../rivals.ts";
import { idOf, itemsFromRows, type TaskRow } from "./items.ts";
import { mayHaveTable, type Table, tablesIn } from "./markdown-tables.ts";
import { bare, ROWS, type Row, TASK_TITLES, type TaskSheet, withColumns } from "./sheet.ts";

/** How surely a table lists tasks, surest first. A file's tasks are in its surest tables, and in those like them. */
const KINDS = ["tasks with a status", "numbered tasks", "things with a status", "tasks"] as const;

interface Candidate extends TaskSheet {
  rank: number;
}

/** A table that is less than sure to list tasks is taken for them only if it is much of its file. */
const MAX_LINES_A_ROW = 6;
/** Columns of a summary, when they hold counts. */
const COUNTS = /^(?:tasks|stories|items|plans(?:complete)?|total(?:tasks)?|count)$/;
const OTHER_COLUMNS =
  /^(?:risks?|likelihood|probability|mitigation|question|decision|meaning|command|metric|version)$/;
const OTHER_HEADINGS =
  /^[^a-z]*(?:risks?\b.*|(?:status )?legend|(?:open )?questions|decisions|change ?log|.*history|.* log)$/i;
/** When work was done. After "Complete" it would be an order, and with "next" or "remaining" it is not all past. */
const WHEN =
  "(?<!complete)[ (:–—-]{1,3}(?:this|last|(?:in|on|during|since)(?=.*\\d| (?:this|last)\\b)|so far|to date|today|yesterday|recently|earlier|sprint|phase|week)\\b(?!.*\\b(?:not|part|partly|partially|target|next|future|later|remaining|pending|progress|planned|to ?do)\\b).*";
const DONE_HEADING = new RegExp(
  `^[^a-z]*(?:(?:recently|already|previously|tasks|work|items) )?(?:done|completed?|finished|shipped)(?: (?:tasks|work|items))?(?:${WHEN}|[^a-z]*)$|✅`,
  "i",
);
const HELD_HEADING = /^[^a-z]*(blocked|deferred|on hold|icebox|cancell?ed|out of scope)\b/i;

/** Undefined for a file with no table that could list tasks. */
export function taskTables(text: string): Rival | undefined {
  if (!mayHaveTable(text)) return undefined;
  const outline = outlineOf(text, { leftOut: [], notes: [], faults: [] });
  const candidates = tablesIn(text, outline.sections).flatMap((table) => candidateOf(table) ?? []);
  const best = candidates.reduce((least, { rank }) => Math.min(least, rank), Infinity);
  const surest = candidates.filter(({ rank }) => rank === best);
  if (surest.length === 0) return undefined;
  const size = surest.reduce((sum, { rows }) => sum + rows.length, 0);
  return {
    reading: ROWS,
    standing({ items }) {
      if (best > KINDS.indexOf("numbered tasks")) {
        if (items.length > 0) return "unlikely";
        return size * MAX_LINES_A_ROW >= (text.match(/\S.*/g)?.length ?? 0) ? "likelier" : "plausible";
      }
      if (items.length === 0) return "likelier";
      if (size > items.length && areGroups(items, surest, outline.sections)) return "likelier";
      // Headings with no marks of their own are the table's details, or only the parts of the document.
      if (items.every(({ markless }) => markless))
        return best === 0 || size > items.length ? "likelier" : "plausible";
      return best === 0 && areAllCriteria(items, outline) ? "likelier" : "plausible";
    },
    read(remarks) {
      const items = itemsFromRows(rowsOf(candidates, surest, remarks), remarks);
      addDetails(items, text, outline.sections);
      return { format: "Markdown table", items, append: () => null };
    },
  };
}

/** Whether a third or more of what would be taken for tasks are headings, such as phases, that hold these tables. */
function areGroups(
  items: readonly BacklogItem[],
  tables: readonly Candidate[],
  sections: readonly OutlineSection[],
): boolean {
  const holders = new Set<number>();
  let next = 0;
  for (const { offset } of tables) {
    while ((sections[next]?.offset ?? Infinity) <= offset) next++;
    // Under "Task 2", a table has that task's steps.
    for (let section = sections[next - 1]; section?.level; section = section.parent)
      if (!/^\W*(?:task|story)\b/i.test(section.title)) holders.add(section.offset);
  }
  return items.filter(({ offset }) => holders.has(offset)).length * 3 >= items.length;
}

function candidateOf(table: Table): Candidate | undefined {
  const sheet = withColumns(table);
  if (!sheet) return undefined;
  const { names, rows, title, id, status } = sheet;
  if (OTHER_HEADINGS.test(table.headings.at(-1) ?? "")) return undefined;
  if (!rows.some(({ cells }) => /\p{L}/u.test(cells[title] ?? ""))) return undefined;
  const counted = names.findIndex((name) => COUNTS.test(name));
  if (rows.some(({ cells }) => /^[\d/ ]+$/.test(cells[counted] ?? ""))) return undefined;
  const kind = kindOf(names[title] ?? "", names[id ?? -1], status !== undefined);
  // A table of tasks may have a column "Risk" too, but only after its own, and not in place of a status.
  const other = names.findIndex((name) => OTHER_COLUMNS.test(name));
  const isOwn = other > title && kind === "tasks with a status" && TASK_TITLES.includes(names[title] ?? "");
  if (other >= 0 && !isOwn) return undefined;
  return kind ? { ...sheet, rank: KINDS.indexOf(kind) } : undefined;
}

function kindOf(
  title: string,
  id: string | undefined,
  hasStatus: boolean,
): (typeof KINDS)[number] | undefined {
  const isOverview = [title, id].some((name) => name === "phase" || name === "milestone");
  const hasId = id !== undefined && !isOverview;
  // Any table may have a column "Title" or "Issue", so those count only beside ids.
  const saysTasks =
    TASK_TITLES.includes(id?.replace(/id$/, "") ?? "") ||
    (TASK_TITLES.includes(title) && (hasId || !/^(?:title|summary|issue)$/.test(title)));
  if (hasStatus) return saysTasks || (hasId && id !== "#") ? "tasks with a status" : "things with a status";
  if (!saysTasks) return undefined;
  return hasId ? "numbered tasks" : "tasks";
}

/** A row that another table has already listed, as a summary does, is the same task. */
function rowsOf(candidates: readonly Candidate[], surest: readonly Candidate[], remarks: Remarks): TaskRow[] {
  const shapeOf = ({ names, title, id }: TaskSheet): string => `${names[id ?? -1]} ${names[title]}`;
  const shapes = new Set(surest.map(shapeOf));
  const taken = candidates.filter((sheet) => {
    const { offset, header } = sheet;
    if (shapes.has(shapeOf(sheet))) return true;
    remarks.leftOut.push({ offset, text: header.join(" | "), why: "the file's tasks are in other tables" });
    return false;
  });
  const seen = new Set<string>();
  const rows = withoutRowNumbers(taken)
    .toSorted((a, b) => a.rank - b.rank)
    .flatMap((sheet) => {
      const keyOf = (row: Row): string =>
        (sheet.status === undefined && idOf(sheet, row)) || labelOf(sheet, row);
      const fresh = sheet.rows.filter((row) => {
        const why =
          whyNoTask(sheet, row) ??
          (sheet.id !== undefined && seen.has(keyOf(row)) && "another table lists it");
        if (why) remarks.leftOut.push({ offset: row.offset, text: row.cells.join(" | "), why });
        return !why;
      });
      for (const row of fresh) seen.add(labelOf(sheet, row));
      if (sheet.status !== undefined) for (const row of fresh) seen.add(idOf(sheet, row));
      return fresh.map((row) => ({ sheet, row, settle: settler(sheet, row) }));
    });
  return rows.sort((a, b) => a.row.offset - b.row.offset);
}

function labelOf(sheet: TaskSheet, row: Row): string {
  return `${idOf(sheet, row)} ${bare(row.cells[sheet.title] ?? "")}`;
}

function whyNoTask({ title }: TaskSheet, { cells }: Row): string | undefined {
  if (/^(?:[-–—…]|\.\.\.|_?\(?none(?: yet)?\)?_?)?$/i.test(cells[title] ?? "")) return "it has no title";
  return /^(?:sub)?total:?$/i.test(bare(cells.find(Boolean) ?? "")) ? "it is a total" : undefined;
}

/** Numbers that start again in each table are no ids. */
function withoutRowNumbers(sheets: readonly Candidate[]): Candidate[] {
  const firsts = sheets.filter((sheet) => sheet.rows[0] && idOf(sheet, sheet.rows[0]) === "1");
  const titles = new Set(firsts.map(({ rows, title }) => rows[0]?.cells[title]));
  const restarting = new Set(titles.size > 1 ? firsts : []);
  return sheets.map((sheet) => (restarting.has(sheet) ? { ...sheet, id: undefined } : sheet));
}

/** A row may be struck out. One with no status has that of the heading above it, or of a tick beside its title. */
function settler(sheet: TaskSheet, { cells, headings }: Row): TaskRow["settle"] {
  const own = [cells[sheet.id ?? -1] ?? "", cells[sheet.title] ?? ""];
  return (status) => {
    if (status.meaning === "done") return status;
    if (sheet.status === undefined) {
      if (own.some((cell) => /^✅|✅$/.test(cell)) || headings.some((each) => DONE_HEADING.test(each)))
        return { meaning: "done" };
      const held = HELD_HEADING.exec(headings.at(-1) ?? "")?.[1];
      if (held) return { meaning: "on-hold", word: held };
    }
    return own.some((cell) => /^~~[^~]+~~/.test(cell)) ? { meaning: "on-hold", word: "struck out" } : status;
  };
}

/** Gives each task the section whose heading starts with its id, such as "### T3: Add tax". */
function addDetails(items: readonly BacklogItem[], text: string, sections: readonly OutlineSection[]): void {
  const byId = new Map(items.map((item) => [item.id?.toLowerCase(), item]));
  for (const [index, { title, level, offset }] of sections.entries()) {
    const [, labelled = "", id = ""] =
      /^\W{0,5}((?:task |story )?([\w.-]{0,40}\w))/i.exec(title.toLowerCase()) ?? [];
    // "## 2. Design" numbers a part of the document.
    const item = byId.get(labelled) ?? byId.get(id);
    if (!item || (/^[\d.]+$/.test(labelled) && !title.includes(item.title))) continue;
    let next = index + 1;
    while ((sections[next]?.level ?? 0) > level) next++;
    const details = text.slice(offset, sections[next]?.offset).replace(/\r\n?/g, "\n").trim();
    item.background = paragraphs(item.background, details);
  }
}
