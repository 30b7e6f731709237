/** The work log as the checkout has it, newest first, beside what has changed in the checkout since. */
import type { LoggedEntry } from "../../../core/log/entry.ts";
import { searchEntries } from "../../../core/log/search.ts";
import { openItemsOf, type StandingKeep, type StandingWait } from "../../../core/log/standing.ts";
import { titleOf, unfinishedOf } from "../../../core/log/thread.ts";

/** The log that `lineage pickup` reads, and what was wrong with it at that read. */
export interface CheckoutLog {
  /** Oldest first. */
  entries: readonly LoggedEntry[];
  faults: readonly string[];
}

/** The parts of a pick-up that the page shows. */
export interface CheckoutComparison {
  entry: { path: string; later: number } | null;
  drift: { commits: { sha: string; subject: string }[]; files: string[]; caveat: string | null };
  stale: { id: string; fact: string; files: string[] }[];
  keep: (StandingKeep & { changed: string[]; deleted: string[] })[];
  waiting_on: StandingWait[];
}

export interface EntriesQuery {
  /** Counts from 1. */
  page?: number;
  search?: string;
  /** Keeps the newest entry of each piece of work that is not done. */
  only?: "unfinished";
  /** An entry's name. The page that holds it is given, whatever `page` says. */
  entry?: string;
}

export interface EntriesPage {
  entries: LoggedEntry[];
  /** How many entries match, on all pages. */
  total: number;
  page: number;
  pages: number;
  /** How many pieces of work in the whole log are not done. */
  unfinished: number;
  /** Whether the query names an entry that the log does not have. */
  unknownEntry: boolean;
}

export interface LogView extends Omit<CheckoutComparison, "entry">, EntriesPage {
  /** The entry that drift is measured from. `later` counts the newer ones, which only add or close items. */
  since: { name: string; title: string; later: number } | null;
  /** What the base's log has, and the checkout's lacks. */
  behind: { entries: number; keeps: StandingKeep[] };
  /** What could not be read, less what the overview already says. */
  faults: string[];
}

const PAGE = 25;

/** What a link calls an entry: its file's name, without the ending. */
export function entryName({ path }: { path: string }): string {
  return path.slice(path.lastIndexOf("/") + 1).replace(/\.md$/, "");
}

/** The server answers with this, and an export works it out in the browser. */
export function entriesPageOf(all: readonly LoggedEntry[], query: EntriesQuery): EntriesPage {
  const unfinished = unfinishedOf(all);
  const found = searchEntries(query.only ? unfinished : all, query.search ?? "").toReversed();
  const isNamed = (entry: LoggedEntry): boolean => entryName(entry) === query.entry;
  const named = found.findIndex(isNamed);
  const pages = Math.max(1, Math.ceil(found.length / PAGE));
  const page = named < 0 ? Math.min(query.page ?? 1, pages) : Math.floor(named / PAGE) + 1;
  return {
    entries: found.slice((page - 1) * PAGE, page * PAGE),
    total: found.length,
    page,
    pages,
    unfinished: unfinished.length,
    unknownEntry: query.entry !== undefined && !all.some(isNamed),
  };
}

/** `comparison` must be of the same `log`. `base` is the log that the other views show. */
export function logViewOf(
  log: CheckoutLog,
  { entry, drift, stale, keep, waiting_on }: CheckoutComparison,
  base: CheckoutLog,
  page: number,
): LogView {
  const since = log.entries.find(({ path }) => path === entry?.path);
  return {
    drift,
    stale,
    keep,
    waiting_on,
    ...entriesPageOf(log.entries, { page }),
    since: entry && since ? { name: entryName(since), title: titleOf(since), later: entry.later } : null,
    behind: behindOf(log.entries, base.entries),
    faults: log.faults.filter((fault) => !base.faults.includes(fault)),
  };
}

function behindOf(own: readonly LoggedEntry[], base: readonly LoggedEntry[]): LogView["behind"] {
  const paths = new Set(own.map(({ path }) => path));
  const lacked = base.filter(({ path }) => !paths.has(path));
  const known = new Set(openItemsOf(own).keeps.map(({ id }) => id));
  return { entries: lacked.length, keeps: openItemsOf(lacked).keeps.filter(({ id }) => !known.has(id)) };
}
