/**
 * Splits bytes into lines in bounded memory: a process's output, a file that is still growing, or a transcript.
 * `node:readline` and the splitters on npm either hold a line of any length or decode every line, and each
 * makes reading transcripts several times slower.
 */
import { closeSync, openSync, readSync } from "node:fs";

/** A line is `bytes` from `start` to `end`, without its line feed. `bytes` is reused once the call returns. */
export type OnLine = (bytes: Buffer, start: number, end: number) => void;

const LINE_FEED = 0x0a;
/** Small enough to stay in the processor's cache between a read and the search for line ends. */
const CHUNK_BYTES = 256 * 1024;
/** The longest line of output that is taken for a message. */
const MAX_MESSAGE_BYTES = 4_000_000;
const USUAL_MESSAGE_BYTES = 64 * 1024;

/** Skips empty lines, and those that are too long. It keeps no chunk, so the caller may reuse or free one. */
export class LineSplitter {
  /** How many lines were skipped for their length. */
  oversized = 0;
  #buffer: Buffer;
  readonly #maxBytes: number;
  readonly #onLine: OnLine;
  /** The length of the unfinished line, which is at the start of the buffer. */
  #pending = 0;
  /** Whether the unfinished line has overflowed the buffer. */
  #skipping = false;

  /** A line and its line feed must fit in `maxBytes`. A larger buffer replaces `buffer` when a line needs it. */
  constructor(buffer: Buffer, onLine: OnLine, maxBytes = buffer.length) {
    this.#buffer = buffer;
    this.#maxBytes = maxBytes;
    this.#onLine = onLine;
  }

  add(chunk: Buffer): void {
    for (let taken = 0; taken < chunk.length; ) taken += this.#fill((room) => chunk.copy(room, 0, taken));
  }

  /** Adds the rest of an open file. It reads straight into the buffer, which saves copying it. */
  addFile(descriptor: number): void {
    while (this.#fill((room) => readSync(descriptor, room)) > 0);
  }

  /** Ends the unfinished line. Call it when the input ends, since the last line may have no line feed. */
  flush(): void {
    this.#endLine(0, this.#pending);
    this.#pending = 0;
  }

  /** `write` puts bytes after the unfinished line, and returns how many. Each line that they end is given. */
  #fill(write: (room: Buffer) => number): number {
    if (this.#pending === this.#buffer.length) {
      const larger = Buffer.allocUnsafeSlow(this.#maxBytes);
      this.#buffer.copy(larger);
      this.#buffer = larger;
    }
    const added = write(this.#buffer.subarray(this.#pending, this.#pending + CHUNK_BYTES));
    const bytes = this.#buffer.subarray(0, this.#pending + added);
    let start = 0;
    for (let end = bytes.indexOf(LINE_FEED, this.#pending); end >= 0; end = bytes.indexOf(LINE_FEED, start)) {
      this.#endLine(start, end);
      start = end + 1;
    }
    if (!this.#skipping && bytes.length - start === this.#maxBytes) {
      this.oversized++;
      this.#skipping = true;
    }
    this.#pending = this.#skipping ? 0 : bytes.length - start;
    if (start > 0) bytes.copyWithin(0, start);
    return added;
  }

  #endLine(start: number, end: number): void {
    if (end > start && !this.#skipping) this.#onLine(this.#buffer, start, end);
    this.#skipping = false;
  }
}

/** Gives each line of a program's output as UTF-8 text. */
export class TextLineSplitter extends LineSplitter {
  constructor(onLine: (line: string) => void) {
    // The largest buffer for every process would set off a full garbage collection every few processes.
    const buffer = Buffer.allocUnsafeSlow(USUAL_MESSAGE_BYTES);
    super(buffer, (bytes, start, end) => onLine(bytes.toString("utf8", start, end)), MAX_MESSAGE_BYTES + 1);
  }
}

/** Feeds `lines` with a file from `offset` on, and returns the offset to go on from. An unreadable file adds nothing. */
export function readLinesFrom(path: string, offset: number, lines: LineSplitter): number {
  let reached = offset;
  for (let chunk = readChunk(path, reached); chunk.length > 0; chunk = readChunk(path, reached)) {
    lines.add(chunk);
    reached += chunk.length;
  }
  return reached;
}

/** Empty at a file's end, and for a file that cannot be read. */
export function readChunk(path: string, offset: number, bytes = 65_536): Buffer {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, "r");
    const chunk = Buffer.allocUnsafe(bytes);
    return chunk.subarray(0, readSync(descriptor, chunk, 0, bytes, offset));
  } catch {
    return Buffer.alloc(0);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
