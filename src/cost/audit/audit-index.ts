/**
 * A cache of parsed transcripts and of prices, in the user's cache folder. An entry is used only while its
 * source is unchanged. An entry that cannot be read or written is simply computed again.
 */
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { crc32 } from "node:zlib";
import { errorCode } from "../../system/input-error.ts";
import { packageFile } from "../../system/package-file.ts";

export interface IndexSource {
  path: string;
  /** Differs whenever the source does. */
  stamp: string;
}

/** How long an unused entry is kept, which is as long as Claude Code keeps a transcript. */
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

  read(source: IndexSource): string | undefined {
    return ignoringFileErrors(() => {
      const entry = readFileSync(this.#entryPath(source), "utf8");
      const split = entry.indexOf("\n");
      const body = entry.slice(split + 1);
      return entry.slice(0, split) === this.#header(source, body) ? body : undefined;
    });
  }

  /** The stamp must be from before the source was read, so that a write in between voids the entry. */
  write(source: IndexSource, body: string): void {
    ignoringFileErrors(() => {
      const path = this.#entryPath(source);
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      writeFileSync(`${path}.${process.pid}`, `${this.#header(source, body)}\n${body}`, { mode: 0o600 });
      renameSync(`${path}.${process.pid}`, path);
    });
  }

  /** Deletes the old entries that none of these sources uses. */
  prune(inUse: readonly IndexSource[]): void {
    const kept = new Set(inUse.map((source) => this.#entryPath(source)));
    ignoringFileErrors(() => {
      for (const path of readdirSync(this.#folder).map((name) => join(this.#folder, name)))
        if (!kept.has(path) && Date.now() - statSync(path).mtimeMs > KEPT_MS) rmSync(path, { force: true });
    });
  }

  #entryPath({ path }: IndexSource): string {
    return join(this.#folder, crc32(path).toString(16));
  }

  #header({ path, stamp }: IndexSource, body: string): string {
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
