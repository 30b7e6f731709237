/** A user's text file, however it was saved. What is not edited is written back byte for byte. */
import { isUtf8 } from "node:buffer";
import { mkdirSync, readFileSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { errorCode, InputError, messageOf } from "./input-error.ts";

export interface TextFile {
  /** Without any byte-order mark. */
  text: string;
  /** Bytes for an edited text, in the file's own encoding. */
  encode: (text: string) => Buffer;
}

export const MAX_TEXT_BYTES = 20_000_000;

/** Bytes 0x80 to 0x9f in Windows-1252, which Node's own decoder gets wrong in some versions. */
const WINDOWS_1252 = "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";

export function decode(bytes: Buffer): TextFile {
  const [first, second] = bytes;
  const bigEndian = (first === 0xfe && second === 0xff) || (first === 0 && second !== 0);
  const littleEndian = (first === 0xff && second === 0xfe) || (first !== 0 && second === 0);
  if ((bigEndian || littleEndian) && bytes.length % 2 === 0) {
    const ordered = (data: Buffer): Buffer => (bigEndian ? Buffer.from(data).swap16() : data);
    return unmarked(ordered(bytes).toString("utf16le"), (text) => ordered(Buffer.from(text, "utf16le")));
  }
  if (isUtf8(bytes)) return unmarked(bytes.toString("utf8"), (text) => Buffer.from(text, "utf8"));
  const byteOf = (character: string): number => {
    const index = WINDOWS_1252.indexOf(character);
    if (index >= 0) return 0x80 + index;
    return character.charCodeAt(0) <= 0xff ? character.charCodeAt(0) : "?".charCodeAt(0);
  };
  return {
    text: bytes
      .toString("latin1")
      .replace(/[\x80-\x9f]/g, (byte) => WINDOWS_1252.charAt(byte.charCodeAt(0) - 0x80)),
    encode: (text) => Buffer.from(Array.from(text, byteOf)),
  };
}

function unmarked(text: string, encode: TextFile["encode"]): TextFile {
  const mark = /^\ufeff*/.exec(text)?.[0] ?? "";
  return { text: text.slice(mark.length), encode: (edited) => encode(mark + edited) };
}

/** Null when there is no such file. `name` is what messages call it. */
export function readBytes(path: string, name: string, maxBytes = MAX_TEXT_BYTES): Buffer | null {
  try {
    const { size } = statSync(path);
    if (size <= maxBytes) return readFileSync(path);
    throw new InputError({
      file: name,
      cause: `The file is ${(size / 1e6).toFixed(1)} MB, and the limit is ${maxBytes / 1e6} MB.`,
      fix: "Check that this is the right file, or split it.",
    });
  } catch (error) {
    if (error instanceof InputError) throw error;
    const code = errorCode(error);
    if (code === "ENOENT" || code === "ENOTDIR") return null;
    const cause =
      code === "EISDIR" ? "This is a folder, not a file." : `The file cannot be read: ${messageOf(error)}`;
    throw new InputError({ file: name, cause, fix: "Check the path and its permissions." });
  }
}

export function readText(path: string, name: string, maxBytes?: number): string | null {
  const bytes = readBytes(path, name, maxBytes);
  return bytes && decode(bytes).text;
}

/** Where a process writes a file's new content first. */
export function temporaryPathOf(path: string, pid = process.pid): string {
  return `${path}.${pid}.tmp`;
}

/** Replaces a file in one step, so that a crash leaves either the old content or the new. */
export function replaceFile(path: string, content: Buffer | string, { mode }: { mode?: number } = {}): void {
  const existing = statSync(path, { throwIfNoEntry: false });
  const target = existing ? realpathSync(path) : path;
  const temporary = temporaryPathOf(target);
  mkdirSync(dirname(target), { recursive: true });
  try {
    writeFileSync(temporary, content, { mode: existing?.mode ?? mode });
    renameSync(temporary, target);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}
