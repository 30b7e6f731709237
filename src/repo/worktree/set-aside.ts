/** Keeping a copy, outside git, of what cannot or must not be committed. */
import { cpSync, existsSync, mkdirSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import type { Worktree } from "./worktree.ts";

/** Returns where each copy is, from the git folder. */
export function copyAside(worktree: Worktree, branch: string, paths: readonly string[]): string[] {
  const { records, gitFolder } = worktree.site.repository;
  const folder = join(records, "set-aside", branch.replace("lineage/", ""), String(Date.now()));
  return paths
    .filter((path) => existsSync(join(worktree.path, path)))
    .map((path) => {
      mkdirSync(dirname(join(folder, path)), { recursive: true, mode: 0o700 });
      cpSync(join(worktree.path, path), join(folder, path), { recursive: true, verbatimSymlinks: true });
      return relative(gitFolder, join(folder, path));
    });
}
