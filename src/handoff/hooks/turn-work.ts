/** Measures what one turn did: which of the changes since its snapshot are its own, and how large they are. */
import { existsSync, lstatSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type LoggedEntry, reportsWork } from "../../core/log/entry.ts";
import { oneLine } from "../../core/text.ts";
import { hashCheckoutFiles, isWorkFile, measureDriftSince } from "../../repo/log/drift.ts";
import type { Repository } from "../../repo/repository.ts";
import { mask } from "../../system/secrets/mask.ts";
import type { Checkout } from "../checkout.ts";
import type { SessionWork } from "../core/session-work.ts";
import { findBroughtIn } from "./brought-in.ts";
import { type Place, readStamp, sizeIn } from "./place.ts";
import type { Changes } from "./snapshot.ts";

const BYTES_A_LINE = 40;
const QUOTE_WIDTH = 240;
/** More would be generated output. */
const MAX_FILES = 500;

export interface Turn {
  changes: Changes;
  requests: readonly string[];
  words: string;
  /** For a turn that had no stop, when its last tool ran. Later changes are somebody else's. */
  until?: number;
}

/** Null when the turn changed none of the project's own files. */
export async function measureTurn(
  checkout: Checkout,
  place: Place,
  entries: readonly LoggedEntry[],
  { changes, requests, words, until }: Turn,
): Promise<SessionWork | null> {
  const { repository, config } = checkout;
  const { before } = changes;
  const broughtIn = await findBroughtIn(repository, place, entries, changes);
  const files = changes.files
    .filter((path) => !broughtIn.has(path) && isWorkFile(config, path))
    .filter((path) => until === undefined || readChangeTime(join(place.root, path)) <= until)
    .slice(0, MAX_FILES);
  if (files.length === 0) return null;

  const at = new Date(until ?? Date.now()).toISOString();
  const report = entries.findLast((entry) => reportsWork(entry) && entry.at >= before.at && entry.at <= at);
  const afterReport = report ? (await measureDriftSince(checkout, report)).files : [];
  const lines = await countChangedLines(repository, changes, files);
  const quote = (text: string): string => oneLine(mask(text), QUOTE_WIDTH);
  return {
    at,
    base: before.head,
    branch: await repository.git.readBranch(),
    files: files.map((path) => ({
      path,
      lines: lines(path),
      changedAt: afterReport.includes(path) ? at : before.at,
    })),
    requests: requests.map(quote),
    words: quote(words),
  };
}

/** For a deleted file, the time of the nearest folder that exists. */
function readChangeTime(path: string): number {
  return existsSync(path) ? lstatSync(path).ctimeMs : readChangeTime(dirname(path));
}

/** A row of `--numstat -z`. That of a renamed file has its old path too. */
const COUNT_ROW = /(\S+)\t(\S+)\t(?:\0([^\0]*)\0)?([^\0]*)\0/g;

/**
 * A file that was only moved, or put back as it was committed, has no lines, and any other has at least one. Git has no
 * copy of a file that already had edits when the turn began, so that is measured by its size.
 */
async function countChangedLines(
  repository: Repository,
  { before, after }: Changes,
  files: readonly string[],
): Promise<(path: string) => number> {
  const diff = ["diff", "--numstat", "-z", "--find-renames", "--no-relative", before.head, "--"];
  const rows = before.head ? ((await repository.git.runOrNull([...diff, ...files])) ?? "") : "";
  const counted = new Map<string, number>();
  for (const [, added, removed, from, path = ""] of rows.matchAll(COUNT_ROW)) {
    counted.set(path, Math.max(Number(added), Number(removed)) || (from ? 0 : 1));
    if (from) counted.set(from, 0);
  }
  const moved = await listMoved(repository, before.head, files);
  return (path) => {
    const file = join(repository.root, path);
    if (moved.includes(path)) return 0;
    if (!Object.hasOwn(before.stamps, path)) return counted.get(path) ?? (countLines(file) || 1);
    if (!counted.has(path) && !Object.hasOwn(after.stamps, path)) return 0;
    const bytes = Math.abs(sizeIn(readStamp(file)) - sizeIn(before.stamps[path] ?? ""));
    return Math.round(bytes / BYTES_A_LINE) || 1;
  };
}

/** Both paths of each file that was moved unchanged. Git's diff sees such a move only once it is staged. */
async function listMoved(repository: Repository, head: string, files: readonly string[]): Promise<string[]> {
  const gone = files.filter((path) => !existsSync(join(repository.root, path)));
  if (!head || gone.length === 0) return [];
  const now = Object.entries(await hashCheckoutFiles(repository, files));
  return Object.entries(await repository.readBlobIds(head, gone)).flatMap(([from, blob]) => {
    const [to] = now.find(([, each]) => each === blob) ?? [];
    return to ? [from, to] : [];
  });
}

/** 0 for what is not a small text file. */
function countLines(file: string): number {
  const stat = lstatSync(file, { throwIfNoEntry: false });
  const text = stat?.isFile() && stat.size < 1_000_000 ? readFileSync(file, "latin1") : "";
  return text.includes("\0") ? 0 : text.split("\n").length - 1;
}
