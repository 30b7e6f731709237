/** Reads the end of a transcript, for the hooks and the status line, which have no time for the whole. */
import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { type Fields, parseFields } from "./fields.ts";

/** Most often this holds the last answer. */
const NEAR_BYTES = 32_000;
const FAR_BYTES = 2_000_000;

/** The records that mention usage, newest first. It starts over with a longer tail, so a record may come twice. */
export function* readUsageBackwards(transcript: string): Generator<Fields> {
  for (const bytes of [NEAR_BYTES, FAR_BYTES])
    for (const line of readTail(transcript, bytes).split("\n").reverse()) {
      const record = line.includes('usage"') && parseFields(line);
      if (record) yield record;
    }
}

/** Empty if the file cannot be read. Latin-1 decodes fastest, and every field that is used is ASCII. */
export function readTail(file: string, bytes = FAR_BYTES): string {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, "r");
    const { size } = fstatSync(descriptor);
    const tail = Buffer.allocUnsafe(Math.min(size, bytes));
    return tail.toString("latin1", 0, readSync(descriptor, tail, 0, tail.length, size - tail.length));
  } catch {
    return "";
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
