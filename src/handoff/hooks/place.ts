/** The checkout in which a hook was called, found without starting git. */
import { existsSync, lstatSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";
import { findGitFolder } from "../../repo/git/git-folder.ts";

export interface Place {
  root: string;
  /** The checkout's own, which for a linked worktree is not the common one. */
  gitFolder: string;
}

/** Null outside a git repository. */
export function findPlace(directory: string): Place | null {
  const root = resolve(directory);
  const gitFolder = findGitFolder(root);
  if (existsSync(join(gitFolder, "HEAD"))) return { root, gitFolder };
  return dirname(root) === root ? null : findPlace(dirname(root));
}

/** A project that has only installed the hooks does not count, since its own copy of them answers there. */
export function usesLineage({ root }: Place): boolean {
  return ["lineage.yaml", "lineage.yml", ".lineage/log"].some((name) => existsSync(join(root, name)));
}

/** For the few of Node's own modules that each take a tenth of an idle hook's time to load. */
export const loadBuiltIn: (name: string) => unknown = createRequire(process.execPath);

export function runGit({ root }: Place, ...args: string[]): string {
  const { execFileSync } = loadBuiltIn("node:child_process") as typeof import("node:child_process");
  return execFileSync("git", ["--no-optional-locks", ...args], {
    cwd: root,
    encoding: "utf8",
    stdio: "pipe",
    maxBuffer: 2 ** 28,
  });
}

/** A file's size and time, which change when it does. */
export function readStamp(path: string): string {
  try {
    const { size, mtimeMs } = lstatSync(path);
    return `${size} ${mtimeMs}`;
  } catch {
    return "deleted";
  }
}

export function sizeIn(stamp: string): number {
  return Number.parseInt(stamp, 10) || 0;
}
