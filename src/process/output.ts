/** A process's output, in bounded memory and on bounded disk. */
import { closeSync, mkdirSync, openSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import { stripVTControlCharacters } from "node:util";

const HEAD_BYTES = 2000;
const TAIL_BYTES = 6000;
const MAX_LOG_BYTES = 50_000_000;
const MAX_LINE_BYTES = 16_000_000;

/** Text with no escape sequence or control character that could drive a terminal. */
export function printable(text: string): string {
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

export class LogFile {
  #descriptor: number | null;
  #bytes = 0;

  constructor(path: string) {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    this.#descriptor = openSync(path, "a", 0o600);
  }

  /** A log that cannot be written, on a full disk say, must not take the process down with it. */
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
      this.#hold(chunk.subarray(start, end));
      this.flush();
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
