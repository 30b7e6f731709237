/** Makes an entry for work done by hand, in its thread and with what git shows, and stores it. */
import type { Check } from "../core/check.ts";
import { pathMatcherOf } from "../core/gate/paths.ts";
import { type Entry, entryWithoutVisits, type LoggedEntry, reportsWork } from "../core/log/entry.ts";
import { newThreadId, threadIdOf, titleOf } from "../core/log/thread.ts";
import type { Report } from "../core/report.ts";
import { count, listed } from "../core/text.ts";
import { applyEdits, summaryEdit, writeEntry } from "../repo/landing/harness-files.ts";
import {
  hashCheckoutFiles,
  isWorkFile,
  listUncommittedFiles,
  measureDriftFrom,
  measureDriftSince,
} from "../repo/log/drift.ts";
import { commitToBranch } from "./branch-entry.ts";
import type { Checkout } from "./checkout.ts";
import { commitHandoff, type HandoffCommit } from "./commit.ts";
import { reportsHere, type Whereabouts } from "./core/which-thread.ts";

/** An entry lists at most this many files. More would be generated output. */
const MAX_FILES = 2000;

export interface NewEntry extends Pick<Entry, "kind" | "task" | "report"> {
  /** The log so far. */
  earlier: readonly LoggedEntry[];
  /** The newest report of its thread. */
  previous: LoggedEntry | undefined;
  here: Whereabouts;
  /** The checkout's files. */
  files: readonly string[];
  checks: readonly Check[];
}

export async function buildEntry(checkout: Checkout, given: NewEntry): Promise<Entry> {
  const { kind, task, report, earlier, previous, here } = given;
  const at = timeAfter(earlier);
  const seen = await readChanges(checkout, given);
  const carried =
    previous && kind === "amendment" ? [`The state and the reason are those of ${previous.path}.`] : [];
  return {
    ...entryWithoutVisits({ at, kind, task, report }, given.checks),
    thread: threadFor(given, at),
    session: here.session,
    writtenOn: here.branch ?? undefined,
    pickedUp: here.pickedUp?.path,
    reportsSeen: previous ? reportsHere(earlier, previous, here).length : 0,
    ...seen,
    remarks: [...seen.remarks, ...carried],
  };
}

function threadFor({ kind, task, report, earlier, previous }: NewEntry, at: string): string | undefined {
  if (task) return undefined;
  if (previous) return threadIdOf(previous);
  if (kind === "amendment") return undefined;
  const id = newThreadId(report.goal || at);
  return earlier.some((each) => threadIdOf(each) === id) ? newThreadId(at) : id;
}

export function pathsIn({ keep, verified }: Report): string[] {
  return [...new Set([...keep.flatMap(({ paths }) => paths), ...verified.flatMap(({ files }) => files)])];
}

/** The entry's files and blobs. They come from git, never from the author's report. */
async function readChanges(
  checkout: Checkout,
  { earlier, report, files }: NewEntry,
): Promise<Pick<Entry, "files" | "blobs" | "remarks" | "uncommitted">> {
  const { repository, config } = checkout;
  const uncommitted = (await listUncommittedFiles(repository)).filter((path) => isWorkFile(config, path));
  const newest = earlier.findLast(reportsWork);
  const changed = newest
    ? (await measureDriftSince(checkout, newest)).files
    : await listFirstWork(checkout, uncommitted);
  const watched = [...files.filter(pathMatcherOf(pathsIn(report))), ...uncommitted].slice(0, MAX_FILES);
  const blobs = await hashCheckoutFiles(repository, watched);
  const remark = `The checkout had ${count(uncommitted.length, "uncommitted file")}, which any test run included: ${listed(uncommitted, 10)}`;
  return {
    files: changed.slice(0, MAX_FILES),
    blobs: Object.fromEntries(watched.map((path) => [path, blobs[path] ?? ""])),
    remarks: uncommitted.length > 0 ? [remark] : [],
    uncommitted: uncommitted.length || undefined,
  };
}

/** A log's first entry has no other to measure from, so its work is what is uncommitted, or else the last commit. */
async function listFirstWork(checkout: Checkout, uncommitted: string[]): Promise<string[]> {
  const parent = uncommitted.length > 0 ? null : await checkout.repository.resolveCommit("HEAD^");
  return parent ? (await measureDriftFrom(checkout, parent)).files : uncommitted;
}

/**
 * Now, or just after the newest entry if that is later: the log is ordered by time, and another machine's
 * clock may be ahead.
 */
function timeAfter(earlier: readonly LoggedEntry[]): string {
  const newest = earlier.at(-1);
  return new Date(Math.max(Date.now(), newest ? Date.parse(newest.at) + 1 : 0)).toISOString();
}

/**
 * Null when the entry is left uncommitted, as was asked. Only the base's summary is rewritten: an entry is a new
 * file, so two branches that add nothing else always merge.
 */
export async function storeEntry(
  checkout: Checkout,
  entry: Entry,
  { earlier, here, commit }: Pick<NewEntry, "earlier" | "here"> & { commit?: boolean },
): Promise<HandoffCommit | null> {
  const { repository, config } = checkout;
  if (config.log === "branch") {
    const committed = await commitToBranch(checkout, entry);
    if (committed.sha === null) writeEntry(repository.root, entry, []);
    return committed;
  }
  const { path, entries } = writeEntry(repository.root, entry, earlier);
  const summary = here.isBase ? summaryEdit(config.notes, entries) : undefined;
  if (summary) applyEdits(repository.root, [summary]);
  return commit ? commitHandoff(checkout, titleOf(entry), path, summary) : null;
}
