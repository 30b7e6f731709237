/**
 * Records the checkout's state when a session's turn begins or ends, so that the stop hook can tell what the
 * turn changed. It runs at every turn, so it imports nothing else of Lineage.
 */
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { HookEvent } from "./event.ts";

/** Snapshots are kept as long as Claude Code keeps a session's transcript. */
const KEPT_MS = 30 * 86_400_000;

/** Beyond these limits a file is not hashed, and only its size and modification time are compared. */
const MAX_HASHED = { files: 500, bytes: 1_000_000 };

const HEAD_ROW = /^# branch\.oid ([0-9a-f]+)$/;
/** A changed, an unmerged or an untracked file, whose path follows a fixed number of fields. */
const FILE_ROW = /^(?:1(?: \S+){7}|u(?: \S+){9}|\?) (.*)/s;

/** A snapshot of another version counts as none. */
const VERSION = 1;

interface Snapshot {
  version: number;
  at: string;
  head: string;
  /** The size and time of each uncommitted file. */
  stamps: Record<string, string>;
  /**
   * The hash of each uncommitted file. It is computed only when the stamp changes, so an idle hook reads no
   * file.
   */
  digests: Record<string, string>;
  /** The length of HEAD's reflog. */
  reflogBytes: number;
}

export interface TurnChanges {
  /** When the last snapshot was taken. Null when the session has none. */
  since: string | null;
  files: string[];
  /** When HEAD has moved: from where, and the files that differ for that reason alone. */
  moved?: { from: string; files: string[]; reflog: string; reflogBytes: number };
}

function runGit(directory: string, ...args: string[]): string {
  return execFileSync("git", ["--no-optional-locks", ...args], {
    cwd: directory,
    encoding: "utf8",
    stdio: "pipe",
    maxBuffer: 2 ** 28,
  });
}

/** Looks for .git before asking git, since starting git is a good part of an idle hook's time. */
function findRoot(directory: string): string {
  if (existsSync(join(directory, ".git"))) return directory;
  return runGit(directory, "rev-parse", "--show-toplevel").trimEnd();
}

function findGitFolder(root: string): string {
  const usual = join(root, ".git");
  return lstatSync(usual).isDirectory() ? usual : runGit(root, "rev-parse", "--absolute-git-dir").trimEnd();
}

/** Takes a new snapshot for the session, and returns what differs from its last. */
export function takeSnapshot({ directory, session, source }: HookEvent): TurnChanges {
  const root = findRoot(directory);
  const rows = runGit(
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
  const readStamp = (path: string): string => {
    const stat = lstatSync(join(root, path), { throwIfNoEntry: false });
    return stat ? `${stat.size} ${stat.mtimeMs}` : "deleted";
  };
  const gitFolder = findGitFolder(root);
  const file = join(gitFolder, "lineage", "sessions", `${session.replace(/[^\w-]/g, "_")}.json`);
  const last = readSnapshot(file);
  const stamps = Object.fromEntries(uncommitted.map((path) => [path, readStamp(path)]));
  const readDigest = (path: string): string =>
    last?.stamps[path] === readStamp(path) ? (last.digests[path] ?? "") : hashFile(join(root, path));
  const digests = Object.fromEntries(
    uncommitted.slice(0, MAX_HASHED.files).map((path) => [path, readDigest(path)]),
  );
  const reflog = join(gitFolder, "logs", "HEAD");
  const reflogBytes = lstatSync(reflog, { throwIfNoEntry: false })?.size ?? 0;
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(
    file,
    JSON.stringify({
      version: VERSION,
      at: new Date().toISOString(),
      head,
      stamps,
      digests,
      reflogBytes,
    } satisfies Snapshot),
  );
  if (source === "startup") removeOldSnapshots(dirname(file));
  if (!last) return { since: null, files: [] };

  const committed =
    last.head === head || !head
      ? ""
      : last.head
        ? runGit(root, "diff-tree", "-r", "--name-only", "-z", last.head, head, "--")
        : runGit(root, "ls-tree", "-r", "--name-only", "-z", head);
  // A file that was only committed keeps its stamp, and has not changed.
  const candidates = new Set([
    ...Object.keys(last.stamps),
    ...uncommitted,
    ...committed.split("\0").filter(Boolean),
  ]);
  const isSame = (path: string): boolean =>
    last.stamps[path] === readStamp(path) ||
    (Boolean(last.digests[path]) && last.digests[path] === (digests[path] ?? readDigest(path)));
  const files = [...candidates].filter((path) => !isSame(path));
  if (!committed || !last.head) return { since: last.at, files };
  const clean = files.filter((path) => !Object.hasOwn(stamps, path) && !Object.hasOwn(last.stamps, path));
  return {
    since: last.at,
    files,
    moved: { from: last.head, files: clean, reflog, reflogBytes: last.reflogBytes },
  };
}

/** Empty for what is not a small, readable file. */
function hashFile(path: string): string {
  try {
    const stat = lstatSync(path);
    if (!stat.isFile() || stat.size > MAX_HASHED.bytes) return "";
    return createHash("sha256").update(String(stat.mode)).update(readFileSync(path)).digest("base64");
  } catch {
    return "";
  }
}

function readSnapshot(file: string): Snapshot | null {
  try {
    const snapshot = JSON.parse(readFileSync(file, "utf8")) as Snapshot;
    return snapshot.version === VERSION ? snapshot : null;
  } catch {
    return null;
  }
}

function removeOldSnapshots(folder: string): void {
  for (const path of readdirSync(folder).map((name) => join(folder, name))) {
    if (lstatSync(path).mtimeMs < Date.now() - KEPT_MS) rmSync(path, { force: true });
  }
}
