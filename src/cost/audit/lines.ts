/** Reads a transcript's lines in bounded memory. None is decoded here, since most are never parsed. */
import { closeSync, openSync, readSync } from "node:fs";
import { LineSplitter, type OnLine } from "../../system/lines.ts";
import { readText } from "../../system/text-file.ts";

export const MAX_LINE_BYTES = 16 * 1024 * 1024;
const SPACE = 0x20;

/** One for all files: fresh memory for each would slow the audit. */
const lineBuffer = Buffer.allocUnsafeSlow(MAX_LINE_BYTES);

/**
 * Calls `onLine` with each line that is not blank, trimmed. Returns how many lines were skipped as too long.
 * Throws when the file cannot be read.
 */
export function readTranscriptLines(path: string, onLine: OnLine): number {
  const splitter = new LineSplitter(lineBuffer, trimming(onLine));
  const descriptor = openSync(path, "r");
  try {
    const head = Buffer.alloc(2);
    const length = readSync(descriptor, head);
    if (isUtf16Mark(head)) {
      // No agent writes UTF-16, but PowerShell does when it copies a file through a pipe.
      splitter.add(Buffer.from(readText(path, path) ?? ""));
    } else {
      splitter.add(head.subarray(0, length));
      splitter.addFile(descriptor);
    }
  } finally {
    closeSync(descriptor);
  }
  splitter.flush();
  return splitter.oversized;
}

function trimming(onLine: OnLine): OnLine {
  return (bytes, start, end) => {
    // Any line may start with a byte-order mark, since files get joined.
    if (end - start >= 3 && bytes[start] === 0xef && bytes[start + 1] === 0xbb) start += 3;
    while (start < end && (bytes[start] ?? 0) <= SPACE) start++;
    while (start < end && (bytes[end - 1] ?? 0) <= SPACE) end--;
    if (start < end) onLine(bytes, start, end);
  };
}

function isUtf16Mark([first, second]: Buffer): boolean {
  return (first === 0xff && second === 0xfe) || (first === 0xfe && second === 0xff);
}
