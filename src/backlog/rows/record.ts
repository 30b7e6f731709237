/** Makes a task from named values, with the keys and the rendering that JSON and YAML have. */
import { oneLine } from "../../core/text.ts";
import { itemFromRecord } from "../data/item.ts";
import type { DataField, DataValue } from "../data/value.ts";
import type { BacklogItem, Remarks } from "../format.ts";
import { noteUnknownStatus } from "../unknown-status.ts";
import { normalizeWord, type StatusMeaning } from "../vocabulary.ts";

export interface PlainRecord {
  offset: number;
  fields: DataField[];
  headings: readonly string[];
  /** Its status as it is written, and what that means, if it is known. */
  status: string;
  meaning: StatusMeaning | undefined;
  /** Undefined when it has no mark. */
  edits: Pick<BacklogItem, "tick" | "untick"> | undefined;
}

export function fieldFrom(key: string, value: string | string[] | DataValue, start: number): DataField {
  const scalar = (text: string): DataValue => ({ kind: "scalar", start, end: start, text, quote: "" });
  const data: DataValue = Array.isArray(value)
    ? { kind: "list", start, end: start, items: value.map(scalar), block: true }
    : typeof value === "string"
      ? scalar(value)
      : value;
  return { key, name: normalizeWord(key), start, value: data };
}

/** A record whose status is not known goes on hold, with a note. */
export function itemFromFields(record: PlainRecord, remarks: Remarks): BacklogItem {
  const { offset, fields, headings, meaning, edits } = record;
  const word = oneLine(record.status, 40);
  if (!meaning)
    noteUnknownStatus(
      remarks,
      offset,
      `The status is "${word}"`,
      'Write "open" to have it worked, or "done" if it is.',
    );
  const item = itemFromRecord(
    {
      value: { kind: "table", start: offset, end: offset, fields, block: true },
      headings,
      mark: {
        meaning: meaning === "open" || meaning === "done" ? meaning : "on-hold",
        word,
        field: undefined,
      },
    },
    edits ?? { tick: () => [], untick: () => [] },
    remarks,
  );
  return edits ? item : { ...item, markless: true };
}
