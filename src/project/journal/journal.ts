/** The journal: one JSON event a line, appended by the one run that holds the lock. */
import {
  closeSync,
  fdatasyncSync,
  ftruncateSync,
  openSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import type { Event } from "../../core/events.ts";
import type { History } from "../../core/history.ts";
import type { Journey } from "../../core/journey/state.ts";
import { JournalFold } from "./fold.ts";
import { claimPosted, journalLine, readInbox } from "./inbox.ts";
import { journalFile, parseLine } from "./lines.ts";
import { Lock } from "./lock.ts";

type Notice = (text: string) => void;

export interface JournalReader {
  repository: { records: string };
  /** It is told of damaged lines. */
  notice: Notice;
}

/**
 * Reads the history without the lock, for a command that only looks. It includes the events in the inbox. Journeys
 * that landed long ago are only summaries, unless `fold` has them whole.
 */
export function readHistory(
  { repository: { records }, notice }: JournalReader,
  fold = JournalFold.read(records),
): History {
  for (const text of fold.describeDamage()) notice(text);
  return fold.history.with(readInboxEvents(records, notice));
}

/** Every journey with its visits, or those of one task, oldest first. It reads the whole journal, which is slow. */
export function readWholeJourneys(reader: JournalReader, task?: string): Journey[] {
  const { records } = reader.repository;
  const fold = task === undefined ? JournalFold.readWhole(records) : JournalFold.readTask(records, task);
  return readHistory(reader, fold).whole.filter((journey) => (task ?? journey.task.id) === journey.task.id);
}

export function readInboxEvents(records: string, notice: Notice = () => {}): Event[] {
  return readPosted(records, notice).map(({ event }) => event);
}

/** The inbox's events with their files, oldest first. */
export function readPosted(records: string, notice: Notice = () => {}): { path: string; event: Event }[] {
  return readInbox(records).flatMap((posted) => {
    const event = parsePosted(posted, notice);
    return event ? [{ path: posted.path, event }] : [];
  });
}

function parsePosted({ path, line }: { path: string; line: string }, notice: Notice): Event | undefined {
  const { event, fault = "it is empty" } = parseLine(Buffer.from(line), path, 1);
  if (!event) notice(`${path}: This decision is damaged: ${fault}. It is passed over, so give it again.`);
  return event;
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
  readonly #fold: JournalFold;
  readonly #notice: Notice;

  /**
   * Takes the lock. Throws an InputError when another run has it. Once `notice` has been told of a damaged line,
   * later commands are not.
   */
  constructor(records: string, notice?: Notice) {
    this.lock = new Lock(records);
    try {
      this.#fold = JournalFold.read(records);
      this.history = this.#fold.history;
      this.#records = records;
      this.#notice = notice ?? (() => {});
      this.#tellDamage();
      if (notice) this.#fold.dismissDamage();
      this.#descriptor = openSync(journalFile(records), "a", 0o600);
      ftruncateSync(this.#descriptor, this.#fold.bytes);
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
      ftruncateSync(this.#descriptor, this.#fold.bytes);
      throw error;
    }
    // The bytes are folded, and not the events, so that the history is just what a later reader will find.
    this.#fold.take(lines);
    this.#tellDamage();
  }

  #tellDamage(): void {
    for (const text of this.#fold.describeDamage()) this.#notice(text);
  }

  /** Journals the decisions about tasks that are not being worked on. */
  takeInbox(): void {
    this.takeFromInbox(
      ({ task }) => !this.lock.hasTask(task),
      (event) => this.append([event]),
    );
  }

  /** `record` must journal each wanted event. After a kill, one may be taken twice. */
  takeFromInbox(isWanted: (event: Event) => boolean, record: (event: Event) => void): void {
    for (const posted of readInbox(this.#records)) {
      const event = parsePosted(posted, this.#notice);
      if (!event) renameSync(posted.path, `${posted.path}.damaged`);
      const claimed = event && isWanted(event) && claimPosted(posted.path);
      if (!claimed) continue;
      record(event);
      rmSync(claimed);
    }
  }

  close(): void {
    closeSync(this.#descriptor);
    this.#fold.saveUnlessShort();
    this.lock.release();
  }
}
