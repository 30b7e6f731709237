/**
 * Keeps a process's output in bounded memory and on bounded disk. Nothing here holds on to a chunk that it is
 * given.
 */
import { closeSync, fstatSync, ftruncateSync, mkdirSync, openSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { MessageChannel, type MessagePort } from "node:worker_threads";

const HEAD_BYTES = 2000;
const TAIL_BYTES = 6000;
const MAX_LOG_BYTES = 50_000_000;
/** Control characters other than tab and line feed, and the marks that reorder text. */
const UNPRINTABLE = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Text with no escape sequence or control character that could drive a terminal. */
export function printable(text: string): string {
  if (text.search(UNPRINTABLE) < 0) return text;
  return stripVTControlCharacters(text).replace(/\r\n?/g, "\n").replace(UNPRINTABLE, "");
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
    // Cut between words, because masking would not recognise half of a secret.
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

let closedPort: MessagePort | undefined;

/**
 * Frees a chunk's memory at once, by transferring it to a closed port. The garbage collector would first let 32
 * MB of chunks pile up. A chunk that is a slice of a larger buffer is left alone.
 */
export function freeChunk(chunk: Buffer): void {
  if (chunk.length !== chunk.buffer.byteLength) return;
  if (!closedPort) {
    closedPort = new MessageChannel().port1;
    closedPort.close();
  }
  closedPort.postMessage(null, [chunk.buffer as ArrayBuffer]);
}
