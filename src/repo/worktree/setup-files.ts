/**
 * Tells the untracked files that set-up made in a worktree, such as `node_modules/` or a copied `.env`, from
 * those that an agent or a test left there. Set-up's files survive cleaning, and never enter a commit.
 */
import { createHash } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Git } from "../git/git.ts";
import { ensureSafePath, removeTree } from "./untrusted.ts";

/** Stored as part of a worktree's state. */
export interface SetupFiles {
  /** The untracked paths that set-up made. A folder ends in "/". */
  made: string[];
  /** A hash of each watched file among them. A file that no longer matches its hash counts as an agent's. */
  digests: Record<string, string>;
}

/** With more untracked files than this, wholly untracked folders are recorded in place of their files. */
const MAX_LISTED_FILES = 500;
const MAX_WATCHED_BYTES = 1_000_000;

/**
 * Takes every untracked or ignored path in the worktree to be set-up's. Each file is hashed, so that an edit to it
 * is noticed.
 */
export async function scanSetupFiles(git: Git): Promise<SetupFiles> {
  const rows = await git.list(["status", "--porcelain", "-z", "--ignored=matching", "--untracked-files=all"]);
  const withStatus = (status: string): string[] =>
    rows.filter((row) => row.startsWith(status)).map((row) => row.slice(3));
  const untracked =
    withStatus("??").length > MAX_LISTED_FILES
      ? await git.list(["ls-files", "-z", "--others", "--exclude-standard", "--directory"])
      : withStatus("??");
  const made = [...withStatus("!!"), ...untracked];
  const watched = made.filter((path) => !path.endsWith("/"));
  return {
    made,
    digests: Object.fromEntries(watched.map((path) => [path, hashFile(join(git.directory, path))])),
  };
}

export function findEditedSetupFiles(folder: string, { digests }: SetupFiles): string[] {
  return Object.entries(digests).flatMap(([path, digest]) =>
    hashFile(join(folder, path)) === digest ? [] : [path],
  );
}

/** Empty for a file that is missing or too large to watch. */
function hashFile(file: string): string {
  const stat = statSync(file, { throwIfNoEntry: false });
  if (!stat?.isFile() || stat.size > MAX_WATCHED_BYTES) return "";
  return createHash("sha256").update(readFileSync(file)).digest("hex");
}

/** A path as a gitignore pattern that matches nothing else. */
export function patternOf(path: string): string {
  return `/${path.replace(/[\\*?[ ]/g, "\\$&")}`;
}

/** Runs `git clean`, sparing what matches `patterns`. Returns the paths that it removed, or would remove. */
export async function cleanExcept(git: Git, flags: string, patterns: readonly string[]): Promise<string[]> {
  const excludes = patterns.map((pattern) => `--exclude=${pattern}`);
  const clean = ["-c", "core.quotePath=false", "clean", flags, ...excludes];
  const pathsIn = (output: string): string[] =>
    output.split("\n").flatMap((line) => /^(?:Removing|Would remove) (.*)/.exec(line)?.[1] ?? []);
  const { ok, stdout } = await git.attempt(clean);
  if (ok) return pathsIn(stdout.toString());
  // Git cannot empty a folder that is read-only.
  const left = pathsIn(await git.run([...clean, "--dry-run"]));
  for (const path of left) removeTree(ensureSafePath(git.directory, path));
  return [...pathsIn(stdout.toString()), ...left, ...pathsIn(await git.run(clean))];
}
