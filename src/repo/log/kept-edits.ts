/** Finds the kept files that were deleted or edited in the user's checkout, with nothing in the log to answer for it. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { answersForEdit, type KeptEdits, statementsOf } from "../../core/gate/kept.ts";
import { pathMatcherOf } from "../../core/gate/paths.ts";
import type { LoggedEntry } from "../../core/log/entry.ts";
import { openItemsOf, type StandingKeep } from "../../core/log/standing.ts";
import { createDriftCache, type Drift, type DriftContext, listUncommittedFiles } from "./drift.ts";

type DriftSince = (entry: LoggedEntry) => Promise<Drift>;

/** Each open keep, whether or not its files have changed. */
export async function findKeptEdits(
  checkout: DriftContext,
  entries: readonly LoggedEntry[],
  since: DriftSince = createDriftCache(checkout),
): Promise<KeptEdits[]> {
  const found: KeptEdits[] = [];
  for (const keep of openItemsOf(entries).keeps) {
    const changed = await listChanged(checkout, statementsOf(entries, keep), since);
    const deleted = [...changed.keys()].filter((path) => !existsSync(join(checkout.repository.root, path)));
    const edited: string[] = [];
    for (const [path, stated] of changed) {
      const later = entries.slice(entries.indexOf(stated) + 1);
      if (!deleted.includes(path) && !(await isCovered(later, keep, path, since))) edited.push(path);
    }
    found.push({ keep, deleted, edited });
  }
  return found;
}

/**
 * The files that differ from when they were first kept, each with the entry that kept it. So stating a keep again
 * hides nothing. A file that was added since, under a kept glob, was never kept.
 */
async function listChanged(
  checkout: DriftContext,
  statements: readonly { entry: LoggedEntry; paths: string[] }[],
  since: DriftSince,
): Promise<Map<string, LoggedEntry>> {
  const changed = new Map<string, LoggedEntry>();
  const settled: ((path: string) => boolean)[] = [];
  for (const { entry, paths } of statements) {
    const isNamed = pathMatcherOf(paths);
    const { from, files } = await since(entry);
    const named = files.filter((path) => isNamed(path) && !settled.some((wasKept) => wasKept(path)));
    const suspects =
      entry.commit && from && named.length > 0 ? await withoutUnmerged(checkout, from, named) : named;
    const committed =
      from && suspects.length > 0 ? await checkout.repository.readBlobIds(from, suspects) : {};
    const existed = (path: string): boolean => Boolean(entry.blobs[path] ?? committed[path]);
    for (const path of suspects.filter(existed)) changed.set(path, entry);
    settled.push((path) => isNamed(path) && (!files.includes(path) || existed(path)));
  }
  return changed;
}

/** The log's branch has keeps from other branches. A file that only that branch changed was not edited here. */
async function withoutUnmerged(
  { repository }: DriftContext,
  commit: string,
  files: string[],
): Promise<string[]> {
  const fork = await repository.findMergeBase(commit, "HEAD");
  if (!fork || fork === commit) return files;
  const log = [
    "log",
    "--name-only",
    "-z",
    "--no-renames",
    "--no-show-signature",
    "--format=",
    `${fork}..HEAD`,
    "--",
  ];
  const touched = new Set([...(await repository.git.list(log)), ...(await listUncommittedFiles(repository))]);
  return files.filter((path) => touched.has(path));
}

/** A decision covers the file as it then was, and no later edit. */
async function isCovered(
  entries: readonly LoggedEntry[],
  keep: StandingKeep,
  path: string,
  since: DriftSince,
): Promise<boolean> {
  const answer = entries.findLast((entry) => answersForEdit(entry, keep, path));
  return answer !== undefined && !(await since(answer)).files.includes(path);
}
