/** An experiment's report, for a terminal and as Markdown. Both show the same table and the same words. */
import stringWidth from "string-width";
import { code, inline } from "../../../core/log/markdown.ts";
import { oneLine } from "../../../core/text.ts";
import { usageText } from "../../../core/usage.ts";
import type { ExperimentReport } from "../../../experiment/core/report.ts";
import { footnotesOf, scopeText, tableOf } from "../../../experiment/core/wording.ts";
import { paint, wrapped } from "../terminal.ts";

function notesWithSpend(report: ExperimentReport): string[] {
  const spent = usageText(report.usage);
  return [...footnotesOf(report), ...(spent ? [`Spent in all: ${spent}.`] : [])];
}

export function reportText(id: string, report: ExperimentReport): string {
  const table = tableOf(report);
  const widths =
    table[0]?.map((_, column) => Math.max(...table.map((row) => stringWidth(row[column] ?? "")))) ?? [];
  const rows = table.map((row) =>
    row
      .map((cell, column) => cell + " ".repeat((widths[column] ?? 0) - stringWidth(cell)))
      .join("   ")
      .trimEnd(),
  );
  const verdicts = report.comparisons.map(
    ({ arm, against, verdict }) =>
      `${oneLine(arm)} against ${oneLine(against)}: ${paint("bold", verdict.headline)}\n${wrapped(oneLine(verdict.text), "  ")}`,
  );
  return [
    `${paint("bold", `Experiment ${id}: ${oneLine(report.vary)}`)}\n${wrapped(scopeText(report), "")}`,
    ...(report.pairs > 0 ? [rows.join("\n")] : []),
    ...verdicts,
    notesWithSpend(report)
      .map((note) => wrapped(oneLine(note), "  ").replace(" ", "-"))
      .join("\n"),
  ].join("\n\n");
}

export function reportMarkdown(id: string, report: ExperimentReport): string {
  const [head = [], ...body] = tableOf(report).map((row) =>
    row.map((cell) => inline(cell).replaceAll("|", "\\|")),
  );
  const table = [head, head.map(() => "---"), ...body].map((row) => `| ${row.join(" | ")} |`);
  return [
    `# Experiment ${id}: ${code(report.vary)}`,
    inline(scopeText(report)),
    ...(report.pairs > 0 ? [table.join("\n")] : []),
    ...report.comparisons.map(
      ({ arm, against, verdict }) =>
        `${code(arm)} against ${code(against)}: **${verdict.headline}.** ${inline(verdict.text)}`,
    ),
    notesWithSpend(report)
      .map((note) => `- ${inline(note)}`)
      .join("\n"),
  ].join("\n\n");
}
