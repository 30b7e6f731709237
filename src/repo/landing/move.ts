/**
 * A move of the base in the user's checkout, written down before it begins. Git changes the files, the
 * index and the branch one after another, so a kill or a full disk can leave the checkout in between.
 */
import { lstatSync, readFileSync, readlinkSync, rmSync, type Stats } from "node:fs";
import { join } from "node:path";
import { errorCode } from "../../system/input-error.ts";
import { readStored, store } from "../../system/stored.ts";
import type { Git } from "../git/git.ts";
import type { Repository } from "../repository.ts";

/** A harness file that the user has changed, with its blob in their index before the move and after it. */
export interface Bypassed {
  path: string;
  mode: string;
  before: string | null;
  /** What the index is given meanwhile: the file as it lands. */
  during: string;
  after: string;
}

export interface Move {
  checkout: string;
  base: string;
  from: string;
  to: string;
  /** Milliseconds since the epoch. */
  began: number;
  bypassed: Bypassed[];
  /** What the user has committed since a kill. It is theirs, whatever the move had done to it. */
  spared?: readonly string[];
}

/** File times are coarser than the clock. */
export const TIME_SLACK_MS = 50;
/** A move takes the index's lock and writes its files within this time. What comes later is the user's. */
export const MOVE_MS = 10_000;

const moveFile = ({ records }: Repository): string => join(records, "move.json");

export function noteMove(repository: Repository, move: Move): void {
  store("move", moveFile(repository), move);
}

export function unfinishedMove(repository: Repository): Move | undefined {
  return readStored("move", moveFile(repository));
}

export function forgetMove(repository: Repository): void {
  rmSync(moveFile(repository), { force: true });
}

export async function stage(git: Git, { path, mode }: Bypassed, blob: string | null): Promise<void> {
  await git.run([
    "update-index",
    ...(blob ? ["--add", "--cacheinfo", mode, blob, path] : ["--force-remove", "--", path]),
  ]);
}

/** Puts back what a move that failed had begun to write. What the user has written stays. */
export async function undoFiles(repository: Repository, move: Move): Promise<void> {
  const { checkout, from, to } = move;
  const git = repository.gitIn(checkout);
  const paths = (await git.changedBetween(from, to)).filter(
    (path) => !move.spared?.includes(path) && !move.bypassed.some((each) => each.path === path),
  );
  const unstaged = new Set(await git.list(["diff-index", "--cached", "--name-only", "-z", to, "--"]));
  const old = await repository.blobsAt(from, paths);
  const written: string[] = [];
  for (const path of paths) if (await wasWrittenBy(git, move, path)) written.push(path);

  await git.onPaths(
    ["reset", "-q", from],
    paths.filter((path) => !unstaged.has(path)),
  );
  for (const path of written) rmSync(join(checkout, path), { force: true });
  const restored = written.filter((path) => path in old);
  if (restored.length > 0)
    await git.run(["checkout-index", "-q", "-u", "-z", "--stdin"], { input: restored.join("\0") });
}

/** Git removes a file and then writes it anew, so it may be missing, or only begun. */
async function wasWrittenBy(git: Git, { to, began }: Move, path: string): Promise<boolean> {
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
  // The user's deleting the last lines of a file looks just like its being half-written.
  const mayBePartial = stat.ctimeMs < began + MOVE_MS;
  return ok && (mayBePartial ? stdout.subarray(0, found.length) : stdout).equals(found);
}
