/** Reads the tasks that a backlog's command prints. docs/reference/trackers.md has the contract. */
import { z } from "zod";
import { tooNew } from "../core/formats.ts";
import type { ListedTask } from "../core/status.ts";
import { caseless } from "../core/task.ts";
import { oneLine } from "../core/text.ts";
import { visibleLine, visibleText } from "../hosts/core/visible-text.ts";
import { InputError, messageOf } from "../system/input-error.ts";
import { maskText } from "../system/secrets/mask.ts";
import { ID_FORM, refuseCycle, refuseSharedId, refuseTooMany } from "./check-listing.ts";
import { normalizeWord, priorityOf, statusMeaningOf } from "./vocabulary.ts";

const lineOf = (text: string): string => oneLine(visibleLine(text));

/** A larger number has lost digits by the time that it is parsed. */
const word = z.union([z.string(), z.int().transform(String)]);
const id = word
  .transform((text) => text.trim())
  .refine((text) => ID_FORM.test(text) && visibleLine(text) === text);
const oneOrMore = <Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> =>
  z.preprocess((given) => [given].flat().filter((each) => each !== null), z.array(item));
const meaning = z.union([z.boolean(), word]).transform((given) => statusMeaningOf(String(given)));

/** Each description completes "must be". */
const FIELDS = {
  id: id.describe("a whole number, or one line of up to 200 visible characters"),
  title: word.describe("text"),
  description: z.string().optional().describe("text"),
  depends_on: oneOrMore(id).optional().describe("a list of ids"),
  priority: z
    .union([z.number(), z.string().transform(priorityOf).pipe(z.number())])
    .optional()
    .describe('a number, or a word such as "high"'),
  owners: oneOrMore(word).optional().describe("a list of names"),
  on_hold: z.union([z.boolean(), word]).optional().describe("true, false or a reason"),
  done: meaning
    .pipe(z.enum(["open", "done"]))
    .optional()
    .describe("true or false"),
};
type Field = keyof typeof FIELDS;

const taskSchema = z.object(FIELDS);

/** Passing over `dependsOn` as an unknown key would start a task too early, and say nothing. */
const FIELD_BY_SPELLING = new Map<string, Field>([
  ...(Object.keys(FIELDS) as Field[]).map((field) => [normalizeWord(field), field] as const),
  ["owner", "owners"],
]);

/** Throws an InputError for output that breaks the contract. */
export function tasksInOutput(output: string): ListedTask[] {
  const given = listIn(output);
  refuseTooMany(given);
  const tasks = given.map(taskFrom);
  refuseSharedId(tasks);
  const ids = new Map(tasks.map((task) => [caseless(task.id), task.id]));
  const linked = tasks.map((task) => ({
    ...task,
    dependsOn: task.dependsOn?.map((name) => ids.get(caseless(name)) ?? name),
  }));
  refuseCycle(linked);
  return linked;
}

function listIn(output: string): unknown[] {
  const json = jsonIn(output);
  if (Array.isArray(json)) return json;
  const { version, tasks } = { ...(json as { version?: unknown; tasks?: unknown }) };
  const newer = tooNew("tracker", version);
  if (newer) throw new InputError({ cause: newer.cause, fix: "Upgrade session-lineage." });
  if (Array.isArray(tasks)) return tasks;
  throw new InputError({
    cause: `It printed ${excerptOf(output)}, which is not a list of tasks.`,
    fix: 'Have it print [{ "id": "A-1", "title": "…" }], or an object with such a list under "tasks".',
  });
}

function jsonIn(output: string): unknown {
  // A script that failed in silence must not look like an empty backlog.
  if (output.trim() === "")
    throw new InputError({ cause: "It printed nothing.", fix: "Have it print [] when there are no tasks." });
  try {
    return JSON.parse(output);
  } catch (error) {
    // The rest of the message quotes the output, cut where a secret would no longer be recognised.
    const place = / at position \d+/.exec(messageOf(error))?.[0] ?? "";
    throw new InputError({
      cause: `Its output is not JSON${place}: ${excerptOf(output)}`,
      fix: "Have it print one JSON list, and send anything else to stderr.",
    });
  }
}

function excerptOf(text: string): string {
  return oneLine(maskText(text.slice(0, 10_000)), 120);
}

function taskFrom(given: unknown, index: number): ListedTask {
  const fields = fieldsOf(given);
  const parsed = taskSchema.safeParse(fields);
  if (!parsed.success) {
    const field = parsed.error.issues[0]?.path[0] as Field;
    const known = id.safeParse(fields.id).data;
    const found = field in fields ? `${excerptOf(JSON.stringify(fields[field]))} for its` : "no";
    throw new InputError({
      cause: `Task ${known ?? `number ${index + 1}`} has ${found} \`${field}\`.`,
      fix: `It must be ${FIELDS[field].description}.`,
    });
  }
  const task = parsed.data;
  return {
    id: task.id,
    // One ticket with a blank title must not stop all the others.
    title: lineOf(task.title) || task.id,
    description: visibleText(task.description ?? "").trim(),
    source: "backlog",
    done: task.done === "done",
    owners: task.owners?.map(lineOf),
    dependsOn: task.depends_on,
    priority: task.priority,
    onHold: holdOf(task.on_hold),
  };
}

/** The known fields that have a value. Tools such as jq give null or "" for one that a ticket lacks. */
function fieldsOf(given: unknown): Partial<Record<Field, unknown>> {
  return Object.fromEntries(
    Object.entries(given ?? {}).flatMap(([key, value]) => {
      const field = FIELD_BY_SPELLING.get(normalizeWord(key));
      return field && value !== null && (value !== "" || field === "title") ? [[field, value]] : [];
    }),
  );
}

function holdOf(given: boolean | string = false): string | undefined {
  const reason = lineOf(String(given));
  if (/^(?:false|no|0|)$/i.test(reason)) return undefined;
  return /^(?:true|yes|1)$/i.test(reason) ? "on hold" : oneLine(reason, 200);
}
