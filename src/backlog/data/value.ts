/** JSON and YAML as one tree, in which every value knows its place in the text. */

interface Placed {
  start: number;
  end: number;
}

export interface Scalar extends Placed {
  kind: "scalar";
  /** A number is as it was written, so that the id 1.10 is not 1.1. Empty for null. */
  text: string;
  quote: string;
  /** For a YAML alias, the value that it repeats. */
  origin?: Scalar;
}

export interface List extends Placed {
  kind: "list";
  items: Value[];
  /** Whether it is laid out by indentation, without brackets. */
  block: boolean;
}

export interface Table extends Placed {
  kind: "table";
  fields: Field[];
  block: boolean;
}

export interface Field {
  key: string;
  /** The key, folded. */
  name: string;
  start: number;
  value: Value;
  /** Merged in from a YAML anchor, so that its text is another table's. */
  inherited?: boolean;
}

export type Value = Scalar | List | Table;

export interface Data {
  syntax: "JSON" | "JSON lines" | "YAML";
  text: string;
  root: Value;
}

/** The field with the first of these names that the table has. */
export function fieldOf(
  value: Value,
  names: readonly string[],
  accept: (field: Field) => boolean = () => true,
): Field | undefined {
  if (value.kind !== "table") return undefined;
  let best: Field | undefined;
  let rank = names.length;
  for (const field of value.fields) {
    const index = names.indexOf(field.name);
    if (index < 0 || index > rank || !accept(field)) continue;
    best = field;
    rank = index;
  }
  return best;
}

export function textOf(value: Value | undefined): string {
  return value?.kind === "scalar" ? value.text.trim() : "";
}

export function hasText({ value }: Field): boolean {
  return textOf(value) !== "";
}

export function textAt(value: Value, ...names: string[]): string {
  return textOf(fieldOf(value, names, hasText)?.value);
}

/** A list's items, or the one value that stands for a list. */
export function itemsOf(value: Value | undefined): Value[] {
  if (value?.kind === "list") return value.items;
  return value && (value.kind === "table" || textOf(value)) ? [value] : [];
}

/** What comes before an offset on its line. */
export function leadOf(text: string, offset: number): string {
  let start = offset;
  while (start > 0 && text[start - 1] !== "\n" && text[start - 1] !== "\r") start--;
  return text.slice(start, offset);
}

export function endOfLine(text: string, offset: number): number {
  const found = text.slice(offset).search(/[\r\n]/);
  return found < 0 ? text.length : offset + found;
}
