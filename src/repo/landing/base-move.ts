/**
 * The record of a fast-forward in the user's checkout, written before it starts, and the means to undo one.
 * Git updates the files, the index and the branch in turn, so a kill or a full disk can leave the checkout
 * half-way.
 */
import { lstatSync, readFileSync, readlinkSync, rmSync, type Stats } from "node:fs";
import { join } from "node:path";
import { errorCode } from "../../system/input-error.ts";
import { readStored, writeStored } from "../../system/stored.ts";
import type { Git } from "../git/git.ts";
import type { Repository } from "../repository.ts";

/**
 * The backlog or the notes file, when the user has uncommitted changes in it and the merge must leave their
 * copy alone. `before`, `during` and `after` are its blob ids in the user's index at each stage of the move.
 */
export interface BypassedFile {
  path: string;
  mode: string;
  /** Null when the index did not have the file. */
  before: string | null;
  /** The file as it lands, which makes git skip the working copy. */
  during: string;
  /** The file as it lands or, if the user had staged changes, their version with the landing's edit. */
  after: string;
}

export interface BaseMove {
  checkout: string;
  base: string;
  from: string;
  to: string;
  /** Milliseconds since the epoch. */
  began: number;
  bypassed: BypassedFile[];
  /** The files that the user has committed since the move was interrupted. Recovery leaves them alone. */
  spared?: readonly string[];
}

/** File timestamps can lag the system clock by this much. */
export const TIME_SLACK_MS = 50;
/** A move locks the index and writes its files within this time. Anything later is the user's doing. */
export const MAX_MOVE_MS = 10_000;

const moveFile = ({ records }: Repository): string => join(records, "move.json");

export function recordMove(repository: Repository, move: BaseMove): void {
  writeStored("move", moveFile(repository), move);
}

export function readUnfinishedMove(repository: Repository): BaseMove | undefined {
  return readStored("move", moveFile(repository));
}

export function deleteMoveRecord(repository: Repository): void {
  rmSync(moveFile(repository), { force: true });
}

/** Sets a file's entry in the index to this blob, or removes it for null. The working file is untouched. */
export async function stageBlob(git: Git, { path, mode }: BypassedFile, blob: string | null): Promise<void> {
  await git.run([
    "update-index",
    ...(blob ? ["--add", "--cacheinfo", mode, blob, path] : ["--force-remove", "--", path]),
  ]);
}

/** Restores the files and index entries that an interrupted move had changed. The user's own edits stay. */
export async function undoFiles(repository: Repository, move: BaseMove): Promise<void> {
  const { checkout, from, to } = move;
  const git = repository.gitIn(checkout);
  const paths = (await git.listChanged(from, to)).filter(
    (path) => !move.spared?.includes(path) && !move.bypassed.some((each) => each.path === path),
  );
  const unstaged = new Set(await git.list(["diff-index", "--cached", "--name-only", "-z", to, "--"]));
  const old = await repository.readBlobIds(from, paths);
  const written: string[] = [];
  for (const path of paths) if (await wasWrittenBy(git, move, path)) written.push(path);

  await git.runOnPaths(
    ["reset", "-q", from],
    paths.filter((path) => !unstaged.has(path)),
  );
  for (const path of written) rmSync(join(checkout, path), { force: true });
  const restored = written.filter((path) => path in old);
  if (restored.length > 0)
    await git.run(["checkout-index", "-q", "-u", "-z", "--stdin"], { input: restored.join("\0") });
}

/**
 * Whether the file is as the move left it, and not the user's edit. Git deletes a file and then writes it
 * anew, so the move may have left it missing, partly written or complete.
 */
async function wasWrittenBy(git: Git, { to, began }: BaseMove, path: string): Promise<boolean> {
  const full = join(git.directory, path);
  let stat: Stats;
  try {
    stat = lstatSync(full);
  } catch (error) {
    return errorCode(error) === "ENOENT";
  }
  if (stat.isDirectory() || stat.ctimeMs < began - TIME_SLACK_MS) return false;
  const found = stat.isSymbolicLink() ? readlinkSync(full, "buffer") : readFileSync(full);
  const { ok, stdout } = await git.attempt(["cat-file", "--filters", `${to}:${path}`]);
  // A partly written file looks the same as one whose last lines the user deleted. Only its time tells them
  // apart.
  const mayBePartial = stat.ctimeMs < began + MAX_MOVE_MS;
  return ok && (mayBePartial ? stdout.subarray(0, found.length) : stdout).equals(found);
}
