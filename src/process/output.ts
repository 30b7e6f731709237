/** A process's output, in bounded memory and on bounded disk. Nothing here keeps a chunk that it is given. */
import { closeSync, fstatSync, ftruncateSync, mkdirSync, openSync, readSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { MessageChannel, type MessagePort } from "node:worker_threads";

const HEAD_BYTES = 2000;
const TAIL_BYTES = 6000;
const MAX_LOG_BYTES = 50_000_000;
const MAX_LINE_BYTES = 4_000_000;

/** Text with no escape sequence or control character that could drive a terminal. */
export function printable(text: string): string {
  if (!/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/u.test(text)) return text;
  return stripVTControlCharacters(text)
    .replace(/\r\n?/g, "\n")
    .replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, "");
}

/** The start and the end of a stream: a compiler's first error, and a test runner's summary. */
export class Excerpt {
  readonly #kept = Buffer.allocUnsafe(HEAD_BYTES + TAIL_BYTES);
  #bytes = 0;

  add(chunk: Buffer): void {
    const kept = this.#kept;
    const fitted = this.#bytes < kept.length ? chunk.copy(kept, this.#bytes) : 0;
    const rest = chunk.subarray(fitted).subarray(-TAIL_BYTES);
    kept.copyWithin(HEAD_BYTES, HEAD_BYTES + rest.length);
    rest.copy(kept, kept.length - rest.length);
    this.#bytes += chunk.length;
  }

  toString(): string {
    const left = this.#bytes - this.#kept.length;
    if (left <= 0) return printable(this.#kept.toString("utf8", 0, this.#bytes)).trim();
    // Cutting between words leaves no half of a secret, which masking would not know.
    const head = this.#kept.toString("utf8", 0, HEAD_BYTES).replace(/\S{1,200}$/, "");
    const tail = this.#kept.toString("utf8", HEAD_BYTES).replace(/^\S{1,200}/, "");
    return printable(`${head}\n[… ${left} bytes left out …]\n${tail}`).trim();
  }
}

/** A log that cannot be written, on a full disk say, must not take the process down with it. */
export class LogFile {
  #descriptor: number | null = null;
  #bytes = 0;

  /** Several commands may share a file, and its limit. One that is full starts again. */
  constructor(path: string) {
    try {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      this.#descriptor = openSync(path, "a", 0o600);
      const { size } = fstatSync(this.#descriptor);
      if (size > MAX_LOG_BYTES) ftruncateSync(this.#descriptor);
      else this.#bytes = size;
    } catch {
      this.close();
    }
  }

  add(chunk: Buffer): void {
    if (this.#descriptor === null) return;
    try {
      this.#bytes += writeSync(this.#descriptor, chunk);
      if (this.#bytes <= MAX_LOG_BYTES) return;
      writeSync(this.#descriptor, `\n[Output past ${MAX_LOG_BYTES / 1e6} MB is not kept.]\n`);
      this.close();
    } catch {
      this.close();
    }
  }

  close(): void {
    if (this.#descriptor !== null) closeSync(this.#descriptor);
    this.#descriptor = null;
  }
}

/** Splits a stream into lines, and drops any that is too long to be a message. */
export class Lines {
  readonly #onLine: (line: string) => void;
  /** Room for the longest line. Only the part that is written to takes up memory. */
  #held: Buffer | undefined;
  #bytes = 0;

  constructor(onLine: (line: string) => void) {
    this.#onLine = onLine;
  }

  add(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(10); end >= 0; end = chunk.indexOf(10, start)) {
      if (this.#bytes > 0) {
        this.#hold(chunk.subarray(start, end));
        this.flush();
      } else if (end > start) {
        this.#onLine(chunk.toString("utf8", start, end));
      }
      start = end + 1;
    }
    this.#hold(chunk.subarray(start));
  }

  flush(): void {
    const line = this.#bytes <= MAX_LINE_BYTES && this.#held?.toString("utf8", 0, this.#bytes);
    this.#bytes = 0;
    if (line) this.#onLine(line);
  }

  #hold(part: Buffer): void {
    if (part.length === 0) return;
    this.#held ??= Buffer.allocUnsafeSlow(MAX_LINE_BYTES);
    if (this.#bytes < MAX_LINE_BYTES) part.copy(this.#held, this.#bytes);
    this.#bytes += part.length;
  }
}

let bin: MessagePort | undefined;

/**
 * Frees a chunk that was read from a pipe, by sending it to a closed port. The garbage collector would
 * first let 32 MB of them pile up. One that shares its memory is left alone.
 */
export function release(chunk: Buffer): void {
  if (chunk.length !== chunk.buffer.byteLength) return;
  if (!bin) {
    bin = new MessageChannel().port1;
    bin.close();
  }
  bin.postMessage(null, [chunk.buffer as ArrayBuffer]);
}

/** Feeds `lines` with a file from `offset` on, and returns where it got to. An unreadable file adds nothing. */
export function readFrom(path: string, offset: number, lines: Lines): number {
  let reached = offset;
  for (let chunk = chunkAt(path, reached); chunk.length > 0; chunk = chunkAt(path, reached)) {
    lines.add(chunk);
    reached += chunk.length;
  }
  return reached;
}

/** Empty at a file's end, and for a file that cannot be read. */
export function chunkAt(path: string, offset: number, bytes = 65_536): Buffer {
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
