/** Turns rows into tasks. */
import type { DataField } from "../data/value.ts";
import type { BacklogItem, NamedDependency, Remarks, Splice } from "../format.ts";
import { MEDIUM_PRIORITY, priorityOf, type StatusMeaning } from "../vocabulary.ts";
import { fieldFrom, itemFromFields } from "./record.ts";
import {
  BLOCKS,
  bare,
  cellsAt,
  linkIn,
  looksLikeId,
  NEEDS,
  PEOPLE,
  type Row,
  type TaskSheet,
} from "./sheet.ts";
import { readStatus, restate, type StatusStyle, styleOf, type WrittenStatus } from "./status.ts";

export interface TaskRow {
  sheet: TaskSheet;
  row: Row;
  /** The state that holds, given its status and what the file says elsewhere. `word` says why it is on hold. */
  settle: (status: WrittenStatus) => { meaning: StatusMeaning | undefined; word?: string };
}

const MAX_RANGE = 200;
const PRIORITY = ["priority", "pri", "prio"];
/** Columns that a tracker keeps, or that are filled in as a task is worked. They are no part of its wording. */
const BOOKKEEPING =
  /^(?:(?:#|id|no)$|status|resol|created|creator|updated|started|triaged|completed|completion|cancel|archived|last|due|date|report|watcher|vote|sprint|cycle|project|parent|epic|team$|uuid|sla|time|σ|workratio|securitylevel|(?:original|remaining)estimate|(?:issue|workitem|assignee)id|attempts|commit|pr$|branch|customfield\((?:rank|development|issuecolor|epic|\[chart))/;
/** Of those that change, the ones that an agent should still see. */
const COMMENTARY = /^(?:comments?|notes?|evidence|logwork|attachment|labels)$/;

export function itemsFromRows(rows: readonly TaskRow[], remarks: Remarks): BacklogItem[] {
  const statuses = rows.map(({ sheet, row }) => statusOf(sheet, row));
  const style = styleOf(statuses);
  const items = rows.map((each, index) =>
    itemFromRow(each, statuses[index] ?? readStatus(""), style, remarks),
  );
  addDependencies(rows, items);
  const inWords = rows.some(({ sheet, row }) => /^\D+$/.test(priorityIn(sheet, row)));
  if (inWords) for (const item of items) item.priority ??= MEDIUM_PRIORITY;
  return items;
}

export function idOf(sheet: TaskSheet, { cells }: Row): string {
  return bare(cells[sheet.id ?? -1] ?? "").replace(/^[-–—]$|^#(?=\d)|\.$/g, "");
}

function statusOf(sheet: TaskSheet, row: Row): WrittenStatus {
  return readStatus(markIn(sheet, row.cells[sheet.status ?? -1] ?? ""));
}

/** The part of the status cell that is the mark: only its box, where the cell is the title or the id as well. */
function markIn({ status, title, id }: TaskSheet, cell: string): string {
  return status === title || status === id ? (/^[\s"-]*\[.?\]/.exec(cell)?.[0] ?? "") : cell;
}

/** Without any sign, as in "🔴 High". Empty where the cell says that there is none. */
function priorityIn(sheet: TaskSheet, row: Row): string {
  const written = bare(cellsAt(sheet, row, PRIORITY)[0] ?? "");
  const plain = written.replace(/[\p{So}*]|\ufe0f/gu, "").trim();
  return priorityOf(plain) === undefined && /^(?:no priority|none|[-–—]?)$/i.test(plain) ? "" : plain;
}

function itemFromRow(
  { sheet, row, settle }: TaskRow,
  status: WrittenStatus,
  style: StatusStyle,
  remarks: Remarks,
): BacklogItem {
  const { offset, cells, headings } = row;
  const column = sheet.status ?? -1;
  const hasMark = column >= 0 && (![sheet.title, sheet.id].includes(column) || status.sign !== undefined);
  const edit = (to: "done" | "open") => (): Splice[] => {
    const { offset: at, written, lead = "" } = row.place(column);
    return restate(markIn(sheet, written), at, to, style).map((each) => ({
      ...each,
      text: lead + each.text,
    }));
  };
  const { meaning, word = status.words?.text ?? cells[column] ?? "" } = settle(status);
  const { wording, commentary } = otherCells(sheet, row);
  const owners = cellsAt(sheet, row, PEOPLE)
    .flatMap((cell) => cell.split(/,\s*(?=@)/))
    .map((name) => bare(name).replace(/^@/, ""))
    .filter((name) => !/^(?:[-–—]|unassigned|tbd)$/i.test(name));
  const item = itemFromFields(
    {
      offset,
      fields: [
        fieldFrom("id", idOf(sheet, row), offset),
        fieldFrom("title", bare(cells[sheet.title] ?? ""), offset),
        fieldFrom("owners", owners, offset),
        fieldFrom("priority", priorityIn(sheet, row), offset),
        fieldFrom(
          "Link",
          linkIn(cells[sheet.title] ?? "") ?? linkIn(cells[sheet.id ?? -1] ?? "") ?? "",
          offset,
        ),
        ...wording,
      ],
      headings,
      status: word,
      meaning,
      edits: hasMark ? { tick: edit("done"), untick: edit("open") } : undefined,
    },
    remarks,
  );
  return { ...item, background: commentary.join("\n\n") || undefined };
}

function otherCells(
  sheet: TaskSheet,
  { cells, offset }: Row,
): { wording: DataField[]; commentary: string[] } {
  const byHeader = new Map<string, string[]>();
  const commentary: string[] = [];
  for (const [column, cell] of cells.entries()) {
    const [name = "", header = `Column ${column + 1}`] = [
      sheet.names[column],
      sheet.header[column] || undefined,
    ];
    if (/^[-–—]?$/.test(cell) || [sheet.id, sheet.title, sheet.status].includes(column)) continue;
    if (BOOKKEEPING.test(name) || [NEEDS, BLOCKS, PEOPLE, PRIORITY].some((names) => names.includes(name)))
      continue;
    if (COMMENTARY.test(name)) commentary.push(`${header}: ${cell}`);
    else if (!byHeader.get(header)?.push(cell)) byHeader.set(header, [cell]);
  }
  // A second column that is called Title or ID must not pass for the task's own.
  const named = (field: DataField): DataField =>
    field.name === "description" ? field : { ...field, name: "" };
  const wording = [...byHeader].map(([header, values]) =>
    named(fieldFrom(header, values.length > 1 ? values : (values[0] ?? ""), offset)),
  );
  return { wording, commentary };
}

/** A name that is shaped like the file's own ids must be a task. Any other may be prose, such as "a database". */
function addDependencies(rows: readonly TaskRow[], items: readonly BacklogItem[]): void {
  const places = new Map(items.flatMap(({ id }, index) => (id === undefined ? [] : [[id, index]])));
  const prefixOf = (id: string): string => id.replace(/\d.*/, "").toLowerCase();
  const prefixes = new Set([...places.keys()].map(prefixOf));
  const namesIn = (cell: string): string[] =>
    cell
      .split(/[,;+&\n]| and /)
      .map((name) => bare(name.replace(/\([^()]{0,200}\)$|[✅✓]/u, "").trim()))
      .flatMap((name) => (name.split(" ").every(looksLikeId) ? name.split(" ") : [name]))
      .filter((name) => !/^(?:|none|n\/a|[-–—])$/i.test(name))
      .flatMap((name) => rangeIn(name, places, items) ?? name);
  for (const [index, { sheet, row }] of rows.entries()) {
    const item = items[index];
    if (!item) continue;
    const need = (name: string): NamedDependency => ({
      name,
      offset: row.offset,
      kind: looksLikeId(name) && prefixes.has(prefixOf(name)) ? "stated" : "prose",
    });
    for (const name of cellsAt(sheet, row, NEEDS).flatMap(namesIn)) item.dependencies.push(need(name));
    for (const name of cellsAt(sheet, row, BLOCKS).flatMap(namesIn))
      items[places.get(name) ?? -1]?.dependencies.push(need(item.id ?? item.title));
  }
}

/** The ids of the rows from one to another, for "T1-T3", "T1–T3" and "T1..T3". */
function rangeIn(
  name: string,
  places: ReadonlyMap<string, number>,
  items: readonly BacklogItem[],
): string[] | undefined {
  if (places.has(name) || name.length > 100) return undefined;
  for (const { 0: dash, index } of name.matchAll(/ ?(?:[-–…~]|\.{2,3}| to ) ?/g)) {
    const [from, to] = [places.get(name.slice(0, index)), places.get(name.slice(index + dash.length))];
    if (from !== undefined && to !== undefined && from < to && to - from < MAX_RANGE)
      return items.slice(from, to + 1).flatMap(({ id }) => id ?? []);
  }
  return undefined;
}
