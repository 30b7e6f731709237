/** Compares, resolves and lists paths. */
import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";

/** Whether `path` is this folder, or inside it. */
export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

/**
 * Turns a path typed in the working folder into one from `root` with forward slashes, as git and lineage.yaml
 * write it.
 */
export function relativeToRoot(root: string, typed: string): string {
  return relative(root, resolve(typed)).replaceAll("\\", "/");
}

/** The names in a folder. Empty when it is missing or cannot be read. */
export function listFolder(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** False for a path that is missing or cannot be reached. */
export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

/** Like `realpath`, but the end of the path need not exist. */
export function resolveLinks(path: string): string {
  if (existsSync(path)) return realpathSync(path);
  return dirname(path) === path ? path : join(resolveLinks(dirname(path)), basename(path));
}

/** Whether a path as git gives it is one of `listed`, in which a folder ends with "/" and stands for all that is in it. */
export function isAmong(listed: readonly string[], path: string): boolean {
  return listed.some((each) => (each.endsWith("/") ? path.startsWith(each) : path === each));
}
