/** A file's lines, in bounded memory. No line is decoded here, since most are never looked into. */
import { closeSync, openSync, readSync } from "node:fs";
import { decode, readBytes } from "../../system/text-file.ts";

export const MAX_LINE_BYTES = 16 * 1024 * 1024;
/** Small enough to stay in the processor's cache between the read and the search for line ends. */
const CHUNK_BYTES = 256 * 1024;
const [NEWLINE, SPACE] = [0x0a, 0x20];

/** A line that is not blank, without the space around it. `bytes` is reused as soon as the call returns. */
export type OnLine = (bytes: Buffer, start: number, end: number) => void;

let spare = Buffer.allocUnsafeSlow(CHUNK_BYTES);

/** Returns the number of lines that were too long to be given. Throws when the file cannot be read. */
export function eachLine(path: string, onLine: OnLine): number {
  const descriptor = openSync(path, "r");
  try {
    let [held, oversized, dropping] = [0, 0, false];
    for (let first = true; ; first = false) {
      const added = readSync(descriptor, spare, held, Math.min(CHUNK_BYTES, spare.length - held), null);
      const bytes = spare.subarray(0, held + added);
      if (first && isUtf16(bytes)) return eachLineOfUtf16(path, onLine);
      if (added === 0) {
        if (!dropping) give(bytes, 0, held, onLine);
        return oversized;
      }
      let start = 0;
      for (let end = bytes.indexOf(NEWLINE, held); end >= 0; end = bytes.indexOf(NEWLINE, start)) {
        if (!dropping) give(bytes, start, end, onLine);
        dropping = false;
        start = end + 1;
      }
      held = dropping ? 0 : bytes.length - start;
      if (held >= MAX_LINE_BYTES) [held, oversized, dropping] = [0, oversized + 1, true];
      else if (start > 0) spare.copyWithin(0, start, start + held);
      else if (held === spare.length) spare = Buffer.concat([spare], held * 4);
    }
  } finally {
    closeSync(descriptor);
  }
}

function give(bytes: Buffer, start: number, end: number, onLine: OnLine): void {
  // Any line may have a byte-order mark, since files get joined.
  if (end - start >= 3 && bytes[start] === 0xef && bytes[start + 1] === 0xbb) start += 3;
  while (start < end && (bytes[start] ?? 0) <= SPACE) start++;
  while (start < end && (bytes[end - 1] ?? 0) <= SPACE) end--;
  if (start < end) onLine(bytes, start, end);
}

function isUtf16([first, second]: Buffer): boolean {
  return (first === 0xff && second === 0xfe) || (first === 0xfe && second === 0xff);
}

/** No agent writes UTF-16, but PowerShell does when it copies a file through a pipe. */
function eachLineOfUtf16(path: string, onLine: OnLine): number {
  for (const line of decode(readBytes(path, path) ?? Buffer.alloc(0)).text.split("\n")) {
    const bytes = Buffer.from(line);
    give(bytes, 0, bytes.length, onLine);
  }
  return 0;
}
