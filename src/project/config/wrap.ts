import { existsSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { findGitFolder } from "../../repo/git/git-folder.ts";
import type { Wrap } from "../../system/process/wrap.ts";

/** A script in the prefix is taken from the user's checkout. In a worktree, an agent could rewrite its own sandbox. */
export function resolveWrap(words: readonly string[], root: string): Wrap {
  const isScript = (word: string): boolean =>
    /[./]/.test(word) && existsSync(resolve(root, word)) && statSync(resolve(root, word)).isFile();
  return {
    prefix: words.map((word) => (isScript(word) ? resolve(root, word) : word)),
    gitFolder: findCommonGitFolder(root),
  };
}

/** The git folder that a checkout shares with its linked worktrees. */
export function findCommonGitFolder(root: string): string {
  const own = findGitFolder(root);
  const link = join(own, "commondir");
  return existsSync(link) ? resolve(own, readFileSync(link, "utf8").trim()) : own;
}
