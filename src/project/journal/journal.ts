/** The journal: one JSON event a line, appended by the one run that holds the lock. */
import {
  closeSync,
  existsSync,
  fdatasyncSync,
  ftruncateSync,
  openSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import type { Event } from "../../core/events.ts";
import { tooNew } from "../../core/formats.ts";
import { History } from "../../core/history.ts";
import { InputError } from "../../system/input-error.ts";
import { journalLine, readInbox } from "./inbox.ts";
import { Lock } from "./lock.ts";

const journalFile = (records: string): string => join(records, "journal.jsonl");

export function parseEvent(text: string, file: string, line: number): Event {
  let record: { v?: unknown; type?: unknown; more?: unknown } | null = null;
  try {
    record = JSON.parse(text) as { v?: unknown };
  } catch {
    // Reported below, with its line.
  }
  const refusal = tooNew("event", record?.v);
  if (refusal) throw new InputError({ file, line, ...refusal });
  if (typeof record?.v !== "number" || typeof record.type !== "string") {
    throw new InputError({
      file,
      line,
      cause: "This line of the journal is damaged.",
      fix: "Delete it and the lines after it. Landed work, task branches and the work log are in git, and are not affected.",
    });
  }
  const { more: _, ...event } = record;
  return event as unknown as Event;
}

const MORE = Buffer.from(',"more":true}\n');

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

export function readEvents(records: string): { events: Event[]; bytes: number } {
  const file = journalFile(records);
  const content = existsSync(file) ? readFileSync(file) : Buffer.alloc(0);
  const bytes = wholeLength(content);
  const events = content
    .toString("utf8", 0, bytes)
    .split("\n")
    .flatMap((text, index) => (text.trim() === "" ? [] : [parseEvent(text, file, index + 1)]));
  return { events, bytes };
}

function replay(records: string): { history: History; bytes: number } {
  const { events, bytes } = readEvents(records);
  const history = new History();
  for (const event of events) history.apply(event);
  return { history, bytes };
}

/** Reads the history without the lock, for a command that only looks. It includes the events in the inbox. */
export function readHistory(records: string): History {
  const { history } = replay(records);
  for (const event of readInboxEvents(records)) history.apply(event);
  return history;
}

export function readInboxEvents(records: string): Event[] {
  return readInbox(records).map(({ path, line }) => parseEvent(line, path, 1));
}

/**
 * Whether a write may skip fsync: its fact is cheap to find again, and the action that it makes due spends nothing
 * yet. A turn is such an action, since `turn-started` is synced before its agent begins.
 */
function isCheapToLose(events: readonly Event[]): boolean {
  const [fact, last] = [events[0], events.at(-1)];
  return (
    ["task-started", "prepared", "surveyed", "gated"].includes(fact?.type ?? "") &&
    last?.type === "action-due" &&
    ["prepare", "survey", "turn"].includes(last.action.kind)
  );
}

export class Journal {
  readonly history: History;
  readonly lock: Lock;
  readonly #records: string;
  readonly #descriptor: number;
  #length: number;

  /** Takes the lock. Throws an InputError when another run has it. */
  constructor(records: string) {
    this.lock = new Lock(records);
    try {
      const { history, bytes } = replay(records);
      this.history = history;
      this.#records = records;
      this.#length = bytes;
      this.#descriptor = openSync(journalFile(records), "a", 0o600);
      ftruncateSync(this.#descriptor, bytes);
    } catch (error) {
      this.lock.release();
      throw error;
    }
  }

  /** Once this returns, the events survive a kill. They survive a power cut too, unless `isCheapToLose`. */
  append(events: readonly Event[]): void {
    const lines = Buffer.from(
      events.map((event, index) => journalLine(event, index < events.length - 1)).join(""),
    );
    try {
      writeFileSync(this.#descriptor, lines);
      if (!isCheapToLose(events)) fdatasyncSync(this.#descriptor);
    } catch (error) {
      // The disk is full. Another task may yet append, and must not add to half a line.
      ftruncateSync(this.#descriptor, this.#length);
      throw error;
    }
    this.#length += lines.length;
    for (const event of events) this.history.apply(event);
  }

  takeInbox(): void {
    for (const { path, line } of readInbox(this.#records)) {
      this.append([parseEvent(line, path, 1)]);
      rmSync(path);
    }
  }

  close(): void {
    closeSync(this.#descriptor);
    this.lock.release();
  }
}
