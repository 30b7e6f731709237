import { isAbsolute, relative, resolve, sep } from "node:path";

/** Paths as git spells them, from the worktree's root. Those outside it are dropped. */
export function withinWorktree(directory: string, paths: Iterable<string>): string[] {
  return [...paths]
    .map((path) => relative(directory, resolve(directory, path)))
    .filter((path) => path !== "" && path.split(sep)[0] !== ".." && !isAbsolute(path))
    .map((path) => path.replaceAll(sep, "/"));
}
