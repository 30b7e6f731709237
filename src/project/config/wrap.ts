import { existsSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { gitFolderOf } from "../../repo/git/checkout.ts";
import type { Wrap } from "../../system/process/wrap.ts";

/** A script in the prefix is taken from the user's checkout. In a worktree, an agent could rewrite its own sandbox. */
export function wrapOf(words: readonly string[], root: string): Wrap {
  const isScript = (word: string): boolean =>
    /[./]/.test(word) && existsSync(resolve(root, word)) && statSync(resolve(root, word)).isFile();
  return {
    prefix: words.map((word) => (isScript(word) ? resolve(root, word) : word)),
    gitFolder: commonGitFolder(root),
  };
}

/** The git folder that a checkout shares with its linked worktrees. */
export function commonGitFolder(root: string): string {
  const own = gitFolderOf(root);
  const link = join(own, "commondir");
  return existsSync(link) ? resolve(own, readFileSync(link, "utf8").trim()) : own;
}
