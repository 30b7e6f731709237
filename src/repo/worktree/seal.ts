/** Records what `setup` made in a clean checkout, so that a later change to any of it is noticed. */
import { createHash } from "node:crypto";
import { lstatSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { removeTree } from "./untrusted.ts";

/** Stored as part of a worktree's state. */
export interface Seal {
  /** The commit that was set up. */
  commit: string;
  /** The settings that it was set up with. */
  settings: string;
  /** A hash for each untracked path. A folder ends in "/". */
  stamps: Record<string, string>;
  /** The folders with a cache's name that set-up itself made. */
  caches: string[];
}

/** Test runners keep their caches inside `node_modules`. */
const CACHE = /^\.(?:cache|vite|vite-temp|vitest|tmp)$/;
/** Python adds these to any package that it imports, and checks each against its source. */
const BYTECODE = "__pycache__";

export function stampPaths(folder: string, paths: readonly string[]): Pick<Seal, "stamps" | "caches"> {
  const caches: string[] = [];
  const stamps = paths.map((path) => [path, stampOf(folder, path, (cache) => caches.push(cache) > 0)]);
  return { stamps: Object.fromEntries(stamps), caches };
}

/** Returns the sealed paths that are as set-up left them, after removing any cache that was added to them. */
export function restoreSealed(folder: string, { stamps, caches }: Seal): string[] {
  const keepIfSealed = (cache: string): boolean => {
    if (!caches.includes(cache)) removeTree(join(folder, cache));
    return caches.includes(cache);
  };
  return Object.keys(stamps).filter((path) => stampOf(folder, path, keepIfSealed) === stamps[path]);
}

/** Hashes the names, sizes and times under a path. `counts` says whether a cache is part of that. */
function stampOf(folder: string, top: string, counts: (cache: string) => boolean): string {
  const hash = createHash("sha256");
  const visit = (path: string): void => {
    const stat = lstatSync(join(folder, path), { throwIfNoEntry: false });
    const name = basename(path);
    if (!stat || name === BYTECODE || (stat.isDirectory() && CACHE.test(name) && !counts(path))) return;
    // No program can set a file's ctime back, but it also changes when pnpm links the file elsewhere.
    const time = stat.nlink > 1 ? stat.mtimeMs : stat.ctimeMs;
    hash.update(`${path}\0${stat.mode} ${stat.isDirectory() ? "" : `${stat.size} ${time}`}\0`);
    // A folder that cannot be read differs in its mode.
    if (stat.isDirectory() && (stat.mode & 0o500) === 0o500)
      for (const each of readdirSync(join(folder, path)).toSorted()) visit(`${path}/${each}`);
  };
  visit(top.replace(/\/$/, ""));
  return hash.digest("hex");
}
