/** Rows under a header, from a Markdown table or a CSV file, and what their columns are for. */
import { DEPENDENCIES, FLAGS, OWNERS, STATUS } from "../data/keys.ts";
import type { Reading } from "../format.ts";
import { normalizeWord } from "../vocabulary.ts";
import { readStatus } from "./status.ts";

export const ROWS: Reading = { name: "rows", tasks: "each row" };

export interface Row {
  offset: number;
  cells: string[];
  headings: readonly string[];
  /** A cell as it is written, and where. `lead` has the separators that a row which stops short of it lacks. */
  place(column: number): { offset: number; written: string; lead?: string };
}

export interface Sheet {
  offset: number;
  header: string[];
  rows: Row[];
}

export interface TaskSheet extends Sheet {
  /** The header, as `columnName` gives it. */
  names: string[];
  title: number;
  id: number | undefined;
  /** The column that has the mark. It is the title's own where each title starts with a box. */
  status: number | undefined;
}

/** Headers that say that their rows are work, likeliest to be the title first. */
export const TASK_TITLES = [
  "summary",
  "title",
  "task",
  "taskname",
  "tasktitle",
  "taskdescription",
  "story",
  "storytitle",
  "userstory",
  "todo",
  "workitem",
  "actionitem",
  "ticket",
  "issue",
  "任务",
];
const OTHER_TITLES = [
  "name",
  "subject",
  "feature",
  "item",
  "action",
  "deliverable",
  "work",
  "what",
  "step",
  "phase",
  "milestone",
  "bug",
  "requirement",
  "description",
];
const IDS = [
  "issuekey",
  "workitemkey",
  "key",
  "id",
  "taskid",
  "storyid",
  "issueid",
  "workitemid",
  "#",
  "no",
  "number",
  "编号",
];
const STATUSES = [...STATUS, "taskstatus", "状态"];
export const NEEDS = [
  ...DEPENDENCIES,
  "dependency",
  "after",
  "inwardissuelink(blocks)",
  "inwardworkitemlink(blocks)",
];
export const BLOCKS = ["blocks", "blocking", "outwardissuelink(blocks)", "outwardworkitemlink(blocks)"];
export const PEOPLE = [...OWNERS, "who"];

const LEADING_BOX = /^(?:- )?\[[ xX~/-]?\] /;
const LINK = /^\[([^\]]+)\]\(([^)]*)\)$/;
const ID_SHAPE = /^(?:(?:task|story|step|phase) )?[#\w.-]{0,20}\d[\w.-]{0,20}$/i;

export function columnName(heading: string): string {
  return normalizeWord(heading.normalize("NFKC").replace(/[*`?.:]/g, ""));
}

/** A cell without the marks around it: "**T1**", "`T1`" and "[T1](t1.md)" are all T1. */
export function bare(cell: string): string {
  const text = cell.replace(LEADING_BOX, "").trim();
  const linked = LINK.exec(text)?.[1] ?? text;
  return /^(\*\*|~~|`)([^*~`]+)\1$/.exec(linked)?.[2] ?? linked;
}

/** Where a cell that is one link points. */
export function linkIn(cell: string): string | undefined {
  return LINK.exec(cell)?.[2];
}

export function looksLikeId(text: string): boolean {
  return ID_SHAPE.test(text);
}

/** Undefined when no column could be a task's title. */
export function withColumns(sheet: Sheet): TaskSheet | undefined {
  const names = sheet.header.map(columnName);
  const columns = (wanted: readonly string[]): number[] =>
    wanted.map((name) => names.indexOf(name)).filter((column) => column >= 0);
  const filled = (column: number): string[] =>
    sheet.rows.map(({ cells }) => cells[column] ?? "").filter(Boolean);
  const mostly = (column: number, isSo: (cell: string) => boolean): boolean =>
    filled(column).filter(isSo).length * 2 > filled(column).length;

  // In "| Task | Description |", the first column may hold only numbers.
  const titles = columns([...TASK_TITLES, ...OTHER_TITLES]);
  const numbered = titles.filter((column) => mostly(column, (cell) => looksLikeId(bare(cell))));
  const ids = [...columns(IDS).filter((column) => filled(column).length > 0), ...numbered];
  const title = titles.find((column) => !numbered.includes(column)) ?? titles[0];
  if (title === undefined) return undefined;

  const isMark = (cell: string): boolean => cell.length < 30 && readStatus(cell).meaning !== undefined;
  const marks = [
    ...columns(STATUSES),
    // "Completed" may be a date, and "Progress" a share.
    ...columns([...FLAGS, "progress"]).filter((column) => filled(column).every(isMark)),
    ...[...names.keys()].filter((column) =>
      mostly(column, (cell) =>
        /\p{L}/u.test(names[column]?.replace(/^x$/, "") ?? "")
          ? /^(?:- )?(?:\[[ xX]?\]|[☐☑])$/.test(cell)
          : isMark(cell) && !/\d/.test(cell),
      ),
    ),
    ...[...ids, title].filter((column) => mostly(column, (cell) => LEADING_BOX.test(cell))),
  ];
  return { ...sheet, names, title, id: ids.find((column) => column !== title), status: marks[0] };
}

/** The filled cells under these headers. Jira repeats a header for each value. */
export function cellsAt({ names }: TaskSheet, { cells }: Row, wanted: readonly string[]): string[] {
  return cells.filter((cell, column) => cell !== "" && wanted.includes(names[column] ?? ""));
}
