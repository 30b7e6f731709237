/** A process's output, in bounded memory and on bounded disk. */
import { closeSync, fstatSync, ftruncateSync, mkdirSync, openSync, readSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import { stripVTControlCharacters } from "node:util";

const HEAD_BYTES = 2000;
const TAIL_BYTES = 6000;
const MAX_LOG_BYTES = 50_000_000;
const MAX_LINE_BYTES = 8_000_000;

/** Text with no escape sequence or control character that could drive a terminal. */
export function printable(text: string): string {
  if (!/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/u.test(text)) return text;
  return stripVTControlCharacters(text)
    .replace(/\r\n?/g, "\n")
    .replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, "");
}

/** The start and the end of a stream: a compiler's first error, and a test runner's summary. */
export class Excerpt {
  #head = Buffer.alloc(0);
  #tail = Buffer.alloc(0);
  #bytes = 0;

  add(chunk: Buffer): void {
    const room = Math.max(0, HEAD_BYTES - this.#head.length);
    if (room > 0) this.#head = Buffer.concat([this.#head, chunk.subarray(0, room)]);
    this.#tail = Buffer.concat([this.#tail, chunk.subarray(room).subarray(-TAIL_BYTES)]).subarray(
      -TAIL_BYTES,
    );
    this.#bytes += chunk.length;
  }

  toString(): string {
    const left = this.#bytes - this.#head.length - this.#tail.length;
    if (left === 0) return printable(Buffer.concat([this.#head, this.#tail]).toString()).trim();
    // Cutting between words leaves no half of a secret, which masking would not know.
    const head = this.#head.toString().replace(/\S{1,200}$/, "");
    const tail = this.#tail.toString().replace(/^\S{1,200}/, "");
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
  #parts: Buffer[] = [];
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
    const line = Buffer.concat(this.#parts).toString();
    this.#parts = [];
    this.#bytes = 0;
    if (line) this.#onLine(line);
  }

  #hold(part: Buffer): void {
    this.#bytes += part.length;
    if (this.#bytes <= MAX_LINE_BYTES) this.#parts.push(part);
    else this.#parts = [];
  }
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
