/** Gathers the facts for the exit checks on work done by hand. It only reads the user's checkout. */

import { lstatSync } from "node:fs";
import { join } from "node:path";
import { type FileChange, MAX_FILE_BYTES, MAX_NEW_FILES } from "../../core/gate/changes.ts";
import { type ExitCheck, type ExitFacts, type ExitResult, judgeExit } from "../../core/gate/exit.ts";
import { LOG_FOLDER, type LoggedEntry, reportsWork } from "../../core/log/entry.ts";
import { RECENT } from "../../core/log/summary.ts";
import { readText } from "../../system/text-file.ts";
import type { RepoContext } from "../context.ts";
import { findGitFolder, findUnfinishedOperation } from "../git/git-folder.ts";
import { createDriftCache, type Drift, isWorkFile, listUncommittedFiles } from "../log/drift.ts";
import { findKeptEdits } from "../log/kept-edits.ts";
import { emptyChange, readTrackedChanges } from "./changes.ts";
import { ContentScan } from "./content-scan.ts";

type ExitContext = Pick<RepoContext, "repository" | "config" | "log">;

/**
 * The caller supplies `tests`, since not every caller is allowed to run them. It is called last, because
 * files that the tests leave behind would look like uncommitted work.
 */
export async function checkExit(checkout: ExitContext, tests: () => Promise<ExitResult>): Promise<ExitCheck> {
  const { repository, config, log } = checkout;
  const entries = await log.readCurrent();
  const since = createDriftCache(checkout);
  const newest = await findNote(log.readCheckout(), entries, since);
  const drift = newest && (await since(newest));
  const kept = await findKeptEdits(checkout, entries, since);
  const operation = findUnfinishedOperation(findGitFolder(repository.root));
  const uncommitted = await listUncommittedFiles(repository);
  const exit = judgeExit({
    uncommitted: uncommitted.filter((path) => path !== config.notes && !path.startsWith(`${LOG_FOLDER}/`)),
    unshared: await findUncommittedEntry(checkout, entries.at(-1)),
    operation,
    changes: operation
      ? []
      : await readChangesSince(checkout, drift?.from ?? (await repository.resolveCommit("HEAD"))),
    exempt: config.exempt,
    kept,
    entries: entries.length,
    noted: newest && {
      path: newest.path,
      changedSince: drift?.files.filter((path) => isWorkFile(config, path)) ?? [],
    },
    tests: await tests(),
  });
  return exit;
}

/**
 * The entry that should cover the work. The log's branch also has entries about other branches and clones, so of
 * its last few the newest that does cover it is taken.
 */
async function findNote(
  inCheckout: readonly LoggedEntry[],
  entries: readonly LoggedEntry[],
  since: (entry: LoggedEntry) => Promise<Drift>,
): Promise<LoggedEntry | undefined> {
  const own = inCheckout.findLast(reportsWork);
  const later = entries.filter((entry) => entry.commit && reportsWork(entry) && entry.at > (own?.at ?? ""));
  const newestFirst = [...(own ? [own] : []), ...later].slice(-RECENT).reverse();
  for (const entry of newestFirst) {
    const { files, caveat } = await since(entry);
    if (files.length === 0 && caveat === null) return entry;
  }
  return newestFirst[0];
}

async function findUncommittedEntry(
  checkout: ExitContext,
  entry: LoggedEntry | undefined,
): Promise<ExitFacts["unshared"]> {
  if (!entry || entry.commit || (await checkout.repository.readFile("HEAD", entry.path))) return undefined;
  return { path: entry.path, ignored: await checkout.repository.isIgnored(entry.path) };
}

async function readChangesSince(
  { repository: { git, root }, config }: ExitContext,
  since: string | null,
): Promise<FileChange[]> {
  const changes = since === null ? [] : await readTrackedChanges(git, since);
  const untracked = await git.list(["ls-files", "-z", "--others", "--exclude-standard"]);
  // Conflict markers are searched for in all tracked files too: with no entry to measure from, the diff would
  // miss one that is already committed.
  const marked = ((await git.runOrNull(["grep", "-lzI", "-E", "^(<{7}|>{7}) "])) ?? "")
    .split("\0")
    .filter((path) => path && !changes.some((each) => each.path === path));
  for (const path of [...untracked, ...marked]) {
    const stat = lstatSync(join(root, path), { throwIfNoEntry: false });
    const change: FileChange = { ...emptyChange(path, "added"), bytes: stat?.size ?? 0 };
    changes.push(change);
    if (!stat?.isFile() || stat.size > MAX_FILE_BYTES || untracked.length > MAX_NEW_FILES) continue;
    const scan = new ContentScan(change);
    for (const [index, text] of (readText(join(root, path), path) ?? "").split(/\r?\n/).entries())
      scan.add(index + 1, text);
    scan.end();
  }
  return changes.filter(({ path }) => isWorkFile(config, path));
}
