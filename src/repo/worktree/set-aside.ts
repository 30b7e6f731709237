/** Keeping a copy, outside git, of what cannot or must not be committed. */
import { cpSync, lstatSync, mkdirSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { listed } from "../../core/text.ts";
import type { Worktree } from "./worktree.ts";

/** Returns where each copy is, from the git folder. */
export function copyAside(worktree: Worktree, branch: string, paths: readonly string[]): string[] {
  const { records, gitFolder } = worktree.site.repository;
  const folder = join(records, "set-aside", branch.replace("lineage/", ""), String(Date.now()));
  return paths
    .filter((path) => lstatSync(join(worktree.path, path), { throwIfNoEntry: false }))
    .map((path) => {
      mkdirSync(dirname(join(folder, path)), { recursive: true, mode: 0o700 });
      cpSync(join(worktree.path, path), join(folder, path), { recursive: true, verbatimSymlinks: true });
      return relative(gitFolder, join(folder, path));
    });
}

/** Copies out what a person has changed in a worktree since a run let go of it, before it is used again. */
export async function keepHandEdits(worktree: Worktree): Promise<void> {
  const { releasedAt, editing, path, site } = worktree;
  if (releasedAt === null || editing) return;
  const isNewer = (file: string): boolean =>
    (lstatSync(join(path, file), { throwIfNoEntry: false })?.ctimeMs ?? 0) > releasedAt;
  const places = copyAside(worktree, "by-hand", (await worktree.dirtyFiles()).filter(isNewer));
  if (places.length > 0)
    site.notice(
      `Files were changed in ${path} while no run had it. They are kept in ${site.repository.gitFolder}: ${listed(places)}`,
    );
}
