/** The files that an agent has worked with. */
import { relative, resolve, sep } from "node:path";
import { isWithin } from "../system/paths.ts";

/** Paths as git spells them, from the worktree's root. Those outside it are dropped. */
export function withinWorktree(directory: string, paths: Iterable<string>): string[] {
  return [...paths]
    .map((path) => resolve(directory, path))
    .filter((path) => isWithin(directory, path))
    .map((path) => relative(directory, path).replaceAll(sep, "/"))
    .filter(Boolean);
}

/** The words of a shell command that could be paths. "cd src; cat a.ts" gives both "a.ts" and "src/a.ts". */
export function pathsIn(command: string): string[] {
  const folder = /(?:^|[;&(]\s*)cd\s+([\w@./-]+)/.exec(command)?.[1] ?? ".";
  return (command.slice(0, 2000).match(/[\w@./-]+/g) ?? []).flatMap((word) => [word, `${folder}/${word}`]);
}
