/**
 * A task's status in JSON or YAML, from a flag (`passes: false`) or a word (`status: open`), and the edits that
 * tick and untick it.
 */
import { oneLine } from "../../core/text.ts";
import { insertion, lineEndOf, type Remarks, type Splice } from "../format.ts";
import { noteUnknownStatus } from "../unknown-status.ts";
import { normalizeWord, type StatusMeaning, statusMeaningOf } from "../vocabulary.ts";
import { FLAGS, HOLDS, STATUS } from "./keys.ts";
import {
  type DataDocument,
  type DataField,
  type DataScalar,
  type DataTable,
  endOfLine,
  fieldOf,
  linePrefixAt,
  textOf,
} from "./value.ts";

export type MarkField = DataField & { value: DataScalar };

export interface StatusMark {
  meaning: StatusMeaning;
  /** The status as it is written. */
  word: string;
  /** The field that a tick sets. */
  field: MarkField | undefined;
}

/** How a file writes its statuses. */
export interface MarkStyle {
  key: string;
  /** Its word for a finished task, such as "closed", if that is known. */
  done: string | undefined;
  /** Its word for a task that nobody has begun, if that is known. */
  open: string | undefined;
}

/** Words for "not done" that have their own word for "done". */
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

function scalarAt(table: DataTable, names: readonly string[]): MarkField | undefined {
  return fieldOf(table, names, ({ value }) => value.kind === "scalar") as MarkField | undefined;
}

/**
 * A task with both a flag and a status is done if either says so, and it is the flag that gets the tick. One whose
 * only mark is not known is on hold.
 */
export function readMark(table: DataTable, remarks: Remarks): StatusMark {
  const [flag, status] = [scalarAt(table, FLAGS), scalarAt(table, STATUS)];
  const marks = [flag, status].filter((field) => field !== undefined);
  const known = marks.filter(({ value }) => textOf(value) !== "" && statusMeaningOf(value.text));
  const unrecognised =
    marks.find(({ value }) => !statusMeaningOf(value.text)) ??
    (marks[0] ? undefined : fieldOf(table, [...FLAGS, ...STATUS]));
  if (unrecognised) {
    const { key, value } = unrecognised;
    const word = oneLine(textOf(value), 40);
    const cause = `"${key}" is ${word ? `"${word}"` : "not one word"}`;
    if (!known[0]) {
      const fix = isFlag(key)
        ? "Write true or false."
        : 'Write "open" to have it worked, or "done" if it is.';
      noteUnknownStatus(remarks, value.start, cause, fix);
      return { meaning: "on-hold", word: word || "of unknown status", field: marks[0] };
    }
    const text = `${cause}, which is not a known status. "${known[0].key}" decides.`;
    remarks.notes.push({ offset: value.start, text });
  }
  const meanings = known.map(({ value }) => statusMeaningOf(value.text));
  const meaning = (["deleted", "done", "on-hold"] as const).find((each) => meanings.includes(each)) ?? "open";
  const held = fieldOf(table, HOLDS, ({ value }) => /^(?:true|yes)$/i.test(textOf(value)));
  if (meaning === "open" && held) return { meaning: "on-hold", word: held.key, field: known[0] ?? marks[0] };
  return { meaning, word: textOf(known.at(-1)?.value), field: known[0] ?? marks[0] };
}

export function isFlag(key: string): boolean {
  return FLAGS.includes(normalizeWord(key));
}

export function tickOf(
  data: DataDocument,
  table: DataTable,
  { field }: StatusMark,
  style: MarkStyle,
): Splice {
  const key = field?.key ?? style.key;
  const old = textOf(field?.value);
  const opposite = OPPOSITES.get(normalizeWord(old));
  const word =
    isFlag(key) || /^(?:false|no|0)$/i.test(old)
      ? inCaseOf(old, opposite ?? (old ? "done" : "true"))
      : (style.done ?? inCaseOf(old, opposite ?? "done"));
  return withMark(data, table, field, key, word);
}

/** Clears the flag if that says "done", and otherwise the status. */
export function untickOf(data: DataDocument, table: DataTable, style: MarkStyle): Splice {
  const field = [scalarAt(table, FLAGS), scalarAt(table, STATUS)].find(
    (each) => each && statusMeaningOf(each.value.text) === "done",
  );
  const key = field?.key ?? style.key;
  const old = textOf(field?.value);
  const opposite = [...OPPOSITES].find(([, done]) => done === normalizeWord(old))?.[0];
  const word =
    isFlag(key) || /^(?:true|yes|1)$/i.test(old)
      ? inCaseOf(old, opposite ?? "false")
      : (style.open ?? inCaseOf(old, opposite ?? "pending"));
  return withMark(data, table, field, key, word);
}

function withMark(
  { syntax, text }: DataDocument,
  table: DataTable,
  field: MarkField | undefined,
  key: string,
  word: string,
): Splice {
  const needsQuotes = syntax !== "YAML" && !/^(?:true|false|1|0)$/.test(word);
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
function withField(text: string, table: DataTable, key: string, value: string): Splice {
  const last = table.fields.at(-1);
  const lead = linePrefixAt(text, table.block ? table.start : (last?.start ?? table.start));
  if (table.block)
    return insertion(
      endOfLine(text, table.end),
      `${lineEndOf(text)}${" ".repeat(lead.length)}${key}: ${value}`,
    );
  const space = text[(last?.value.start ?? 0) - 1] === ":" ? "" : " ";
  const gap = lead.trim() === "" ? lineEndOf(text) + lead : space;
  return insertion(last?.value.end ?? table.start + 1, `,${gap}${key}:${space}${value}`);
}
