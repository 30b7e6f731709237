/**
 * The index: each large transcript's requests, kept in the user's cache folder so that it is read once.
 * An entry is used only while its file is exactly as it was, and is never needed: any fault means reading again.
 */
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { crc32 } from "node:zlib";
import type { Transcript } from "../core/audit/transcript.ts";
import { errorCode } from "../input/input-error.ts";
import type { TranscriptFile } from "./files.ts";

/** Raise it when a reader, or the shape of a transcript, changes. */
const FORMAT = 1;
/** A smaller file is read as quickly as its entry would be. */
const LEAST_BYTES = 64 * 1024;
/** Claude Code deletes a transcript after as long. */
const KEPT_MS = 30 * 86_400_000;

export function cacheFolder(): string {
  const configured = process.env.XDG_CACHE_HOME;
  const cache = configured && isAbsolute(configured) ? configured : join(homedir(), ".cache");
  return join(cache, "lineage", "transcripts");
}

export function recall(folder: string, file: TranscriptFile): Transcript | undefined {
  if (file.bytes < LEAST_BYTES) return undefined;
  return unlessRefused(() => {
    const entry = readFileSync(entryPath(folder, file));
    const split = entry.indexOf("\n");
    const body = entry.subarray(split + 1);
    if (entry.toString("utf8", 0, split) !== headerOf(file, body)) return undefined;
    return JSON.parse(body.toString()) as Transcript;
  });
}

/** `file` must be from before the transcript was read, so that a write in between voids the entry. */
export function remember(folder: string, file: TranscriptFile, transcript: Transcript): void {
  if (file.bytes < LEAST_BYTES) return;
  unlessRefused(() => {
    const [path, body] = [entryPath(folder, file), JSON.stringify(transcript)];
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeFileSync(`${path}.${process.pid}`, `${headerOf(file, body)}\n${body}`, { mode: 0o600 });
    renameSync(`${path}.${process.pid}`, path);
  });
}

/** Deletes the old entries that none of these files uses. */
export function prune(folder: string, inUse: readonly TranscriptFile[]): void {
  const kept = new Set(inUse.map((file) => entryPath(folder, file)));
  unlessRefused(() => {
    for (const path of readdirSync(folder).map((name) => join(folder, name)))
      if (!kept.has(path) && Date.now() - statSync(path).mtimeMs > KEPT_MS) rmSync(path, { force: true });
  });
}

function entryPath(folder: string, { path }: TranscriptFile): string {
  return join(folder, crc32(path).toString(16));
}

function headerOf({ path, stamp }: TranscriptFile, body: Buffer | string): string {
  return JSON.stringify([FORMAT, path, stamp, crc32(body)]);
}

function unlessRefused<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    if (errorCode(error) === undefined) throw error;
    return undefined;
  }
}
