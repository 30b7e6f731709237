/** Reads and writes Lineage's own JSON records. Each carries its format's version. */
import { readFileSync } from "node:fs";
import { FORMATS, type Format, tooNew } from "../core/formats.ts";
import { errorCode, InputError } from "./input-error.ts";
import { replaceFile } from "./text-file.ts";

export function storedText(format: Format, record: object): string {
  return JSON.stringify({ version: FORMATS[format], ...record });
}

export function writeStored(format: Format, file: string, record: object): void {
  replaceFile(file, storedText(format, record), { mode: 0o600 });
}

/** Undefined for text that is no record. Throws an InputError for one from a newer Lineage. */
export function parseStored<Stored>(format: Format, file: string, text: string): Stored | undefined {
  let parsed: unknown;
  try {
    parsed = JSON.parse(text);
  } catch {
    return undefined;
  }
  if (typeof parsed !== "object" || parsed === null) return undefined;
  const { version, ...record } = parsed as { version?: unknown };
  const refusal = tooNew(format, version);
  if (refusal) throw new InputError({ file, ...refusal });
  return record as Stored;
}

/** As `parseStored`, and undefined when there is no such file. */
export function readStored<Stored>(format: Format, file: string): Stored | undefined {
  try {
    return parseStored(format, file, readFileSync(file, "utf8"));
  } catch (error) {
    if (errorCode(error) === "ENOENT" || errorCode(error) === "ENOTDIR") return undefined;
    throw error;
  }
}
