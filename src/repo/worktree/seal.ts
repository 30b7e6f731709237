/** Records what `setup` made in a clean checkout, so that a later change to any of it is noticed. */
import { createHash } from "node:crypto";
import { lstatSync } from "node:fs";
import { basename, join } from "node:path";
import { listFolder } from "../../system/paths.ts";
import { removeTree } from "./untrusted.ts";

export interface Stamps {
  /** A hash for each path, apart from the caches in it. A folder ends in "/". */
  paths: Record<string, string>;
  /** A hash for each tool's entry in those caches. */
  caches: Record<string, string>;
}

/** Stored as part of a worktree's state. */
export interface Seal extends Stamps {
  /** The commit that was set up. */
  commit: string;
  /** The settings that it was set up with. */
  settings: string;
}

/** Tools keep their caches inside `node_modules`, and using one is no reason to install everything again. */
const CACHE = /^\.(?:cache|vite|vite-temp|vitest|tmp)$/;
/** Python and Node add to these whatever they load, and check each file against its source. */
const BYTECODE = ["__pycache__", "node-compile-cache"];

export function stampPaths(folder: string, paths: readonly string[]): Stamps {
  const stampAll = (all: readonly string[], caches?: string[]): Record<string, string> =>
    Object.fromEntries(all.map((path) => [path, stampOf(folder, path, caches)]));
  const caches: string[] = [];
  return { paths: stampAll(paths, caches), caches: stampAll(caches) };
}

/** Removes what has changed in the caches. Returns the paths that are otherwise as they were, and whether all is. */
export function restoreStamped(folder: string, before: Stamps): { intact: string[]; isWhole: boolean } {
  const now = stampPaths(folder, Object.keys(before.paths));
  for (const [cache, stamp] of Object.entries(now.caches))
    if (stamp !== before.caches[cache]) removeTree(join(folder, cache));
  const same = (kind: keyof Stamps): string[] =>
    Object.keys(before[kind]).filter((path) => now[kind][path] === before[kind][path]);
  const isAllSame = (kind: keyof Stamps): boolean => same(kind).length === Object.keys(before[kind]).length;
  return { intact: same("paths"), isWhole: isAllSame("paths") && isAllSame("caches") };
}

/** Hashes the names, sizes and times under a path. With `caches`, their entries are added to that and left out. */
function stampOf(folder: string, top: string, caches?: string[]): string {
  const hash = createHash("sha256");
  const visit = (path: string): void => {
    const stat = lstatSync(join(folder, path), { throwIfNoEntry: false });
    if (!stat || BYTECODE.includes(basename(path))) return;
    const inside = stat.isDirectory()
      ? listFolder(join(folder, path))
          .toSorted()
          .map((name) => `${path}/${name}`)
      : [];
    if (caches && stat.isDirectory() && CACHE.test(basename(path))) {
      for (const entry of inside) caches.push(entry);
      return;
    }
    // No program can set a file's ctime back, but it also changes when pnpm links the file elsewhere.
    const time = stat.nlink > 1 ? stat.mtimeMs : stat.ctimeMs;
    hash.update(`${path}\0${stat.mode} ${stat.isDirectory() ? "" : `${stat.size} ${time}`}\0`);
    inside.forEach(visit);
  };
  visit(top.replace(/\/$/, ""));
  return hash.digest("hex");
}
