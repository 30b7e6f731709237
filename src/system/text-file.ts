/** Reads and replaces a user's text file, in its own encoding. What is not edited is written back byte for byte. */
import { isUtf8 } from "node:buffer";
import { mkdirSync, readFileSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { errorCode, InputError, messageOf } from "./input-error.ts";

export interface TextFile {
  /** Without any byte-order mark. */
  text: string;
  /** Turns an edited text back into bytes, with the file's own encoding and byte-order mark. */
  encode: (text: string) => Buffer;
}

export const MAX_TEXT_BYTES = 20_000_000;

interface Encoding {
  decode(bytes: Buffer): string;
  encode(text: string): Buffer;
}

const UTF_8: Encoding = {
  decode: (bytes) => bytes.toString("utf8"),
  encode: (text) => Buffer.from(text, "utf8"),
};

const UTF_16LE: Encoding = {
  decode: (bytes) => bytes.toString("utf16le"),
  encode: (text) => Buffer.from(text, "utf16le"),
};

const UTF_16BE: Encoding = {
  decode: (bytes) => UTF_16LE.decode(Buffer.from(bytes).swap16()),
  encode: (text) => UTF_16LE.encode(text).swap16(),
};

const WINDOWS_1252: Encoding = {
  // Without `stream`, Node 20 takes a shortcut that reads 0x80 to 0x9f as Latin-1's control characters.
  decode: (bytes) => new TextDecoder("windows-1252").decode(bytes, { stream: true }),
  // Node has no encoder for it, so this inverts the decoder. A character that it lacks becomes "?".
  encode(text) {
    const alphabet = WINDOWS_1252.decode(Buffer.from([...Array(256).keys()]));
    const byteOf = (character: string): number =>
      alphabet.indexOf(alphabet.includes(character) ? character : "?");
    return Buffer.from(Array.from(text, byteOf));
  },
};

/**
 * A fixed rule, because task ids are made from the text: a statistical detector could change its guess after
 * an edit. UTF-16 starts with a byte-order mark, or with an ASCII character, one of whose two bytes is zero.
 * Windows-1252 has a character for every byte, so even a damaged file is written back as it was.
 */
function encodingOf(bytes: Buffer): Encoding {
  const [first, second] = bytes;
  if (bytes.length % 2 === 0) {
    if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return UTF_16LE;
    if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return UTF_16BE;
  }
  return isUtf8(bytes) ? UTF_8 : WINDOWS_1252;
}

export function decode(bytes: Buffer): TextFile {
  const encoding = encodingOf(bytes);
  const text = encoding.decode(bytes);
  const byteOrderMark = /^\ufeff*/.exec(text)?.[0] ?? "";
  return {
    text: text.slice(byteOrderMark.length),
    encode: (edited) => encoding.encode(byteOrderMark + edited),
  };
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

/** Where `replaceFile` writes before it renames. A killed process leaves this file behind. */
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
