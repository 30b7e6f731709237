/**
 * How the checkout stood when a session's turn began or ended, so that a stop can tell whether that turn
 * changed anything. It runs at every turn, so it loads nothing of the rest of Lineage.
 */
import { execFileSync } from "node:child_process";
import { lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { HookEvent } from "./event.ts";

/** Claude Code deletes a session's transcript after this long. */
const KEPT_MS = 30 * 86_400_000;

interface Snapshot {
  at: string;
  head: string;
  /** The size and time of each uncommitted file. */
  stamps: Record<string, string>;
}

export interface Changes {
  /** When the last snapshot was taken. Null when the session has none. */
  since: string | null;
  files: string[];
}

function git(directory: string, ...args: string[]): string {
  return execFileSync("git", ["--no-optional-locks", ...args], {
    cwd: directory,
    encoding: "utf8",
    stdio: "pipe",
    maxBuffer: 2 ** 28,
  });
}

/** Takes a new snapshot for the session, and returns what differs from its last. */
export function takeSnapshot({ directory, session, source }: HookEvent): Changes {
  const [root = "", gitFolder = "", head = ""] = git(
    directory,
    "rev-parse",
    "--show-toplevel",
    "--absolute-git-dir",
    "--revs-only",
    "HEAD",
  ).split("\n");
  const stampOf = (path: string): string => {
    const stat = lstatSync(join(root, path), { throwIfNoEntry: false });
    return stat ? `${stat.size} ${stat.mtimeMs}` : "deleted";
  };
  const uncommitted = git(root, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
    .split("\0")
    .filter(Boolean)
    .map((row) => row.slice(3));
  const file = join(gitFolder, "lineage", "sessions", `${session.replace(/[^\w-]/g, "_")}.json`);
  const last = read(file);
  const stamps = Object.fromEntries(uncommitted.map((path) => [path, stampOf(path)]));
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, JSON.stringify({ at: new Date().toISOString(), head, stamps } satisfies Snapshot));
  if (source === "startup") forgetOld(dirname(file));
  if (!last) return { since: null, files: [] };

  const committed =
    last.head === head || !head
      ? ""
      : last.head
        ? git(root, "diff-tree", "-r", "--name-only", "-z", last.head, head, "--")
        : git(root, "ls-tree", "-r", "--name-only", "-z", head);
  // A file that was only committed keeps its stamp, and has not changed.
  const suspects = new Set([
    ...Object.keys(last.stamps),
    ...uncommitted,
    ...committed.split("\0").filter(Boolean),
  ]);
  return { since: last.at, files: [...suspects].filter((path) => last.stamps[path] !== stampOf(path)) };
}

function read(file: string): Snapshot | null {
  try {
    return JSON.parse(readFileSync(file, "utf8")) as Snapshot;
  } catch {
    return null;
  }
}

function forgetOld(folder: string): void {
  for (const path of readdirSync(folder).map((name) => join(folder, name))) {
    if (lstatSync(path).mtimeMs < Date.now() - KEPT_MS) rmSync(path, { force: true });
  }
}
