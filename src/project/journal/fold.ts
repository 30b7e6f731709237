/**
 * The journal folded up to some offset, from which it can go on. A checkpoint is such a fold on disk, so that a
 * command reads only the lines after it. It counts only while the journal still begins with the same bytes.
 */
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { History, type HistoryState } from "../../core/history.ts";
import { readCache, writeCache } from "../../system/cache-file.ts";
import { type Damage, describeDamage, withDamage } from "./damage.ts";
import { journalFile, linesOf, parseLine, readWrites } from "./lines.ts";

/** How far the journal has been folded. */
interface Position {
  bytes: number;
  lines: number;
  /** The checksums of those bytes, and of the last line alone. */
  sum: number;
  lastSum: number;
}

interface Checkpoint {
  position: Position;
  history: HistoryState;
  damage: Damage[];
}

const START: Position = { bytes: 0, lines: 0, sum: 0, lastSum: 0 };
/** Folding fewer bytes than this is quicker than writing a checkpoint. */
const WORTH_SAVING = 128 * 1024;

const checkpointFile = (records: string): string => join(records, "journal.cache");

export class JournalFold {
  readonly history: History;
  readonly #records: string;
  readonly #position: Position;
  #damage: Damage[];
  #savedAt: number;

  private constructor(records: string, history: History, position = START, damage: Damage[] = []) {
    this.history = history;
    this.#records = records;
    this.#position = { ...position };
    this.#damage = damage;
    this.#savedAt = position.bytes;
  }

  /** Folds the journal from its checkpoint on. Journeys that landed long ago are only summaries. */
  static read(records: string): JournalFold {
    const saved = readCache<Checkpoint>(checkpointFile(records));
    const fold =
      saved && isPrefix(records, saved.position)
        ? new JournalFold(records, new History(saved.history), saved.position, saved.damage)
        : new JournalFold(records, new History());
    fold.#catchUp();
    if (fold.bytes - fold.#savedAt > WORTH_SAVING) fold.#save();
    return fold;
  }

  /** Folds the journal with every journey whole. It goes on from `earlier`, a result of this, if it can. */
  static readWhole(records: string, earlier?: JournalFold): JournalFold {
    const fold =
      earlier && isPrefix(records, earlier.#position)
        ? earlier
        : new JournalFold(records, new History(undefined, { keepsAll: true }));
    fold.#catchUp();
    return fold;
  }

  /** Folds only the journeys of one task, each of them whole. */
  static readTask(records: string, task: string): JournalFold {
    const fold = new JournalFold(records, new History(undefined, { keepsAll: true }));
    for (const writes of readWrites(journalFile(records))) fold.take(writes, task);
    return fold;
  }

  /** The length of the complete writes that have been folded. */
  get bytes(): number {
    return this.#position.bytes;
  }

  #catchUp(): void {
    for (const writes of readWrites(journalFile(this.#records), this.bytes)) this.take(writes);
  }

  /** Folds complete writes that come next in the journal. With `only`, it passes over other tasks' lines. */
  take(writes: Buffer, only?: string): void {
    const [file, position] = [journalFile(this.#records), this.#position];
    const name = only === undefined ? undefined : Buffer.from(JSON.stringify(only));
    // A line in a newer format throws, so all are parsed before any is folded.
    const parsed = [...linesOf(writes)].map((bytes, index) => ({
      sum: crc32(bytes),
      ...((!name || bytes.includes(name)) && parseLine(bytes, file, position.lines + index + 1)),
    }));
    for (const { sum, event, fault } of parsed) {
      const line = ++position.lines;
      if (fault) this.#damage = withDamage(this.#damage, { line, fault });
      // A line that is there twice has lost nothing.
      const isNew = event && sum !== position.lastSum && (only ?? event.task) === event.task;
      if (isNew && !this.history.apply(event))
        this.#damage = withDamage(this.#damage, { line, task: event.task });
      position.lastSum = sum;
    }
    position.bytes += writes.length;
    position.sum = crc32(writes, position.sum);
  }

  /** Says what was found damaged, and has not been dismissed. */
  describeDamage(): string[] {
    return describeDamage(journalFile(this.#records), this.#damage, this.history);
  }

  /** Has the commands that start from the checkpoint say no more of the damage so far. */
  dismissDamage(): void {
    if (this.#damage.length === 0) return;
    this.#damage = [];
    this.#save();
  }

  /** For a run as it ends, so that the next command has no line to read. A short journal needs no checkpoint. */
  saveUnlessShort(): void {
    if (this.bytes > Math.max(this.#savedAt, WORTH_SAVING)) this.#save();
  }

  #save(): void {
    const checkpoint: Checkpoint = {
      position: this.#position,
      history: this.history.state,
      damage: this.#damage,
    };
    writeCache(checkpointFile(this.#records), checkpoint);
    this.#savedAt = this.bytes;
  }
}

function isPrefix(records: string, { bytes, sum }: Position): boolean {
  let [foundBytes, foundSum] = [0, 0];
  for (const writes of readWrites(journalFile(records), 0, bytes)) {
    foundBytes += writes.length;
    foundSum = crc32(writes, foundSum);
  }
  return foundBytes === bytes && foundSum === sum;
}
