/** The lock that allows one run at a time. The kernel frees it when its holder dies, so it is never stale. */
import {
  chmodSync,
  closeSync,
  constants,
  ftruncateSync,
  mkdirSync,
  openSync,
  readFileSync,
  statSync,
  writeSync,
} from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { InputError, messageOf } from "../../system/input-error.ts";
import { findProcess, sendSignal, WINDOWS } from "../../system/process/table.ts";

interface LockHolder {
  pid: number;
  started: string | undefined;
  /** The ids of the tasks that it is working on. */
  tasks: string[];
  /** Set when the run is inside another program, which must be sent no signal. */
  embedded?: true;
}

const lockFile = (records: string): string => join(records, "lock");

/**
 * Reads who holds the lock from the note in the lock's file. Trying the lock instead could turn a starting run
 * away.
 */
export function readLockHolder(records: string): LockHolder | undefined {
  try {
    const holder = JSON.parse(readFileSync(lockFile(records), "utf8")) as LockHolder;
    return sendSignal(holder.pid, 0) && findProcess(holder.pid)?.started === holder.started
      ? holder
      : undefined;
  } catch {
    return undefined;
  }
}

interface FileLocks {
  tryLock: (descriptor: number, offset: number, length: number) => boolean;
}

function loadFileLocks(): FileLocks {
  try {
    // Pinned at 1.5.1, which ships no types: 1.6.0 crashes Node 20 as it loads.
    return createRequire(import.meta.url)("fs-native-extensions") as FileLocks;
  } catch (error) {
    throw new InputError({
      cause: `The file lock, which keeps two runs apart, does not load on this system: ${messageOf(error).split("\n", 1)[0]}`,
      fix: "It is built for Linux with glibc, macOS and Windows, on x64 and arm64. On one of those, install Lineage again. In place of Alpine or another musl system, use an image such as node:24-slim.",
    });
  }
}

export class LockHeld extends InputError {}

export class Lock {
  /** The id of the process that held the lock last, if that one was killed. */
  readonly killed: number | undefined;
  readonly #descriptor: number;
  readonly #holder: LockHolder = { pid: process.pid, started: findProcess(process.pid)?.started, tasks: [] };
  #length = 0;
  /**
   * A killed holder's note. Until `markRecovered` is called, `release` puts it back, so the next run still
   * recovers.
   */
  #killedNote: Buffer;

  /** Throws LockHeld when another run has it. */
  constructor(records: string) {
    const { tryLock } = loadFileLocks();
    mkdirSync(records, { recursive: true, mode: 0o700 });
    // Another command may have made the folder first. It holds raw output, and is the user's alone.
    if (statSync(records).uid === process.getuid?.()) chmodSync(records, 0o700);
    this.#descriptor = openSync(lockFile(records), constants.O_RDWR | constants.O_CREAT, 0o600);
    // macOS locks only whole files. Windows would forbid others to read the note, so it gets a byte far past it.
    const [offset, length] = WINDOWS ? [1 << 30, 1] : [0, 0];
    if (!tryLock(this.#descriptor, offset, length)) {
      closeSync(this.#descriptor);
      const pid = readLockHolder(records)?.pid;
      throw new LockHeld({
        cause: `Another run is already working in this repository, and holds the lock${pid ? ` (process ${pid})` : ""}.`,
        fix: "Wait for it, or end it with `lineage stop`. `lineage status` shows where it is.",
      });
    }
    const last = readFileSync(this.#descriptor);
    this.killed = last.length > 0 ? Number(/\d+/.exec(last.toString())?.[0]) : undefined;
    this.#killedNote = last;
    this.#length = last.length;
    this.#writeNote([]);
  }

  markRecovered(): void {
    this.#killedNote = Buffer.alloc(0);
  }

  markEmbedded(): void {
    this.#holder.embedded = true;
    this.#writeNote(this.#holder.tasks);
  }

  addTask(task: string): void {
    this.#writeNote([...this.#holder.tasks, task]);
  }

  hasTask(task: string): boolean {
    return this.#holder.tasks.includes(task);
  }

  removeTask(task: string): void {
    this.#writeNote(this.#holder.tasks.filter((each) => each !== task));
  }

  /** Overwrites the note in one write, padded with spaces, so that a reader never sees the tail of an older one. */
  #writeNote(tasks: string[]): void {
    this.#holder.tasks = tasks;
    const note = Buffer.from(JSON.stringify(this.#holder));
    this.#length = Math.max(this.#length, note.length);
    writeSync(
      this.#descriptor,
      Buffer.concat([note, Buffer.alloc(this.#length - note.length, " ")]),
      0,
      this.#length,
      0,
    );
  }

  release(): void {
    writeSync(this.#descriptor, this.#killedNote, 0, this.#killedNote.length, 0);
    ftruncateSync(this.#descriptor, this.#killedNote.length);
    closeSync(this.#descriptor);
  }
}
