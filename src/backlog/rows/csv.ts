/** CSV with any separator, as trackers export and import it. */
import { CsvError, type Options, parse } from "csv-parse/sync";
import { type BacklogFormat, MAX_TASKS, tooManyTasks, UnreadableBacklog } from "../format.ts";
import { columnName, ROWS, type Row, type Sheet, TASK_TITLES, withColumns } from "./sheet.ts";
import { readTracker } from "./tracker.ts";

const SEPARATORS = [",", ";", "\t", "|", "^"];
/** A spreadsheet may have a title, a `sep=` line and empty rows above its header. */
const MAX_LINES_ABOVE = 6;
const MAX_HEADER = 100_000;
/** Markdown, JSON and YAML show themselves before any header could. "# Exported: in May" is no heading. */
const OTHER_SYNTAX = /^(?:\s*(?:[-*+] |[[{<>`]|---|#+ (?!\w+: ))|\s*\|.*\|\s*$|[\w-]+:\s*$)/;
const TITLES = new Set([...TASK_TITLES, "name", "subject", "feature"]);
const COMPANIONS =
  /^(?:id|key|(?:issue|task|work|workitem)(?:id|key|type)|status|state|done|description|priority|assignee)$/;

interface Layout {
  /** Where the header starts. */
  start: number;
  separator: string;
}

export const csv: BacklogFormat = {
  recognises: (text) => layoutOf(text) !== undefined,
  read(text, remarks) {
    const layout = layoutOf(text);
    const sheet = layout && withColumns(sheetOf(text, layout));
    const { format, items } = sheet ? readTracker(sheet, remarks) : { format: "CSV", items: [] };
    return { format, items, readings: [ROWS], append: () => null };
  },
};

/** The header is a line of short names, with one for a title and one other that tasks have. */
function layoutOf(text: string): Layout | undefined {
  const top = text.slice(0, MAX_HEADER);
  const declared = /^"?sep=([^\w\s"]|\t)/i.exec(top)?.[1];
  const above: string[] = [];
  for (const { 0: line, index } of top.matchAll(/[^\r\n]+/g)) {
    if (above.length >= MAX_LINES_ABOVE || OTHER_SYNTAX.test(line)) break;
    const separator = (declared ? [declared] : SEPARATORS).find((each) => isHeaderLine(line, each, above));
    if (separator)
      return isMarkdown(text.slice(index + line.length)) ? undefined : { start: index, separator };
    above.push(line);
  }
  return undefined;
}

/** Under a line that is as wide, "Story,Done" is a row of some other header. */
function isHeaderLine(line: string, separator: string, above: readonly string[]): boolean {
  const names = line.split(separator).map((name) => columnName(name.replaceAll('"', "")));
  const width = (text: string): number => text.split(separator).filter(Boolean).length;
  return (
    names.some((name) => TITLES.has(name)) &&
    names.some((name) => COMPANIONS.test(name)) &&
    above.every((earlier) => width(earlier) < width(line) || /^"?sep=/i.test(earlier))
  );
}

/** Whether what follows a header is the rule of a Markdown table, or has a box or a heading outside quotes. */
function isMarkdown(rest: string): boolean {
  const found = rest.search(/^(?:[ \t]*(?:[-*+]|\d+[.)]) \[[ xX]\] |#{2,6} )/m);
  return (
    /^\s*(?:\| *)?:?-+:? *\|/.test(rest) || (found >= 0 && rest.slice(0, found).split('"').length % 2 === 1)
  );
}

function optionsFor(delimiter: string): Options {
  const relaxed = { relax_quotes: true, relax_column_count: true, ltrim: true };
  return { delimiter, record_delimiter: ["\r\n", "\n", "\r"], ...relaxed };
}

function sheetOf(text: string, { start, separator }: Layout): Sheet {
  const bytes = Buffer.from(text.slice(start));
  const rows: Row[] = [];
  let [offset, read] = [start, 0];
  const add = (record: string[], { bytes: end }: { bytes: number }): null => {
    const [at, written] = [offset, bytes.toString("utf8", read, end)];
    const cells = record.map((cell) => cell.trim());
    if (cells.some(Boolean))
      rows.push({
        offset: at,
        cells,
        headings: [],
        place: (column) => placeIn(written, at, separator, column),
      });
    if (rows.length > MAX_TASKS + 1) throw tooManyTasks(at);
    [offset, read] = [offset + written.length, end];
    return null;
  };
  try {
    parse(bytes, { ...optionsFor(separator), on_record: add });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const cause = "This is not valid CSV: a quote in this row is never closed.";
    throw new UnreadableBacklog({ offset, cause, fix: 'Close it. Inside quotes, write a quote as "".' });
  }
  const header = rows[0]?.cells ?? [];
  // Exports that were joined end to end repeat their header.
  const isHeader = ({ cells }: Row): boolean => header.every((name, column) => cells[column] === name);
  return { offset: start, header, rows: rows.filter((row) => !isHeader(row)) };
}

/** Asking the parser for each cell's place is slow, so it is done for one row, when that is ticked. */
function placeIn(
  record: string,
  offset: number,
  separator: string,
  column: number,
): ReturnType<Row["place"]> {
  const bytes = Buffer.from(record.replace(/\r?\n$|\r$/, ""));
  const ends: number[] = [];
  const cast = (_cell: string, { bytes: end }: { bytes: number }): number =>
    ends.push(bytes.toString("utf8", 0, end).length);
  // The parser gives the end of a last cell only if a line ends after it.
  parse(Buffer.concat([bytes, Buffer.from("\n")]), { ...optionsFor(separator), cast });
  const [before = -1, end] = [ends[column - 1], ends[column]];
  return end === undefined
    ? { offset: offset + (ends.at(-1) ?? 0), written: "", lead: separator.repeat(column + 1 - ends.length) }
    : { offset: offset + before + 1, written: record.slice(before + 1, end) };
}
