import { existsSync, readdirSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";

/** Whether `path` is this folder, or inside it. */
export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

/** A path that was typed in the working folder, as git and lineage.yaml name it. */
export function fromRoot(root: string, typed: string): string {
  return relative(root, resolve(typed)).replaceAll("\\", "/");
}

/** What a folder holds. One that is missing or cannot be read holds nothing. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** A full path with its links followed, as far as it exists. */
export function resolved(path: string): string {
  if (existsSync(path)) return realpathSync(path);
  return dirname(path) === path ? path : join(resolved(dirname(path)), basename(path));
}
