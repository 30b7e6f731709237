/**
 * The shape of a stored event. A line that fits it can be folded and acted on without a type error. Nothing is
 * changed or filled in, and unknown fields are let through, since a later release may add some.
 */
import { z } from "zod";
import type { Route } from "./actions.ts";
import type { Event, Hold } from "./events.ts";
import { MEMORY_MODES, type StepKind } from "./line.ts";
import type { Reason } from "./memory/choose.ts";
import { STEP_KINDS } from "./steps/kinds.ts";
import type { CauseCode, ParkCode } from "./verdict.ts";

const text = z.string();
const texts = z.array(text);
const flag = z.boolean();
const time = text.refine((value) => !Number.isNaN(Date.parse(value)));
/** JSON stores an infinite number as null. */
const figure = z.custom<number>((value) => typeof value === "number" || value === null);
const visit = z.int().min(1);
/** A code that nothing depends on knowing. */
const code = <Code extends string>(): z.ZodType<Code, Code> =>
  z.custom<Code>((value) => typeof value === "string");

type Fields<Name extends string, Schema> = Record<Name, Schema>;
const each = <Name extends string, Schema extends z.ZodType>(
  schema: Schema,
  ...names: Name[]
): Fields<Name, Schema> => Object.fromEntries(names.map((name) => [name, schema])) as Fields<Name, Schema>;
const list = <Shape extends z.ZodRawShape>(shape: Shape): z.ZodArray<z.ZodObject<Shape>> =>
  z.array(z.object(shape));
const maybeText = text.optional();

const task = z.object({
  ...each(text, "id", "title", "description"),
  source: z.enum(["backlog", "text", "repair"]),
  backlog: z.object(each(text, "id", "name", "sample")).optional(),
  ...each(maybeText, "alias", "onHold", "unvetted", "background", "file", "readAs"),
  ...each(texts.readonly().optional(), "owners", "dependsOn"),
});
const work = z.object({ ...each(text, "base", "commit", "tree"), files: texts });
const assignee = z.object({ agent: text, ...each(maybeText, "model", "effort") });
const usage = z.object({
  ...each(figure, "input", "cache_write", "cache_read", "output"),
  usd: figure.nullable(),
});
const takenOut = list(each(text, "file", "text"));
const resolves = list(each(text, "id", "evidence"));

const route: z.ZodType<Route, Route> = z.object({
  to: text,
  memory: z.enum(MEMORY_MODES).optional(),
  ...each(maybeText, "from", "sentBackBy", "unfinished", "escalated"),
  ...each(z.literal(true).optional(), "steered", "byHand"),
  returnTo: z.lazy(() => route).optional(),
});

const check = z.object({
  ...each(text, "command", "commit", "at", "output"),
  result: z.enum(["passed", "flaky", "failed", "timed-out", "none"]),
  exitCode: figure.nullable(),
  seconds: figure,
  blocked: maybeText,
});

const report = z.object({
  outcome: z.enum(["done", "partial", "blocked", "failed"]),
  state: text,
  ...each(maybeText, "why_stopped", "goal"),
  ...each(texts, "links", "to_check", "next"),
  verified: list({ ...each(text, "fact", "evidence"), files: texts, command: maybeText }),
  refuted: list(each(text, "claim", "why")),
  tried: list(each(text, "what", "result")),
  decisions: list({ ...each(text, "what", "why"), reverses: maybeText }),
  keep: list({ ...each(text, "what", "why"), paths: texts, check: maybeText }),
  waiting_on: list({ what: text, check: maybeText }),
  resolves,
  failure: z.object({ ...each(text, "at", "cause"), retryable: flag }).optional(),
  findings: list({ severity: z.enum(["blocker", "major", "minor"]), text, file: maybeText }),
  change: z.object(each(maybeText, "subject", "body")).optional(),
  replies: list(each(text, "id", "text")).optional(),
});

const proof = z.object({
  verdict: z.enum(["proved", "unproved", "not-needed", "unknown"]),
  ...each(texts, "failed_before", "broken", "missing"),
  counts: z.object(each(figure, "failed_before", "broken", "missing", "still_pass")),
  ...each(flag, "weak", "by_name"),
  cause: text.nullable(),
  findings: list({
    kind: z.enum(["no-test", "broken", "missing", "unknown"]),
    text,
    ...each(maybeText, "file", "output", "decision"),
  }),
  ...each(text, "base", "commit"),
});

const gate = z.object({
  problems: list({
    rule: z.enum(["one-task", "finished", "committed", "tests", "proof", "note"]),
    text,
    ...each(maybeText, "file", "output"),
  }),
  work: work.nullable(),
  fingerprint: text,
  checks: z.array(check),
  closed: resolves,
  excuses: list(each(text, "file", "change", "why")),
  takenOut,
  ...each(texts, "ignored", "setAside"),
  proof: proof.optional(),
  claims: list({ fact: text, check }).optional(),
});

const kind = <const Kind extends string, Shape extends z.ZodRawShape>(
  name: Kind,
  shape: Shape,
): z.ZodObject<{ kind: z.ZodLiteral<Kind> } & Shape> => z.object({ kind: z.literal(name), ...shape });

const turn = z.object({
  end: z.discriminatedUnion("kind", [
    kind("reported", { report }),
    kind("no-report", { problem: text }),
    kind("over-budget", { limit: z.enum(["time", "idle", "turns", "usd", "context"]) }),
    kind("crashed", { cause: text }),
    kind("context-full", {}),
    kind("session-lost", { why: maybeText }),
    kind("limited", { detail: text, until: time.nullable() }),
    kind("locked-out", { detail: text }),
    kind("interrupted", { report: report.optional() }),
  ]),
  usage,
  requests: figure,
  seconds: z.number().max(1e9).min(-1e9),
  trace: z.object({
    commands: list({ command: text, ok: flag.nullable() }),
    failedSubagents: list(each(text, "what", "result")),
    denied: texts,
    cures: texts.optional(),
    read: texts.optional(),
    lastWords: text,
  }),
  filesRead: texts.nullable(),
  runningTotal: usage.optional(),
  firstRequest: z.object(each(figure, "tokens", "cacheRead")).optional(),
  ...each(figure.optional(), "contextTokens", "windowTokens", "cacheTtlSeconds", "commandSeconds"),
  ...each(maybeText, "model", "agentSession", "uncounted", "blocked"),
  ...each(texts.optional(), "touched", "inCheckout"),
});

const survey = z.object({
  changed: texts.nullable(),
  price: z.object(each(figure, "input", "output", "cache_read", "cache_write", "cache_write_1h")).nullable(),
  experience: z.object({
    fresh: z.object(each(figure, "baseTokens", "briefTokens", "rereadTokens", "rereadRequests")),
    pastVisits: z.array(figure),
    cacheMisses: flag,
  }),
  logged: flag,
  ...each(texts, "refuted", "reversed"),
});

const memory = z.object({
  asked: z.enum(MEMORY_MODES),
  used: z.enum(MEMORY_MODES).exclude(["auto"]),
  reasons: list({ code: code<Reason["code"]>(), text }),
  source: text.nullable(),
});

const action = z.discriminatedUnion("kind", [
  kind("prepare", {}),
  kind("adopt", { winner: visit }),
  kind("park", { code: code<ParkCode>().optional(), reason: text, retry: route, since: time }),
  kind("survey", { visit, source: text.nullable() }),
  kind("turn", {
    visit,
    purpose: z.enum(["work", "repair", "wrap-up", "continue"]),
    start: z.union([
      z.object({ how: z.literal("new") }),
      z.object({ how: z.enum(["resume", "fork"]), session: text }),
    ]),
    budget: z.object({
      ...each(figure, "seconds", "idleSeconds"),
      ...each(figure.optional(), "turns", "usd", "contextTokens"),
    }),
  }),
  kind("sleep", { visit, until: time, why: text }),
  kind("check", { visit, command: text }),
  kind("score", { visit, command: text }),
  kind("gate", { visit }),
  kind("save", { visit }),
  kind("land", { visit }),
]);

const committed = { ...each(text, "commit", "entry"), check: check.nullable() };
const landing = z.discriminatedUnion("kind", [
  kind("proposed", { work, ...committed }),
  kind("landed", committed),
  kind("conflict", { work, conflicts: texts }),
  kind("red", { work, ...each(text, "cause", "output") }),
  kind("overtaken", { work }),
  kind("called-off", { work }),
]);

const cause = { reason: text, code: code<CauseCode>().optional() };
const verdict = z.discriminatedUnion("kind", [
  kind("passed", {}),
  kind("failed", { ...cause, signature: text }),
  kind("unfinished", cause),
  kind("blocked", cause),
]);

const holdCode = code<NonNullable<Hold["code"]>>().optional();

const event = <const Type extends Event["type"], Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
): z.ZodObject<{ type: z.ZodLiteral<Type>; task: typeof text; at: typeof time } & Shape> =>
  z.object({ type: z.literal(type), task: text, at: time, ...shape });

const eventSchema = z.discriminatedUnion("type", [
  event("approved", each(maybeText, "journey", "commit")),
  event("rejected", { ...each(maybeText, "journey", "commit"), why: text }),
  event("retried", { journey: maybeText }),
  event("answered", {
    journey: maybeText,
    ...each(text, "id", "text"),
    fromBacklog: z.literal(true).optional(),
  }),
  event("taken", { journey: maybeText, folder: text }),
  event("submitted", { journey: maybeText, report, people: texts }),
  event("reworded", { journey: maybeText, definition: task }),
  event("task-started", { journey: text, definition: task }),
  event("task-resumed", { journey: maybeText, definition: task }),
  event("prepared", { work }),
  event("surveyed", { visit, survey }),
  event("turn-started", {
    visit,
    ...each(text, "session", "directory"),
    machine: maybeText,
    answers: z.int().optional(),
  }),
  event("stranded", { machine: text }),
  event("cache-warmed", { visit }),
  event("turn-ended", { visit, turn, work: work.optional() }),
  event("slept", { visit }),
  event("gated", { visit, gate }),
  event("checked", { visit, check }),
  event("scored", { visit, check }),
  event("saved", { visit, work, setAside: texts, takenOut }),
  event("landing-tried", { visit, landing }),
  event("offered", { visit, url: text.nullable(), reason: text, code: holdCode }),
  event("sent-back", {
    visit,
    url: text,
    items: list({
      kind: z.enum(["check", "thread"]),
      ...each(text, "source", "text"),
      covers: texts,
      file: maybeText,
    }),
    limit: figure,
  }),
  event("merged", each(text, "commit", "entry")),
  event("adopted", { work }),
  event("parked", { entry: text.nullable() }),
  event("held", { reason: text, pausesRun: flag, code: holdCode }),
  event("broke", { visit: visit.optional(), reason: text }),
  event("routed", { route }),
  event("visit-started", {
    visit,
    step: text,
    kind: z.enum<StepKind[]>(STEP_KINDS),
    round: figure,
    approach: maybeText,
    approachPrompt: maybeText,
    assignee: assignee.nullable(),
    route,
  }),
  event("handed-over", { visit, assignee, why: text }),
  event("memory-chosen", { visit, memory }),
  event("action-due", { action }),
  event("visit-ended", { visit, verdict, written: report.optional() }),
  event("paused", { reason: text }),
]);

/** The compiler checks both ways: every event fits the schema, and whatever fits it is an event. */
type Checked = Event extends z.output<typeof eventSchema> ? Event : never;
const checked: z.ZodType<Checked> = eventSchema;

/** Why a value is no event, as a clause. Undefined if it is one. */
export function misfitOf(value: unknown): string | undefined {
  const field = checked.safeParse(value).error?.issues[0]?.path.join(".");
  if (field === undefined) return undefined;
  return field === "" || field === "type"
    ? "it is no known kind of event"
    : `its "${field}" is wrong or missing`;
}
