/**
 * How the checkout stood when a session's turn began or ended, so that a stop can tell whether that turn
 * changed anything. It runs at every turn, so it loads nothing of the rest of Lineage.
 */
import { execFileSync } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { HookEvent } from "./event.ts";

/** Claude Code deletes a session's transcript after this long. */
const KEPT_MS = 30 * 86_400_000;

const HEAD_ROW = /^# branch\.oid ([0-9a-f]+)$/;
/** A changed, an unmerged or an untracked file, whose path follows a fixed number of fields. */
const FILE_ROW = /^(?:1(?: \S+){7}|u(?: \S+){9}|\?) (.*)/s;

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

/** Starting git costs a good part of an idle hook's time, so it is not asked what the disk can tell. */
function rootAbove(directory: string): string {
  if (existsSync(join(directory, ".git"))) return directory;
  return git(directory, "rev-parse", "--show-toplevel").trimEnd();
}

function gitFolderIn(root: string): string {
  const usual = join(root, ".git");
  return lstatSync(usual).isDirectory() ? usual : git(root, "rev-parse", "--absolute-git-dir").trimEnd();
}

/** Takes a new snapshot for the session, and returns what differs from its last. */
export function takeSnapshot({ directory, session, source }: HookEvent): Changes {
  const root = rootAbove(directory);
  const rows = git(
    root,
    "status",
    "--porcelain=v2",
    "--branch",
    "--no-ahead-behind",
    "-z",
    "--no-renames",
    "--untracked-files=all",
  ).split("\0");
  const head = rows.map((row) => HEAD_ROW.exec(row)?.[1]).find(Boolean) ?? "";
  const uncommitted = rows.flatMap((row) => FILE_ROW.exec(row)?.[1] ?? []);
  const stampOf = (path: string): string => {
    const stat = lstatSync(join(root, path), { throwIfNoEntry: false });
    return stat ? `${stat.size} ${stat.mtimeMs}` : "deleted";
  };
  const file = join(gitFolderIn(root), "lineage", "sessions", `${session.replace(/[^\w-]/g, "_")}.json`);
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
