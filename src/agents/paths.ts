import { isAbsolute, relative, resolve, sep } from "node:path";

/** Whether `path` is this folder, or inside it. */
export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

/** Paths as git spells them, from the worktree's root. Those outside it are dropped. */
export function withinWorktree(directory: string, paths: Iterable<string>): string[] {
  return [...paths]
    .map((path) => resolve(directory, path))
    .filter((path) => isWithin(directory, path))
    .map((path) => relative(directory, path).replaceAll(sep, "/"))
    .filter(Boolean);
}
