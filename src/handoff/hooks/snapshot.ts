/**
 * The checkout's state when a session's turn begins or ends, from which the hooks tell what the turn changed. It is
 * taken at every turn, so it loads little.
 */
import { existsSync, lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { findCommonGitFolder } from "../../project/config/wrap.ts";
import { loadBuiltIn, type Place, readStamp, runGit } from "./place.ts";

/** Beyond these limits a file is not hashed, and only its size and modification time are compared. */
const MAX_HASHED = { files: 500, bytes: 1_000_000 };

const MAX_STASHES = 5;

const HEAD_ROW = /^# branch\.oid ([0-9a-f]+)$/;
/** A changed, an unmerged or an untracked file, whose path follows a fixed number of fields. */
const FILE_ROW = /^(?:1(?: \S+){7}|u(?: \S+){9}|\?) (.*)/s;

export interface Snapshot {
  at: string;
  /** Empty before the first commit. */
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
  /** The commits of the newest stashes. */
  stashes?: string[];
  /** For each of them that the session made, the files that already had edits when that turn began. */
  ownStashes?: Record<string, string[]>;
}

/** What differs between two snapshots. */
export interface Changes {
  before: Snapshot;
  after: Snapshot;
  files: string[];
  /** Those of the files that differ only because HEAD has moved. */
  moved: string[];
}

export function reflogOf({ gitFolder }: Place): string {
  return join(gitFolder, "logs", "HEAD");
}

/** `changes` is null when there is no snapshot `before`, or no file differs from it. */
export function takeSnapshot(
  place: Place,
  before: Snapshot | null,
): { snapshot: Snapshot; changes: Changes | null } {
  const { root } = place;
  const rows = runGit(
    place,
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
  const stamps = Object.fromEntries(uncommitted.map((path) => [path, readStamp(join(root, path))]));
  const isUntouched = (path: string): boolean =>
    before?.stamps[path] === (Object.hasOwn(stamps, path) ? stamps[path] : readStamp(join(root, path)));
  const readDigest = (path: string): string =>
    isUntouched(path) ? (before?.digests[path] ?? "") : hashFile(join(root, path));
  const digests = Object.fromEntries(
    uncommitted.slice(0, MAX_HASHED.files).map((path) => [path, readDigest(path)]),
  );
  const reflogBytes = lstatSync(reflogOf(place), { throwIfNoEntry: false })?.size ?? 0;
  const snapshot = {
    at: new Date().toISOString(),
    head,
    stamps,
    digests,
    reflogBytes,
    stashes: listStashes(place),
  };
  if (!before) return { snapshot, changes: null };

  const candidates = new Set([
    ...Object.keys(before.stamps),
    ...uncommitted,
    ...listCommitted(place, before.head, head),
  ]);
  // A file that was only committed keeps its stamp, and has not changed.
  const isSame = (path: string): boolean =>
    isUntouched(path) ||
    (Boolean(before.digests[path]) && before.digests[path] === (digests[path] ?? readDigest(path)));
  const files = [...candidates].filter((path) => !isSame(path));
  const moved = files.filter((path) => !Object.hasOwn(stamps, path) && !Object.hasOwn(before.stamps, path));
  return { snapshot, changes: files.length > 0 ? { before, after: snapshot, files, moved } : null };
}

/** The `ownStashes` of `after`. `isOwnTurn` says whether the session may have made the stashes that are new in it. */
export function findOwnStashes(
  before: Snapshot,
  after: Snapshot,
  isOwnTurn: boolean,
): Record<string, string[]> {
  const own: Record<string, string[]> = {};
  for (const stash of after.stashes ?? []) {
    const isNew = isOwnTurn && !before.stashes?.includes(stash);
    const older = isNew ? Object.keys(before.stamps) : before.ownStashes?.[stash];
    if (older) own[stash] = older;
  }
  return own;
}

function listStashes({ root }: Place): string[] {
  const reflog = join(findCommonGitFolder(root), "logs/refs/stash");
  const rows = existsSync(reflog) ? readFileSync(reflog, "latin1").trim().split("\n") : [];
  return rows.slice(-MAX_STASHES).flatMap((row) => row.split(" ")[1] ?? []);
}

function listCommitted(place: Place, from: string, to: string): string[] {
  if (from === to || !to) return [];
  const args = from
    ? ["diff-tree", "-r", "--name-only", "-z", from, to, "--"]
    : ["ls-tree", "-r", "--name-only", "-z", to];
  try {
    return runGit(place, ...args)
      .split("\0")
      .filter(Boolean);
  } catch {
    // The older commit has been pruned since, as after a rebase.
    return [];
  }
}

/** Empty for what is not a small, readable file. */
function hashFile(path: string): string {
  const { createHash } = loadBuiltIn("node:crypto") as typeof import("node:crypto");
  try {
    const stat = lstatSync(path);
    if (!stat.isFile() || stat.size > MAX_HASHED.bytes) return "";
    return createHash("sha256").update(String(stat.mode)).update(readFileSync(path)).digest("base64");
  } catch {
    return "";
  }
}
