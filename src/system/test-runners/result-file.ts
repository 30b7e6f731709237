/** Reads the files that a test command wrote. The command could have left anything in their place. */
import { closeSync, constants, existsSync, lstatSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { TextLineSplitter } from "../lines.ts";

const MAX_MEGABYTES = 256;
const CHUNK_BYTES = 64 * 1024;

/** Ends the reading, from any depth of a parser, when the results cannot be trusted. Its message is a clause. */
export class Unreadable extends Error {}

/** A parser that is fed a file's text. Either method throws `Unreadable`. */
export interface ReportParser {
  write(text: string): void;
  end(): void;
}

/** Gives a file in pieces, each of which is reused once the call returns. `label` is what a cause calls it. */
function readChunks(path: string, label: string, onChunk: (chunk: Buffer) => void): void {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) throw new Unreadable(`${label} is missing`);
  if (stats.isSymbolicLink()) throw new Unreadable(`${label} is a symbolic link`);
  if (!stats.isFile()) throw new Unreadable(`${label} is not a regular file`);
  if (stats.size > MAX_MEGABYTES * 1e6) throw new Unreadable(`${label} is larger than ${MAX_MEGABYTES} MB`);
  const descriptor = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    for (let left = stats.size; left > 0; ) {
      const length = readSync(descriptor, buffer, 0, Math.min(left, CHUNK_BYTES), null);
      if (length === 0) throw new Unreadable(`${label} changed while it was read`);
      left -= length;
      onChunk(buffer.subarray(0, length));
    }
  } finally {
    closeSync(descriptor);
  }
}

/** Gives a file's text in pieces. It is UTF-8, or UTF-16 with a byte order mark. */
export function readResultText(path: string, label: string, onText: (text: string) => void): void {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  readChunks(path, label, (chunk) => {
    decoder ??= new TextDecoder(chunk[0] === 0xff && chunk[1] === 0xfe ? "utf-16le" : "utf-8");
    onText(decoder.decode(chunk, { stream: true }));
  });
}

/** Gives each line that is not empty. */
export function readResultLines(path: string, label: string, onLine: (line: string) => void): void {
  const lines = new TextLineSplitter(onLine);
  readChunks(path, label, (chunk) => lines.add(chunk));
  lines.flush();
}

/** Throws unless a shim saw its runner exit, and not by a signal. */
export function requireExit(folder: string, runner: string): void {
  const path = join(folder, "status");
  let status = "";
  if (existsSync(path)) readResultText(path, `the exit status of ${runner}`, (text) => (status = text));
  if (!(Number.parseInt(status, 10) <= 128)) throw new Unreadable(`${runner} was killed before its end`);
}
