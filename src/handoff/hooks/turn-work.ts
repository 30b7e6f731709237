/** Measures what one turn did: which of the changes since its snapshot are its own, and how large they are. */
import { existsSync, lstatSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type LoggedEntry, reportsWork } from "../../core/log/entry.ts";
import { oneLine } from "../../core/text.ts";
import type { Git } from "../../repo/git/git.ts";
import { isWorkFile, measureDriftSince } from "../../repo/log/drift.ts";
import { mask } from "../../system/secrets/mask.ts";
import type { Checkout } from "../checkout.ts";
import type { SessionWork } from "../core/session-work.ts";
import { type Place, readStamp, sizeIn } from "./place.ts";
import { type Changes, reflogOf } from "./snapshot.ts";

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
  const files = (await findOwnChanges(repository.git, place, changes))
    .filter((path) => isWorkFile(config, path))
    .filter((path) => until === undefined || readChangeTime(join(place.root, path)) <= until)
    .slice(0, MAX_FILES);
  if (files.length === 0) return null;

  const at = new Date(until ?? Date.now()).toISOString();
  const report = entries.findLast((entry) => reportsWork(entry) && entry.at >= before.at && entry.at <= at);
  const afterReport = report ? (await measureDriftSince(checkout, report)).files : [];
  const lines = await countChangedLines(repository.git, place, changes, files);
  const quote = (text: string): string => oneLine(mask(text), QUOTE_WIDTH);
  return {
    at,
    base: before.head,
    branch: await repository.git.readBranch(),
    files: files.map((path) => ({
      path,
      lines: Math.max(1, lines(path)),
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

/**
 * Git has no copy of a file that was new, or already had edits when the turn began. Such a file is measured by its
 * size, so that the earlier edits do not count.
 */
async function countChangedLines(
  git: Git,
  { root }: Place,
  { before }: Changes,
  files: readonly string[],
): Promise<(path: string) => number> {
  const diff = ["diff", "--numstat", "-z", "--no-renames", "--no-relative", before.head, "--"];
  const rows = before.head ? ((await git.runOrNull([...diff, ...files])) ?? "") : "";
  const counted = new Map<string, number>();
  for (const [, added, removed, path = ""] of rows.matchAll(/(\S+)\t(\S+)\t([^\0]*)\0/g))
    counted.set(path, Math.max(Number(added), Number(removed)) || 0);
  return (path) => {
    const file = join(root, path);
    if (!Object.hasOwn(before.stamps, path)) return counted.get(path) ?? countLines(file);
    return Math.round(Math.abs(sizeIn(readStamp(file)) - sizeIn(before.stamps[path] ?? "")) / BYTES_A_LINE);
  };
}

/** 0 for what is not a small text file. */
function countLines(file: string): number {
  const stat = lstatSync(file, { throwIfNoEntry: false });
  const text = stat?.isFile() && stat.size < 1_000_000 ? readFileSync(file, "latin1") : "";
  return text.includes("\0") ? 0 : text.split("\n").length - 1;
}

/** A reflog line for a commit that was made in this checkout, as opposed to fetched. */
const MADE_HERE = /^\w+ (\w+) .*\t(?:commit|cherry-pick|revert|am|[^:]*\(continue\))[ :]/gm;

/** The changed files, without those from commits that the turn only pulled, merged or checked out. */
async function findOwnChanges(git: Git, place: Place, { before, files, moved }: Changes): Promise<string[]> {
  if (moved.length === 0 || !before.head) return files;
  // Commit times are in whole seconds, so the reflog decides which commits were made here. With no reflog, a
  // commit in the turn's first second counts as the turn's.
  const reflog = existsSync(reflogOf(place))
    ? readFileSync(reflogOf(place)).toString("utf8", before.reflogBytes)
    : null;
  const madeHere = new Set([...(reflog ?? "").matchAll(MADE_HERE)].map(([, commit]) => commit));
  const began = Date.parse(before.at) - (reflog === null ? 1000 : 0);
  const log = await git.list([
    "log",
    "-z",
    "--no-show-signature",
    "--format=%H %at",
    `${before.head}..HEAD`,
    "--",
  ]);
  const own = log.flatMap((row) => {
    const [commit = "", seconds] = row.split(" ");
    return madeHere.has(commit) || Number(seconds) * 1000 > began ? [`${commit}\n`] : [];
  });
  const diff = [
    "diff-tree",
    "--stdin",
    "-r",
    "-c",
    "--root",
    "--no-commit-id",
    "--name-only",
    "--no-renames",
    "-z",
  ];
  const touched = new Set((await git.run(diff, { input: own.join("") })).split("\0"));
  const foreign = new Set(moved.filter((path) => !touched.has(path)));
  return files.filter((path) => !foreign.has(path));
}
