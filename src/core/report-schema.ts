/** The schema of a report, its JSON Schema forms for agents, and the validation of what they return. */
import { z } from "zod";

const text = z.string().trim();
const required = text.min(1);
const list = <Item extends z.ZodType>(item: Item, holds: string): z.ZodDefault<z.ZodArray<Item>> =>
  z.array(item).default([]).describe(holds);
const checkName = text.optional().describe("The name of one of the project's named checks, if one applies");

/**
 * Every step and agent has this one schema, because a different one on a resumed session would break its
 * prompt cache. The model reads the descriptions. Each field also has a row in `REPORT_FIELDS`.
 */
export const reportSchema = z.object({
  outcome: z.enum(["done", "partial", "blocked", "failed"]),
  state: required.describe("Where things stand, for a reader who has seen nothing of this session"),
  why_stopped: text.optional().describe("Why you stopped here. Required unless the outcome is done"),
  goal: text.optional().describe("The goal, only when it is not the task's title"),
  links: list(required, "Design documents and tickets"),
  verified: list(
    z.object({
      fact: required,
      evidence: text.default(""),
      files: list(required, "The files it rests on"),
      command: text.optional().describe("A shell command that shows it, and exits with 0 only if it holds"),
    }),
    "What you established, and how",
  ),
  refuted: list(
    z.object({ claim: required, why: text.default("") }),
    "Assumptions and hypotheses that proved wrong. Quote an earlier claim word for word",
  ),
  tried: list(z.object({ what: required, result: text.default("") }), "Attempts that failed"),
  decisions: list(
    z.object({
      what: required,
      why: text.default(""),
      reverses: text.optional().describe("The id or the words of an earlier decision that this one undoes"),
      lasting: z.boolean().optional().describe("True only if later tasks must follow it too"),
    }),
    "Changes to the plan",
  ),
  keep: list(
    z.object({
      what: required,
      why: text.default(""),
      paths: list(required, "Files or globs"),
      check: checkName,
    }),
    "What must stay in place for now, although it may look removable",
  ),
  waiting_on: list(z.object({ what: required, check: checkName }), "What must happen elsewhere first"),
  to_check: list(required, "What still needs checking"),
  next: list(required, "The next steps"),
  resolves: list(z.object({ id: required, evidence: required }), "Earlier items that are now closed, by id"),
  failure: z
    .object({ at: text.default(""), cause: required, retryable: z.boolean().default(false) })
    .optional()
    .describe("Where and why it failed. Retryable means that a new session could succeed"),
  findings: list(
    z.object({
      severity: z.enum(["blocker", "major", "minor"]),
      file: text.optional(),
      line: z.number().optional(),
      text: required,
    }),
    "A review's findings",
  ),
  change: z
    .object({ subject: text.optional(), body: text.optional() })
    .optional()
    .describe("From a builder: the commit message for the task's whole change"),
  replies: z
    .array(z.object({ id: required, text: required }))
    .optional()
    .describe("Only when a pull request has sent the work back: your answer to each of its items, by id"),
});

type ParsedReport = z.output<typeof reportSchema>;

/** In draft 7, because Claude Code refuses the 2020-12 dialect. */
export function reportJsonSchema(): object {
  return z.toJSONSchema(reportSchema, { io: "input", target: "draft-7" });
}

/** The same schema as OpenAI's strict mode wants it: every field required, and no other allowed. */
export function strictReportJsonSchema(): object {
  return strict(reportJsonSchema());
}

interface JsonSchema {
  type?: string;
  description?: string;
  enum?: string[];
  items?: JsonSchema;
  properties?: Record<string, JsonSchema>;
  required?: string[];
}

/** Only the keywords that strict mode accepts are kept. `parseReport` enforces the rest. */
function strict(schema: JsonSchema, optional = false): object {
  const { type, description, items, properties } = schema;
  const fields = Object.entries(properties ?? {}).map(
    ([name, field]) => [name, strict(field, !schema.required?.includes(name))] as const,
  );
  const shape = {
    type,
    enum: schema.enum,
    items: items && strict(items),
    ...(properties && {
      properties: Object.fromEntries(fields),
      required: Object.keys(properties),
      additionalProperties: false,
    }),
  };
  return { description, ...(optional ? { anyOf: [shape, { type: "null" }] } : shape) };
}

/** Drops null fields at any depth, since strict structured output gives an absent field as null. */
export function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (typeof value !== "object" || value === null) return value;
  const fields = Object.entries(value).filter(([, field]) => field !== null);
  return Object.fromEntries(fields.map(([key, field]) => [key, withoutNulls(field)]));
}

/** A commit's message is not worth a repair. So a `change` that is one text is the body, and any other misfit is dropped. */
function withSoundChange(value: unknown): unknown {
  if (typeof value !== "object" || value === null || !("change" in value)) return value;
  const change = typeof value.change === "string" ? { body: value.change } : value.change;
  return { ...value, change: reportSchema.shape.change.safeParse(change).data };
}

/** Validates what an agent gave as its report. `problem` is written for that agent to act on. */
export function parseReport(value: unknown): { report: ParsedReport } | { problem: string } {
  const parsed = reportSchema.safeParse(withSoundChange(withoutNulls(value)));
  if (!parsed.success) {
    const issues = parsed.error.issues.map(
      (issue) => `${issue.path.join(".") || "report"}: ${issue.message}`,
    );
    return { problem: `The report is not valid: ${issues.slice(0, 5).join("; ")}` };
  }
  const report = parsed.data;
  if (report.outcome === "done") return { report };
  const why = report.why_stopped || report.failure?.cause || report.findings[0]?.text;
  if (!why) return { problem: `The report is not valid: a ${report.outcome} outcome needs why_stopped` };
  return { report: { ...report, why_stopped: why } };
}
