/** A handoff as its author gives it: a report in which anything may still be missing. */
import { z } from "zod";
import type { LoggedEntry } from "../../core/log/entry.ts";
import { FIELD_NAMES, type Report, reportOf } from "../../core/report.ts";
import { reportSchema } from "../../core/report-schema.ts";
import { isProseList } from "./items.ts";

const { shape } = reportSchema;

/** Items reject unknown keys, since a misspelt one would silently lose a keep's paths or a wait's check. */
const strictLists = FIELD_NAMES.filter(isProseList).flatMap((field) => {
  const item: z.ZodType = shape[field].unwrap().element;
  if (!(item instanceof z.ZodObject)) return [];
  const list = z.array(item.strict()).optional();
  return [[field, list.describe(shape[field].description ?? "")] as const];
});

export const draftSchema = z.strictObject({
  ...shape,
  ...Object.fromEntries(strictLists),
  outcome: shape.outcome.optional(),
  state: z
    .string()
    .trim()
    .optional()
    .describe(shape.state.description ?? ""),
  failure: shape.failure.unwrap().strict().optional(),
});

export type Draft = Partial<Report>;

/** Lists are joined. For any other field, the later draft wins. */
export function mergeDrafts(earlier: Draft, later: Draft): Draft {
  const given = [earlier, later].flatMap((draft) => Object.entries(draft));
  const merged: Record<string, unknown> = {};
  for (const [field, value] of given.filter(([, each]) => each !== undefined)) {
    const before = merged[field];
    merged[field] = Array.isArray(before) ? before.concat(value) : value;
  }
  return merged;
}

export function isEmpty(draft: Draft): boolean {
  return Object.values(draft).every((value) => !value || (Array.isArray(value) && value.length === 0));
}

/**
 * Whether the draft only adds items to the log, such as one refutation, and says nothing of where the work
 * stands. Its goal, if it has one, names the work that they are about.
 */
export function isAmendment(draft: Draft): boolean {
  const { outcome, state, why_stopped, next = [] } = draft;
  return !outcome && !state && !why_stopped && next.length === 0 && !isEmpty({ ...draft, goal: undefined });
}

/**
 * Completes a draft. The outcome defaults to `partial`. `previous` is the newest report of its thread, which gives the
 * goal, and for an amendment the outcome and the state too.
 */
export function reportFrom(draft: Draft, previous: LoggedEntry | undefined): Report {
  const whole = mergeDrafts(isAmendment(draft) ? progressOf(previous) : {}, draft);
  return reportOf({
    ...whole,
    goal: previous && !previous.task ? previous.report.goal : whole.goal,
    change: undefined,
    replies: undefined,
    outcome: whole.outcome ?? "partial",
    state: whole.state ?? "",
    why_stopped: whole.why_stopped || whole.failure?.cause,
  });
}

function progressOf(previous: LoggedEntry | undefined): Draft {
  if (!previous) return { outcome: "done", state: "This entry only adds to the log, and reports no work." };
  const { outcome, goal, state, why_stopped, next } = previous.report;
  return { outcome, goal, state, why_stopped, next };
}
