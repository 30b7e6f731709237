/** Decides which thread a handoff or a pick-up is about when it names none. */
import { isSameText, itemId } from "../../core/log/claims.ts";
import { type LoggedEntry, reportsWork } from "../../core/log/entry.ts";
import { idsStatedIn } from "../../core/log/standing.ts";
import { isProjectWide, isUnfinished, ofThread, unfinishedOf } from "../../core/log/thread.ts";
import { type Draft, isEmpty } from "./draft.ts";

/** Who is asking, and from where. */
export interface Whereabouts {
  session: string | undefined;
  /** The entry that the session's last pick-up showed, whether it asked for that work by name, and when. */
  pickedUp: { path: string; named: boolean; at: string } | undefined;
  /** Null when HEAD is detached. */
  branch: string | null;
  isBase: boolean;
  /** The paths of the entries whose work is on an unmerged branch. Only the log's branch shows such entries. */
  elsewhere: ReadonlySet<string>;
}

function isElsewhere({ path }: LoggedEntry, { elsewhere }: Whereabouts): boolean {
  return elsewhere.has(path);
}

type Threaded = Pick<LoggedEntry, "task" | "thread" | "report">;

/** The reports in the thread of `entry` whose work this checkout has. */
export function reportsHere(
  entries: readonly LoggedEntry[],
  entry: Threaded,
  here: Whereabouts,
): LoggedEntry[] {
  return ofThread(entries, entry).filter((each) => reportsWork(each) && !isElsewhere(each, here));
}

/**
 * The report that says where the thread of `entry` stands, for this checkout and session. Two forks share a goal, so
 * another session's report takes the place of the session's own unfinished one only if it had picked that one up.
 */
export function newestReportOf(
  entries: readonly LoggedEntry[],
  entry: Threaded,
  here: Whereabouts,
): LoggedEntry | undefined {
  const reports = reportsHere(entries, entry, here);
  const own = reports.findLast(({ session }) => !session || session === here.session);
  if (own?.session && isUnfinished(own) && !reports.some(({ pickedUp }) => pickedUp === own.path)) return own;
  return reports.at(-1) ?? ofThread(entries, entry).findLast(reportsWork);
}

/** A report of the same thread that is no part of the state that is shown. */
export interface OtherReport {
  /** `later` is another session's, `elsewhere` is on an unmerged branch, and `unseen` came with a merge. */
  kind: "later" | "elsewhere" | "unseen";
  entry: string;
  branch: string | null;
  done: boolean;
}

/** The thread's entries that `newest` does not stand on, and of those the reports that a reader should know of. */
export function entriesApartFrom(
  entries: readonly LoggedEntry[],
  newest: LoggedEntry,
  here: Whereabouts,
): { apart: LoggedEntry[]; others: OtherReport[] } {
  const thread = ofThread(entries, newest);
  const elsewhere = isElsewhere(newest, here) ? [] : thread.filter((each) => isElsewhere(each, here));
  const rest = thread.filter((each) => !elsewhere.includes(each));
  const rivals = rest
    .filter((each) => reportsWork(each) && each.at > newest.at)
    .map(({ session }) => session);
  const later = rest.filter(({ at, session }) => at > newest.at && session && rivals.includes(session));
  const before = rest.filter((each) => reportsWork(each) && each.at < newest.at);
  const merged = before.length > (newest.reportsSeen ?? before.length) ? before : [];
  const unseen = merged.findLast(({ writtenOn }) => writtenOn !== newest.writtenOn) ?? merged.at(-1);
  const named = (kind: OtherReport["kind"], entry: LoggedEntry | undefined): OtherReport[] =>
    entry ? [{ kind, entry: entry.path, branch: entry.writtenOn ?? null, done: !isUnfinished(entry) }] : [];
  return {
    apart: [...elsewhere, ...later],
    others: [
      ...named("later", later.findLast(reportsWork)),
      ...named(
        "elsewhere",
        elsewhere.findLast((each) => reportsWork(each) && (each.at > newest.at || isUnfinished(each))),
      ),
      ...named("unseen", unseen),
    ],
  };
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
  const own = sessionThread(entries, here);
  // A session may have moved to other work if it is on another branch, or if someone else has finished its own.
  const hasMoved = own?.session === here.session && own?.writtenOn !== (here.branch ?? undefined);
  if (own && !hasMoved && reportsHere(entries, own, here).slice(-1).every(isUnfinished)) return own;
  return candidatesOf(entries, here).findLast(({ report }) => !report.goal);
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
  const own = sessionThread(entries, here);
  const sources = entries.filter((entry) => !isProjectWide(entry) && closesItemOf(entry, draft));
  const source = (own && ofThread(sources, own).at(-1)) ?? sources.at(-1);
  const { resolves: _resolves, refuted: _refuted, decisions: _decisions, ...added } = draft;
  // What else it adds is about the work in hand.
  if (source && (!own || isEmpty(added))) return newestReportOf(entries, source, here);
  const candidates = candidatesOf(entries, here);
  return own ?? (candidates.length === 1 ? candidates[0] : undefined);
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
