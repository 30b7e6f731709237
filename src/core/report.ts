/**
 * A report's types, and the table of its fields. The schema is imported as a type only, so that a command
 * that validates no report does not load zod.
 */
import type { z } from "zod";
import { commandText } from "./log/claim-command.ts";
import { itemId, refutationId } from "./log/claims.ts";
import type { reportSchema } from "./report-schema.ts";
import { oneLine } from "./text.ts";

/** What every turn ends with: the partial result, the handoff and the review alike. */
export type Report = z.output<typeof reportSchema>;
export type ReportField = keyof Report;
export type Outcome = Report["outcome"];
export type Finding = Report["findings"][number];
export type Keep = Report["keep"][number];
export type Decision = Report["decisions"][number];

interface FieldRow {
  /** Its heading in an entry. A handoff in Markdown is read by the same heading. */
  heading: string;
  /**
   * How the reports of a journey become the one report of its entry:
   * - `union`: the items of every report, without exact repeats;
   * - `latest`: the value in the builder's last report;
   * - `standing`: the items that no later report closed or refuted, as log/standing.ts folds them;
   * - `ending`: `entryOf` works it out from how the journey ended;
   * - `none`: an entry does not have it.
   */
  merge: "union" | "latest" | "standing" | "ending" | "none";
}

export interface ListRow<Item> extends FieldRow {
  /** How an entry words one item. */
  line: (item: Item) => string;
}

/** One row for each field of the schema. Stored reports have their keys in this order, lists first. */
export const REPORT_FIELDS = {
  outcome: { heading: "Outcome", merge: "ending" },
  state: { heading: "Current state", merge: "ending" },
  why_stopped: { heading: "Why we stopped", merge: "ending" },
  goal: { heading: "Goal", merge: "latest" },
  links: { heading: "Links", merge: "union", line: (link) => link },
  verified: {
    heading: "Claimed as verified",
    merge: "standing",
    line: (each) => `${factLine(each)} (${[itemId("fact", each.fact), ...each.files].join("; ")})`,
  },
  refuted: { heading: "Wrong assumptions", merge: "standing", line: refutedLine },
  tried: { heading: "Failed attempts", merge: "standing", line: triedLine },
  decisions: {
    heading: "Changes to the plan",
    merge: "standing",
    line: (each) => `${decisionLine(each)} (${itemId("decision", each.what)})`,
  },
  keep: {
    heading: "Keep in place",
    merge: "standing",
    line: (keep) => keepLine({ ...keep, id: itemId("keep", keep.what) }),
  },
  waiting_on: {
    heading: "Waiting on",
    merge: "standing",
    line: (wait) => waitLine({ ...wait, id: itemId("wait", wait.what) }),
  },
  to_check: {
    heading: "Still needs checking",
    merge: "standing",
    line: (text) => `${text} (${itemId("toCheck", text)})`,
  },
  next: { heading: "Next", merge: "latest", line: (step) => step },
  resolves: { heading: "Closed", merge: "ending", line: ({ id, evidence }) => `${id}: ${evidence}` },
  failure: { heading: "Failure", merge: "ending" },
  findings: { heading: "Open findings", merge: "ending", line: describeFinding },
  change: { heading: "Commit message", merge: "none" },
  replies: { heading: "Replies", merge: "none" },
} satisfies { [Field in ReportField]-?: Report[Field] extends (infer Item)[] ? ListRow<Item> : FieldRow };

/** The fields whose row matches, as in `FieldWith<{ merge: "standing" }>`. */
export type FieldWith<Row> = {
  [Field in ReportField]-?: (typeof REPORT_FIELDS)[Field] extends Row ? Field : never;
}[ReportField];

export type ListField = FieldWith<{ line: unknown }>;

export const FIELD_NAMES = Object.keys(REPORT_FIELDS) as ReportField[];
const LIST_NAMES = FIELD_NAMES.filter((field) => "line" in REPORT_FIELDS[field]);

/** The state in the report that Lineage writes for an agent that gives none. It says nothing of the work. */
export const UNREPORTED_STATE =
  "The agent exited with code 0. It gives no reports, so Lineage wrote this one.";

/** A whole report, in which each list that is not given is empty. */
export function reportOf(fields: Pick<Report, "outcome" | "state"> & Partial<Report>): Report {
  return { ...Object.fromEntries(LIST_NAMES.map((field) => [field, []])), ...fields } as Report;
}

/** Merges reports by each row's `merge`. The caller supplies the fields that take more than the reports. */
export function mergeReports(
  reports: readonly Report[],
  latest: Report | undefined,
  computed: Pick<Report, FieldWith<{ merge: "standing" | "ending" }>>,
): Report {
  const merged = (field: ReportField): unknown => {
    const { merge } = REPORT_FIELDS[field];
    if (merge !== "union") return (merge === "latest" ? latest : (computed as Partial<Report>))?.[field];
    // A report in an old journal lacks any field that was added since.
    const items = reports.flatMap((report): unknown => report[field] ?? []);
    return [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
  };
  const fields = FIELD_NAMES.map((field) => [field, merged(field)]);
  return reportOf(Object.fromEntries(fields.filter(([, value]) => value !== undefined)));
}

export function isSerious(finding: Finding): boolean {
  return finding.severity !== "minor";
}

export function describeFinding({ severity, file, line, text }: Finding): string {
  const place = file ? `${file}${line ? `:${line}` : ""}: ` : "";
  return `[${severity}] ${place}${text}`;
}

/** "It works. Evidence: a test", or just the head when there is no tail. */
function joined(head: string, link: string, tail: string): string {
  return oneLine(tail ? `${head.trim().replace(/\.$/, "")}${link}${tail}` : head);
}

export function keepLine({ id, what, why, paths, check }: Keep & { id: string }): string {
  const notes = [
    id,
    ...(paths.length > 0 ? [`paths: ${paths.join(", ")}`] : []),
    ...(check ? [`until check ${check} passes`] : []),
  ];
  return oneLine(`${joined(what, ". Why: ", why)} (${notes.join("; ")})`);
}

export function waitLine({ id, what, check }: Report["waiting_on"][number] & { id: string }): string {
  return oneLine(`${what} (${id}${check ? `; check: ${check}` : ""})`);
}

/** The command comes before the evidence, since a brief cuts the end of a long line. */
export function factLine({ fact, evidence, command }: Omit<Report["verified"][number], "files">): string {
  return joined(joined(fact, ". ", command ? commandText(command) : ""), ". Evidence: ", evidence);
}

export function refutedLine(refutation: Report["refuted"][number]): string {
  return shortRefutedLine(refutation, Number.POSITIVE_INFINITY);
}

/** The words are cut to `max` characters, and the id is kept. */
export function shortRefutedLine({ claim, why }: Report["refuted"][number], max: number): string {
  return `${oneLine(`Refuted: "${claim}"${why ? `. Why: ${why}` : ""}`, max)} (${refutationId(claim)})`;
}

export function triedLine({ what, result }: Report["tried"][number]): string {
  return joined(what, ". Result: ", result);
}

/** A decision as the reason for something that a check found. */
export function reasonIn({ what, why }: Decision): string {
  return joined(what, ": ", why);
}

export function decisionLine({ what, why, reverses }: Decision): string {
  return `${joined(what, ". Why: ", why)}${reverses ? ` (reverses: ${oneLine(reverses)})` : ""}`;
}
