/** Text that may be too long for memory, such as a diff, in a temporary file that is read a part at a time. */
import { closeSync, fstatSync, mkdtempSync, openSync, readSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { StringDecoder } from "node:string_decoder";

export interface ByteRange {
  start: number;
  length: number;
}

const CHUNK_BYTES = 64 * 1024;

export class Spool {
  readonly #descriptor: number;

  private constructor(descriptor: number) {
    this.#descriptor = descriptor;
  }

  /**
   * `fill` writes the file at a path, and `use` reads it. The text may hold a secret, so the file loses its name
   * once it is filled, and not even a kill then leaves it behind.
   */
  static async with<Result>(
    fill: (path: string) => unknown,
    use: (spool: Spool) => Result | Promise<Result>,
  ): Promise<Result> {
    const folder = mkdtempSync(join(tmpdir(), "lineage-spool-"));
    let descriptor: number;
    try {
      await fill(join(folder, "text"));
      descriptor = openSync(join(folder, "text"), "r");
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
    try {
      return await use(new Spool(descriptor));
    } finally {
      closeSync(descriptor);
    }
  }

  get length(): number {
    return fstatSync(this.#descriptor).size;
  }

  /** As a Buffer's, but it returns a copy. */
  subarray(start: number, end: number): Buffer {
    const bytes = Buffer.allocUnsafe(Math.max(0, end - start));
    return bytes.subarray(0, readSync(this.#descriptor, bytes, 0, bytes.length, start));
  }

  /** Each chunk is overwritten by the next. */
  *chunks(ranges: readonly ByteRange[] = [{ start: 0, length: this.length }]): Generator<Buffer> {
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    for (const { start, length } of ranges) {
      for (let done = 0; done < length; done += CHUNK_BYTES) {
        const wanted = Math.min(CHUNK_BYTES, length - done);
        yield buffer.subarray(0, readSync(this.#descriptor, buffer, 0, wanted, start + done));
      }
    }
  }

  /** The text in pieces that end where a line does. */
  *pieces(ranges?: readonly ByteRange[]): Generator<string> {
    const decoder = new StringDecoder();
    let unfinished = "";
    for (const chunk of this.chunks(ranges)) {
      const text = decoder.write(chunk);
      const end = text.lastIndexOf("\n") + 1;
      if (end > 0) yield unfinished + text.slice(0, end);
      unfinished = end > 0 ? text.slice(end) : unfinished + text;
    }
    unfinished += decoder.end();
    if (unfinished) yield unfinished;
  }
}

/** Writes a file that only its owner can read, with one part in memory at a time. */
export function writeParts(path: string, parts: Iterable<string | Buffer>): void {
  const descriptor = openSync(path, "w", 0o600);
  try {
    for (const part of parts) writeFileSync(descriptor, part);
  } finally {
    closeSync(descriptor);
  }
}
