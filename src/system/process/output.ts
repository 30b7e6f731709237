/**
 * Keeps a process's output in bounded memory and on bounded disk. Nothing here holds on to a chunk that it is
 * given.
 */
import { closeSync, fstatSync, ftruncateSync, mkdirSync, openSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import { StringDecoder } from "node:string_decoder";
import { MessageChannel, type MessagePort } from "node:worker_threads";
import { mask, maskText } from "../secrets/mask.ts";

const HEAD_BYTES = 2000;
const TAIL_BYTES = 6000;
const MAX_LOG_BYTES = 50_000_000;
/** The longest secret that is sure to be found when it arrives in two chunks. */
const MAX_SECRET_LENGTH = 2000;
/** A line of a private key is recognised only by the BEGIN before it. */
const MAX_PRIVATE_KEY_LENGTH = 7000;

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
    if (left <= 0) return mask(this.#kept.toString("utf8", 0, this.#bytes)).trim();
    // Cut between words, because masking would not recognise half of a secret.
    const head = this.#kept.toString("utf8", 0, HEAD_BYTES).replace(/\S{1,200}$/, "");
    const tail = this.#kept.toString("utf8", HEAD_BYTES).replace(/^\S{1,200}/, "");
    return mask(`${head}\n[… ${left} bytes left out …]\n${tail}`).trim();
  }
}

/**
 * Raw output, masked as it is stored, so that a secret stays hidden after the user has replaced it. A log that
 * cannot be written, on a full disk say, must not take the process down with it.
 */
export class LogFile {
  #descriptor: number | null = null;
  #bytes = 0;
  readonly #decoder = new StringDecoder();
  /**
   * The end of what is written, then the unfinished line that is not, since a secret may span two chunks. They
   * are one text because each join copies a chunk, and a flood of copies makes V8 enlarge its heap.
   */
  #held = "";
  /** Where the unfinished line starts in `#held`. */
  #from = 0;

  /** Several commands may share a file, and its limit. One that is full starts again. */
  constructor(path: string) {
    try {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      this.#descriptor = openSync(path, "a", 0o600);
      const { size } = fstatSync(this.#descriptor);
      if (size > MAX_LOG_BYTES) ftruncateSync(this.#descriptor);
      else this.#bytes = size;
    } catch {
      this.#stop();
    }
  }

  add(chunk: Buffer): void {
    if (this.#descriptor === null) return;
    const text = this.#held + this.#decoder.write(chunk);
    this.#write(text, Math.max(this.#from, text.lastIndexOf("\n") + 1, text.length - MAX_SECRET_LENGTH));
  }

  close(): void {
    const text = this.#held + this.#decoder.end();
    this.#write(text, text.length);
    this.#stop();
  }

  /** Writes the new part of `text` up to `to`, and holds the rest back. */
  #write(text: string, to: number): void {
    const from = this.#from;
    const mayBeInKey = text.slice(Math.max(0, to - MAX_PRIVATE_KEY_LENGTH), to).includes("-----BEGIN");
    this.#from = Math.min(to, mayBeInKey ? MAX_PRIVATE_KEY_LENGTH : MAX_SECRET_LENGTH);
    this.#held = text.slice(to - this.#from);
    if (this.#descriptor === null || to === from) return;
    try {
      this.#bytes += writeSync(this.#descriptor, maskText(text, from, to));
      if (this.#bytes <= MAX_LOG_BYTES) return;
      writeSync(this.#descriptor, `\n[Output past ${MAX_LOG_BYTES / 1e6} MB is not kept.]\n`);
      this.#stop();
    } catch {
      this.#stop();
    }
  }

  #stop(): void {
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
