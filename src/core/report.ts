import type { z } from "zod";
import type { reportSchema } from "./report-schema.ts";

/** What every turn ends with: the partial result, the handoff and the review alike. */
export type Report = z.output<typeof reportSchema>;
export type Outcome = Report["outcome"];
export type Finding = Report["findings"][number];
export type Keep = Report["keep"][number];
export type Decision = Report["decisions"][number];

export function reportOf(fields: Pick<Report, "outcome" | "state"> & Partial<Report>): Report {
  return {
    links: [],
    verified: [],
    refuted: [],
    tried: [],
    decisions: [],
    keep: [],
    waiting_on: [],
    to_check: [],
    next: [],
    resolves: [],
    findings: [],
    ...fields,
  };
}

export function isSerious(finding: Finding): boolean {
  return finding.severity !== "minor";
}

export function describeFinding({ severity, file, line, text }: Finding): string {
  const place = file ? `${file}${line ? `:${line}` : ""}: ` : "";
  return `[${severity}] ${place}${text}`;
}
