/** Decides which thread a handoff or a pick-up is about when it names none. */
import { isSameText, itemId } from "../../core/log/claims.ts";
import { type LoggedEntry, reportsWork } from "../../core/log/entry.ts";
import { idsStatedIn } from "../../core/log/standing.ts";
import { isProjectWide, isUnfinished, ofThread, unfinishedOf } from "../../core/log/thread.ts";
import type { Draft } from "./draft.ts";

/** Who is asking, and from where. */
export interface Whereabouts {
  session: string | undefined;
  /** The entry that the session's last pick-up showed, whether it asked for that work by name, and when. */
  pickedUp: { path: string; named: boolean; at: string } | undefined;
  /** Null when HEAD is detached. */
  branch: string | null;
  isBase: boolean;
  /** The branches that have commits which this checkout lacks. */
  unmerged: ReadonlySet<string>;
}

/** Whether the entry's work is on another branch. Only the log's branch shows such entries. */
function isElsewhere({ commit, writtenOn }: LoggedEntry, { unmerged }: Whereabouts): boolean {
  return commit !== undefined && writtenOn !== undefined && unmerged.has(writtenOn);
}

/** The report that says where the thread of `entry` stands in this checkout. */
export function newestReportOf(
  entries: readonly LoggedEntry[],
  entry: Pick<LoggedEntry, "task" | "thread" | "report">,
  here: Whereabouts,
): LoggedEntry | undefined {
  const reports = ofThread(entries, entry).filter(reportsWork);
  return reports.findLast((each) => !isElsewhere(each, here)) ?? reports.at(-1);
}

/** The thread's entries whose work is on other branches. None if `newest` is itself one, since they are then all there is. */
export function entriesElsewhere(
  entries: readonly LoggedEntry[],
  newest: LoggedEntry,
  here: Whereabouts,
): LoggedEntry[] {
  return isElsewhere(newest, here) ? [] : ofThread(entries, newest).filter((each) => isElsewhere(each, here));
}

/** The unfinished work that the session last handed off, or last picked up by name. */
export function sessionThread(entries: readonly LoggedEntry[], here: Whereabouts): LoggedEntry | undefined {
  const { session, pickedUp } = here;
  const written = session
    ? entries.findLast((each) => each.session === session && reportsWork(each))
    : undefined;
  const isLater = pickedUp?.named && pickedUp.at > (written?.at ?? "");
  const last = isLater ? entries.find(({ path }) => path === pickedUp.path) : written;
  const newest = last && newestReportOf(entries, last, here);
  return newest && isUnfinished(newest) ? newest : undefined;
}

/** What a pick-up shows when the session has no thread: this branch's own newest work, or else the log's. */
export function checkoutThread(entries: readonly LoggedEntry[], here: Whereabouts): LoggedEntry | undefined {
  const reports = entries.filter(reportsWork);
  const own = here.isBase ? undefined : reports.findLast(({ writtenOn }) => writtenOn === here.branch);
  if (own) return newestReportOf(entries, own, here);
  return reports.findLast((each) => !isElsewhere(each, here)) ?? reports.at(-1);
}

/** The unfinished threads with no task that the writer may be carrying on: on this branch, and not a stranger's. */
function candidatesOf(entries: readonly LoggedEntry[], here: Whereabouts): LoggedEntry[] {
  const isStrangers = ({ session, path }: LoggedEntry): boolean =>
    Boolean(session && here.session) && session !== here.session && path !== here.pickedUp?.path;
  return unfinishedOf(entries).filter(
    (entry) => !entry.task && (entry.writtenOn ?? here.branch) === here.branch && !isStrangers(entry),
  );
}

/** The thread that a handoff with no goal carries on. Undefined when it starts one. */
export function threadToCarryOn(entries: readonly LoggedEntry[], here: Whereabouts): LoggedEntry | undefined {
  return sessionThread(entries, here) ?? candidatesOf(entries, here).findLast(({ report }) => !report.goal);
}

/**
 * The thread that an amendment adds to: the one that stated an item which it closes, the session's own, or the only
 * one that it can mean. Undefined when there is no telling, and it then concerns the whole project.
 */
export function threadToAmend(
  entries: readonly LoggedEntry[],
  draft: Draft,
  here: Whereabouts,
): LoggedEntry | undefined {
  const source = entries.findLast((entry) => !isProjectWide(entry) && closesItemOf(entry, draft));
  if (source) return newestReportOf(entries, source, here);
  const candidates = candidatesOf(entries, here);
  return sessionThread(entries, here) ?? (candidates.length === 1 ? candidates[0] : undefined);
}

function closesItemOf(
  { report }: LoggedEntry,
  { resolves = [], refuted = [], decisions = [] }: Draft,
): boolean {
  const undoes = (reverses: string | undefined): boolean =>
    reverses !== undefined &&
    report.decisions.some(({ what }) => reverses === itemId("decision", what) || isSameText(what, reverses));
  return (
    resolves.some(({ id }) => idsStatedIn(report).includes(id)) ||
    refuted.some(({ claim }) =>
      report.verified.some(({ fact }) => claim === itemId("fact", fact) || isSameText(fact, claim)),
    ) ||
    decisions.some(({ reverses }) => undoes(reverses))
  );
}
