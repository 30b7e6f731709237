/**
 * Validates the library's arguments, since a JavaScript caller can pass anything. A misspelt `budget` must be
 * an error.
 */
import { z } from "zod";
import { checkShape } from "../../project/config/shape.ts";

/** Returns the parsed value, or throws an InputError that calls the value `name`. */
export function checkArgument<Schema extends z.ZodType>(
  name: string,
  schema: Schema,
  value: unknown,
): z.output<Schema> {
  const whole = z.object({ [name]: schema });
  return checkShape(whole, { complaint: (_, cause, fix) => ({ cause, fix }) }, { [name]: value })[
    name
  ] as z.output<Schema>;
}

function options<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodObject<{ [Key in keyof Shape]: z.ZodOptional<Shape[Key]> }, z.core.$strict> {
  return z.strictObject(shape).partial();
}

const callback = z.unknown().refine((value) => typeof value === "function", "Expected a function");
const signal = z.unknown().refine((value) => value instanceof AbortSignal, "Expected an AbortSignal");
const whole = z.int().min(1);
const texts = z.array(z.string());

export const text = z.string();
export const nonEmptyText = z.string().trim().min(1, "It is empty");

/**
 * A token count or a cost. Null means unknown, and counts as none. Any other type is refused, since it would
 * escape the budget.
 */
const figure = z
  .unknown()
  .refine((value) => value === null || typeof value === "number", "Expected a number");

const agent = z.object({
  abilities: options({ resume: z.boolean(), fork: z.boolean() }).optional(),
  turn: callback.describe("A function that answers one prompt"),
});

const backlog = z.object({
  name: nonEmptyText.optional(),
  list: callback.describe("A function that returns the tasks"),
  onLanded: callback.optional(),
  onReverted: callback.optional(),
});

const selection = {
  text,
  tasks: texts.min(1, "Name a task, or leave it out to work them all"),
  owner: text,
  maxTasks: whole,
};

export const OPTIONS = {
  open: options({
    config: z.record(text, z.unknown()),
    agents: z.record(text, agent),
    backlog,
    onNotice: callback,
  }).extend({ directory: text.min(1, "It is empty").describe("A folder of the project") }),
  run: options({
    ...selection,
    jobs: whole,
    budget: z.number().positive(),
    budgetTokens: whole,
    repair: z.boolean(),
    watch: z.boolean(),
    interval: z.number().positive(),
    temporal: nonEmptyText,
    workerTimeout: z.int().min(3),
    signal,
    onEvent: callback,
  }),
  spend: options({
    input: figure,
    cache_write: figure,
    cache_read: figure,
    output: figure,
    usd: figure,
    model: text,
  }),
  dryRun: options(selection),
  stop: options({ now: z.boolean() }),
  tree: options({ task: text }),
  tasks: options({ file: text, readAs: text }),
  approve: options({ commit: nonEmptyText.describe("The commit that was read") }),
  reject: z.strictObject({ why: nonEmptyText.describe("What is wrong, for the agent to act on") }),
  take: options({ signal }),
  submit: options({ message: nonEmptyText, decisions: z.array(nonEmptyText), signal }),
  revert: options({ signal }).extend({
    why: nonEmptyText.describe("Why the work must go, for the work log"),
  }),
  check: options({ signal }),
  handoff: options({ task: text, commit: z.boolean(), signal }),
  pickup: options({ task: text, signal }),
  search: options({ limit: z.int().positive(), unfinished: z.boolean() }),
  advise: options({ session: text, refuted: texts, reversed: texts }),
  audit: options({
    paths: texts,
    all: z.boolean(),
    since: z
      .unknown()
      .refine(
        (value) => typeof value === "string" || (value instanceof Date && !Number.isNaN(value.getTime())),
        'Expected a Date, or a span such as "7d"',
      ),
  }),
};
