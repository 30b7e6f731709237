/** A part of a brief, which takes only so much room and counts what it leaves out. */
import { count } from "../../../core/text.ts";

export interface Section {
  lines: string[];
  /** What did not fit, such as "3 requests". */
  leftOut: string[];
}

/** The first of the items that fit in `room` characters, and at least one. */
export function fitting<Item>(items: readonly Item[], room: number, size: (item: Item) => number): Item[] {
  let used = 0;
  return items.filter((item, index) => (used += size(item)) <= room || index === 0);
}

export function leftOut(number: number, noun: string): string[] {
  return number > 0 ? [count(number, noun)] : [];
}
