/**
 * The index: what is slow to work out, kept in the user's cache folder. An entry is used only while its
 * source is exactly as it was, and is never needed: any fault means working it out again.
 */
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { crc32 } from "node:zlib";
import { errorCode } from "../../system/input-error.ts";
import { packageFile } from "../../system/package-file.ts";

export interface Source {
  path: string;
  /** Differs whenever the source does. */
  stamp: string;
}

/** Claude Code deletes a transcript after as long. */
const KEPT_MS = 30 * 86_400_000;

export class AuditIndex {
  readonly #folder: string;
  /** Another install or build of Lineage may read the same file differently. */
  readonly #build = statSync(packageFile("dist/cli/main.js"), { throwIfNoEntry: false })?.ctimeMs;

  constructor() {
    const configured = process.env.XDG_CACHE_HOME;
    const cache = configured && isAbsolute(configured) ? configured : join(homedir(), ".cache");
    this.#folder = join(cache, "lineage", "audit");
  }

  recall(source: Source): string | undefined {
    return ignoringFileErrors(() => {
      const entry = readFileSync(this.#entryPath(source), "utf8");
      const split = entry.indexOf("\n");
      const body = entry.slice(split + 1);
      return entry.slice(0, split) === this.#header(source, body) ? body : undefined;
    });
  }

  /** The stamp must be from before the source was read, so that a write in between voids the entry. */
  remember(source: Source, body: string): void {
    ignoringFileErrors(() => {
      const path = this.#entryPath(source);
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      writeFileSync(`${path}.${process.pid}`, `${this.#header(source, body)}\n${body}`, { mode: 0o600 });
      renameSync(`${path}.${process.pid}`, path);
    });
  }

  /** Deletes the old entries that none of these sources uses. */
  prune(inUse: readonly Source[]): void {
    const kept = new Set(inUse.map((source) => this.#entryPath(source)));
    ignoringFileErrors(() => {
      for (const path of readdirSync(this.#folder).map((name) => join(this.#folder, name)))
        if (!kept.has(path) && Date.now() - statSync(path).mtimeMs > KEPT_MS) rmSync(path, { force: true });
    });
  }

  #entryPath({ path }: Source): string {
    return join(this.#folder, crc32(path).toString(16));
  }

  #header({ path, stamp }: Source, body: string): string {
    return JSON.stringify([this.#build, path, stamp, crc32(body)]);
  }
}

function ignoringFileErrors<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    if (errorCode(error) === undefined) throw error;
    return undefined;
  }
}
