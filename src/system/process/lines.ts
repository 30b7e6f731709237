/** The lines that a process writes, to a pipe or to a file that is still growing. */
import { closeSync, openSync, readSync } from "node:fs";

const MAX_LINE_BYTES = 4_000_000;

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
