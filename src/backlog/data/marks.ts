/** A task's mark in JSON or YAML: what it says, and the edit that makes it say "done". */
import { oneLine } from "../../core/text.ts";
import { insertion, lineEndOf, type Remarks, type Splice } from "../format.ts";
import { folded, type Meaning, meaningOf } from "../words.ts";
import { FLAGS, HOLDS, STATUS } from "./keys.ts";
import {
  type Data,
  endOfLine,
  type Field,
  fieldOf,
  leadOf,
  type Scalar,
  type Table,
  textOf,
} from "./value.ts";

export type MarkField = Field & { value: Scalar };

export interface Mark {
  meaning: Meaning;
  /** The status as it is written. */
  word: string;
  /** The field that a tick sets. */
  field: MarkField | undefined;
}

/** How a file writes its marks. */
export interface MarkStyle {
  key: string;
  /** Its status for a finished task, where it shows one. */
  done: string | undefined;
}

/** Each way of saying "not done" that has its own way of saying "done". */
const OPPOSITES = new Map(
  Object.entries({
    false: "true",
    no: "yes",
    n: "y",
    "0": "1",
    fail: "pass",
    failing: "passing",
    failed: "passed",
  }),
);

function scalarAt(table: Table, names: readonly string[]): MarkField | undefined {
  return fieldOf(table, names, ({ value }) => value.kind === "scalar") as MarkField | undefined;
}

/** A task with both a flag and a status is done if either says so, and it is the flag that gets the tick. */
export function markOf(table: Table, remarks: Remarks): Mark {
  const [flag, status] = [scalarAt(table, FLAGS), scalarAt(table, STATUS)];
  const marks = [flag, status].filter((field) => field !== undefined);
  const known = marks.filter(({ value }) => textOf(value) !== "" && meaningOf(value.text));
  const odd =
    marks.find(({ value }) => !meaningOf(value.text)) ??
    (marks[0] ? undefined : fieldOf(table, [...FLAGS, ...STATUS]));
  if (odd) {
    const written = odd.value.kind === "scalar" ? `"${oneLine(odd.value.text, 40)}"` : "not one word";
    const cause = `"${odd.key}" is ${written}, which is not a known status.`;
    const fix =
      odd === status
        ? 'Use one such as "pending", "in_progress", "done" or "deferred".'
        : "Write true or false.";
    if (!known[0]) remarks.faults.push({ offset: odd.value.start, cause, fix });
    else remarks.notes.push({ offset: odd.value.start, text: `${cause} "${known[0].key}" decides.` });
  }
  const meanings = known.map(({ value }) => meaningOf(value.text));
  const meaning = (["deleted", "done", "on-hold"] as const).find((each) => meanings.includes(each)) ?? "open";
  const held = fieldOf(table, HOLDS, ({ value }) => /^(?:true|yes)$/i.test(textOf(value)));
  if (meaning === "open" && held) return { meaning: "on-hold", word: held.key, field: known[0] ?? marks[0] };
  return { meaning, word: textOf(known.at(-1)?.value), field: known[0] ?? marks[0] };
}

export function isFlag(key: string): boolean {
  return FLAGS.includes(folded(key));
}

export function tickOf({ syntax, text }: Data, table: Table, { field }: Mark, style: MarkStyle): Splice {
  const key = field?.key ?? style.key;
  const old = textOf(field?.value);
  const opposite = OPPOSITES.get(folded(old));
  const word =
    isFlag(key) || /^(?:false|no|0)$/i.test(old)
      ? inCaseOf(old, opposite ?? (old ? "done" : "true"))
      : (style.done ?? inCaseOf(old, opposite ?? "done"));
  const needsQuotes = syntax !== "YAML" && !/^(?:true|1)$/.test(word);
  const quote = field?.value.quote || (needsQuotes ? '"' : "");
  if (!field || field.inherited)
    return withField(text, table, syntax === "YAML" ? key : JSON.stringify(key), quote + word + quote);
  const { start, end } = field.value;
  return { start, end, text: `${start === end ? " " : ""}${quote}${word}${quote}` };
}

function inCaseOf(old: string, word: string): string {
  if (!/^[A-Z]/.test(old)) return word;
  return old === old.toUpperCase() ? word.toUpperCase() : word.charAt(0).toUpperCase() + word.slice(1);
}

/** Adds a last field, laid out as the one before it is. */
function withField(text: string, table: Table, key: string, value: string): Splice {
  const last = table.fields.at(-1);
  const lead = leadOf(text, table.block ? table.start : (last?.start ?? table.start));
  if (table.block)
    return insertion(
      endOfLine(text, table.end),
      `${lineEndOf(text)}${" ".repeat(lead.length)}${key}: ${value}`,
    );
  const space = text[(last?.value.start ?? 0) - 1] === ":" ? "" : " ";
  const gap = lead.trim() === "" ? lineEndOf(text) + lead : space;
  return insertion(last?.value.end ?? table.start + 1, `,${gap}${key}:${space}${value}`);
}
