/** An experiment's report, for a terminal and as Markdown. Both show the same table and the same words. */
import stringWidth from "string-width";
import { code, fenced, inline, literal } from "../../../core/log/markdown.ts";
import { oneLine } from "../../../core/text.ts";
import { usageText } from "../../../core/usage.ts";
import type { ExperimentReport } from "../../../experiment/core/report.ts";
import { footnotesOf, scopeText, tableOf, taskTableOf } from "../../../experiment/core/wording.ts";
import { forTerminal, paint, wrapped } from "../terminal.ts";

/** The widths, in columns, of a task's id and an arm's name at most, and of a title at least. */
const [MAX_ID, MAX_ARM, MIN_TITLE] = [16, 11, 5];

function notesWithSpend(report: ExperimentReport): string[] {
  const spent = usageText(report.usage);
  return [...footnotesOf(report), ...(spent ? [`Spent in all: ${spent}.`] : [])];
}

function widthsOf(table: readonly string[][]): number[] {
  return table[0]?.map((_, column) => Math.max(...table.map((row) => stringWidth(row[column] ?? "")))) ?? [];
}

function aligned(table: readonly string[][], gap: string): string {
  const widths = widthsOf(table);
  const padded = (cell: string, column: number): string =>
    cell + " ".repeat((widths[column] ?? 0) - stringWidth(cell));
  return table.map((row) => row.map(padded).join(gap).trimEnd()).join("\n");
}

/** Masks before it cuts, since half a secret would not be recognised. */
function clipped(text: string, width: number): string {
  const whole = forTerminal(text);
  let line = oneLine(whole, width);
  for (let length = width - 1; stringWidth(line) > width; length--) line = oneLine(whole, length);
  return line;
}

/** Titles get the room that the other columns leave. */
function tasksText(report: ExperimentReport): string {
  const table = taskTableOf(report);
  const rest = table.map(([id = "", , ...cells], index) => [
    clipped(id, MAX_ID),
    ...cells.map((cell) => (index === 0 ? clipped(cell, MAX_ARM) : cell)),
  ]);
  const room = widthsOf(rest).reduce((left, width) => left - width - 2, process.stdout.columns || 80);
  const titleOf = (index: number): string => clipped(table[index]?.[1] ?? "", Math.max(MIN_TITLE, room));
  return aligned(
    rest.map((row, index) => row.toSpliced(1, 0, titleOf(index))),
    "  ",
  );
}

/** The tasks come first, so that the verdict and the advice are still on the screen after a long list. */
export function reportText(id: string, report: ExperimentReport): string {
  const { question, vary, advice } = report;
  const verdicts = report.comparisons.map(
    ({ arm, against, verdict }) =>
      `${oneLine(arm)} against ${oneLine(against)}: ${paint("bold", verdict.headline)}\n${wrapped(oneLine(verdict.text), "  ")}`,
  );
  return [
    `${paint("bold", `Experiment ${id}: ${oneLine(question ?? vary)}`)}\n${wrapped(scopeText(report), "")}`,
    ...(report.trials.length > 0 ? [tasksText(report)] : []),
    ...(report.pairs > 0 ? [aligned(tableOf(report), "   ")] : []),
    ...verdicts,
    notesWithSpend(report)
      .map((note) => wrapped(oneLine(note), "  ").replace(" ", "-"))
      .join("\n"),
    `${paint("bold", advice.headline)}\n${wrapped(oneLine(advice.text), "  ")}`,
    // Not indented, so that the lines can be pasted.
    ...(advice.change ? [advice.change.trimEnd()] : []),
  ].join("\n\n");
}

function markdownTable(
  table: readonly string[][],
  escaped: (cell: string, column: number) => string,
): string {
  const [head = [], ...body] = table.map((row) =>
    row.map((cell, column) => escaped(cell, column).replaceAll("|", "\\|")),
  );
  return [head, head.map(() => "---"), ...body].map((row) => `| ${row.join(" | ")} |`).join("\n");
}

export function reportMarkdown(id: string, report: ExperimentReport): string {
  const { question, vary, advice } = report;
  const tasks = markdownTable(taskTableOf(report), (cell, column) => (column < 2 ? literal : inline)(cell));
  return [
    `# Experiment ${id}: ${question === null ? code(vary) : literal(question)}`,
    inline(scopeText(report)),
    ...(report.pairs > 0 ? [markdownTable(tableOf(report), inline)] : []),
    ...report.comparisons.map(
      ({ arm, against, verdict }) =>
        `${code(arm)} against ${code(against)}: **${verdict.headline}.** ${inline(verdict.text)}`,
    ),
    notesWithSpend(report)
      .map((note) => `- ${inline(note)}`)
      .join("\n"),
    ...(report.trials.length > 0 ? ["## Each task", tasks] : []),
    `## ${inline(advice.headline)}`,
    inline(advice.text),
    ...(advice.change ? [fenced(advice.change)] : []),
  ].join("\n\n");
}
