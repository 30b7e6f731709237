/** Finds the tables of a Markdown file, outside its code and comments. */
import { MAX_TASKS, tooManyTasks } from "../format.ts";
import type { OutlineSection } from "../markdown/outline.ts";
import type { Row, Sheet } from "./sheet.ts";

export interface Table extends Sheet {
  headings: readonly string[];
}

const RULE = /^[>:\s-]*\|[|:\s-]*$/;
const EDGED = /^[\s>]*\||\|\s*$/;
const LEGEND = /^[\s>*_]*(?:status )?(?:legend|key|status(?:es)?)[*_]{0,2}:/i;
const FENCE = /^[\s>]*(`{3,}(?=[^`]*$)|~{3,})/;

export function mayHaveTable(text: string): boolean {
  return /-:?[ \t]{0,20}\|/.test(text);
}

export function tablesIn(text: string, sections: readonly OutlineSection[]): Table[] {
  const lines = visibleLines(text);
  const tables: Table[] = [];
  let [table, group, next, rows]: [Table | undefined, string[], number, number] = [undefined, [], 0, 0];
  let [isEdged, isApart] = [false, false];
  for (const [index, { offset, line }] of lines.entries()) {
    while ((sections[next]?.offset ?? Infinity) <= offset) next++;
    const below = lines[index + 1]?.line ?? "";
    if (line.includes("|") && below.includes("-") && RULE.test(below) && !RULE.test(line)) {
      const header = rowOf(line, offset, Infinity, []).cells;
      [table, group] = [{ offset, header, rows: [], headings: headingsOf(sections[next - 1]) }, []];
      [isEdged, isApart] = [EDGED.test(line), false];
      tables.push(table);
    } else if (!table || line.trim() === "" || RULE.test(line)) {
      // Rows are often added after an empty line, so that does not end a table.
      isApart = !RULE.test(line);
    } else if (!line.includes("|") || /^\s*(?:#+|[-*+]) /.test(line)) table = undefined;
    else {
      const row = rowOf(line, offset, table.header.length, [...table.headings, ...group]);
      // Prose such as a legend has pipes too, so what follows an empty line must be laid out like a row.
      const isAlike =
        EDGED.test(line) ||
        /^\S*\d\S*$/.test(row.cells[0] ?? "") ||
        (!isEdged && row.cells.length === table.header.length);
      if (isApart && (!isAlike || LEGEND.test(line))) continue;
      isApart = false;
      const filled = row.cells.filter(Boolean);
      const label =
        filled.length === 1 && table.header.length > 2 ? /^\*\*(.+)\*\*$/.exec(filled[0] ?? "") : null;
      if (label) group = label.slice(1);
      else if (table.rows.push(row) && ++rows > 2 * MAX_TASKS) throw tooManyTasks(offset);
    }
  }
  return tables;
}

function visibleLines(text: string): { offset: number; line: string }[] {
  let until: string | undefined;
  return Array.from(text.matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)).flatMap(({ index, 1: line = "" }) => {
    if (until !== undefined) {
      if (until === "-->" ? line.includes(until) : line.replace(/^[\s>]+/, "").startsWith(until))
        until = undefined;
      return [];
    }
    const isComment = line.trimStart().startsWith("<!--");
    until = isComment && !line.includes("-->") ? "-->" : FENCE.exec(line)?.[1];
    return isComment ? [] : [{ offset: index, line }];
  });
}

/** The file's own title counts only where there is no other heading. */
function headingsOf(section: OutlineSection | undefined): string[] {
  if (!section) return [];
  return [...((section.parent?.level ?? 0) > 1 ? headingsOf(section.parent) : []), section.title];
}

/** GitHub splits a row at a pipe in code too, but an author who leaves too many cells did not mean it to. */
function rowOf(line: string, offset: number, width: number, headings: readonly string[]): Row {
  const plain = spansOf(line, /\\.|\|/g);
  const spans = plain.length > width ? spansOf(line, /\\.|`[^`]*`|\|/g) : plain;
  return {
    offset,
    headings,
    cells: spans.map(([start, end]) =>
      line
        .slice(start, end)
        .replaceAll("\\|", "|")
        .replace(/<br ?\/?>/gi, "\n")
        .trim(),
    ),
    place(column) {
      const [start, end] = spans[column] ?? [];
      if (start !== undefined) return { offset: offset + start, written: line.slice(start, end) };
      const lead = "| ".repeat(column + 1 - spans.length);
      return { offset: offset + (spans.at(-1)?.[1] ?? 0), written: "", lead };
    },
  };
}

function spansOf(line: string, tokens: RegExp): [number, number][] {
  const pipes = Array.from(line.matchAll(tokens)).flatMap(({ 0: token, index }) =>
    token === "|" ? [index] : [],
  );
  const [first, last] = [line.search(/[^\s>]/), line.trimEnd().length - 1];
  const edges = [
    ...(pipes[0] === first ? [] : [first - 1]),
    ...pipes,
    ...(pipes.at(-1) === last ? [] : [last + 1]),
  ];
  return edges.slice(1).map((end, index) => [(edges[index] ?? 0) + 1, end]);
}
