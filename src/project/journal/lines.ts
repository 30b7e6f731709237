/** Reads the journal's file: whole writes, in bounded memory, and the event on each line. */
import { isUtf8 } from "node:buffer";
import { closeSync, existsSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { misfitOf } from "../../core/event-schema.ts";
import type { Event } from "../../core/events.ts";
import { tooNew } from "../../core/formats.ts";
import { InputError } from "../../system/input-error.ts";

export const journalFile = (records: string): string => join(records, "journal.jsonl");

const CHUNK_BYTES = 256 * 1024;
const MORE = Buffer.from(',"more":true}\n');

/** `fault` is a clause that says what is wrong with the line. Part of it may still be an event. */
export interface ParsedLine {
  event?: Event;
  fault?: string;
}

/** Throws an InputError for a line that a newer Lineage wrote. */
export function parseLine(bytes: Buffer, file: string, line: number): ParsedLine {
  if (!isUtf8(bytes)) return { fault: "it has bytes that are not text" };
  const text = bytes.toString();
  let record: { v?: unknown; more?: unknown } | null;
  try {
    record = JSON.parse(text) as { v?: unknown } | null;
  } catch {
    if (text.trim() === "") return {};
    // A line that has lost its end runs into the next, which may be another task's.
    const next = bytes.lastIndexOf('{"v":');
    const event = next > 0 ? parseLine(bytes.subarray(next), file, line).event : undefined;
    return { event, fault: "it is cut short, or is not JSON" };
  }
  const refusal = tooNew("event", typeof record?.v === "number" ? record.v : 0);
  if (refusal) throw new InputError({ file, line, ...refusal });
  const fault = misfitOf(record);
  if (!record || fault) return { fault };
  const { more: _, ...event } = record;
  return { event: event as Event };
}

/** The lines of some whole writes, without their line feeds. */
export function* linesOf(writes: Buffer): Generator<Buffer> {
  for (let start = 0, end = writes.indexOf(10); end >= 0; start = end + 1, end = writes.indexOf(10, start))
    yield writes.subarray(start, end);
}

/**
 * The length of the complete writes. A kill can cut the last one short. It was never acted on, so it is dropped
 * whole.
 */
function wholeLength(content: Buffer): number {
  let length = content.lastIndexOf(10) + 1;
  while (length > MORE.length && content.subarray(length - MORE.length, length).equals(MORE))
    length = content.lastIndexOf(10, length - 2) + 1;
  return length;
}

/** The complete writes between two offsets, several at a time. Each batch is overwritten by the next. */
export function* readWrites(file: string, from = 0, to = Number.POSITIVE_INFINITY): Generator<Buffer> {
  if (!existsSync(file)) return;
  const descriptor = openSync(file, "r");
  try {
    let buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    for (let offset = from; offset < to; ) {
      const read = readSync(descriptor, buffer, 0, Math.min(buffer.length, to - offset), offset);
      const length = wholeLength(buffer.subarray(0, read));
      if (length > 0) yield buffer.subarray(0, length);
      else if (read < buffer.length) return;
      else buffer = Buffer.allocUnsafe(2 * buffer.length);
      offset += length;
    }
  } finally {
    closeSync(descriptor);
  }
}

/** Every event that can be read, oldest first. Damage is passed over, since the fold reports it. */
export function* readEvents(records: string): Generator<Event> {
  const file = journalFile(records);
  let line = 0;
  for (const writes of readWrites(file)) {
    for (const bytes of linesOf(writes)) {
      const { event } = parseLine(bytes, file, ++line);
      if (event) yield event;
    }
  }
}

export function readEventsOf(records: string, tasks: Iterable<string>): Event[] {
  const [wanted, events] = [new Set(tasks), [] as Event[]];
  for (const event of readEvents(records)) if (wanted.has(event.task)) events.push(event);
  return events;
}
