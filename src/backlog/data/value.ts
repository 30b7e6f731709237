/** JSON and YAML as one tree, in which every value knows its place in the text. */

interface Span {
  start: number;
  end: number;
}

export interface DataScalar extends Span {
  kind: "scalar";
  /** A number is as it was written, so that the id 1.10 is not 1.1. Empty for null. */
  text: string;
  quote: string;
  /** For a YAML alias, the value that it repeats. */
  origin?: DataScalar;
}

export interface DataList extends Span {
  kind: "list";
  items: DataValue[];
  /** Whether it is laid out by indentation, without brackets. */
  block: boolean;
}

export interface DataTable extends Span {
  kind: "table";
  fields: DataField[];
  block: boolean;
}

export interface DataField {
  key: string;
  /** The key, as `normalizeWord` gives it. */
  name: string;
  start: number;
  value: DataValue;
  /** Merged in from a YAML anchor, so that its text is another table's. */
  inherited?: boolean;
}

export type DataValue = DataScalar | DataList | DataTable;

export interface DataDocument {
  syntax: "JSON" | "JSON lines" | "YAML";
  text: string;
  root: DataValue;
}

/** The table's field whose name comes first in `names`. Of repeated keys, the last wins. */
export function fieldOf(
  value: DataValue,
  names: readonly string[],
  accept: (field: DataField) => boolean = () => true,
): DataField | undefined {
  if (value.kind !== "table") return undefined;
  let best: DataField | undefined;
  let rank = names.length;
  for (const field of value.fields) {
    const index = names.indexOf(field.name);
    if (index < 0 || index > rank || !accept(field)) continue;
    best = field;
    rank = index;
  }
  return best;
}

export function textOf(value: DataValue | undefined): string {
  return value?.kind === "scalar" ? value.text.trim() : "";
}

export function hasText({ value }: DataField): boolean {
  return textOf(value) !== "";
}

export function textAt(value: DataValue, ...names: string[]): string {
  return textOf(fieldOf(value, names, hasText)?.value);
}

/** A list's items. A single value counts as a list of one. */
export function itemsOf(value: DataValue | undefined): DataValue[] {
  if (value?.kind === "list") return value.items;
  return value && (value.kind === "table" || textOf(value)) ? [value] : [];
}

/** What comes before an offset on its line. */
export function linePrefixAt(text: string, offset: number): string {
  let start = offset;
  while (start > 0 && text[start - 1] !== "\n" && text[start - 1] !== "\r") start--;
  return text.slice(start, offset);
}

export function endOfLine(text: string, offset: number): number {
  const found = text.slice(offset).search(/[\r\n]/);
  return found < 0 ? text.length : offset + found;
}
