/** A revert in the work log: which landing it undoes, what it closes and opens again, and which keeps bind it. */
import { ofTask } from "../identity.ts";
import type { Journey } from "../journey/state.ts";
import { type Decision, type Report, reportOf } from "../report.ts";
import { sentence } from "../text.ts";
import { itemId } from "./claims.ts";
import { type Entry, entryWithoutVisits, type LoggedEntry } from "./entry.ts";
import type { EntryOutline } from "./outline.ts";
import { openItemsOf, type StandingKeep } from "./standing.ts";

/** A revert is the one parking that no journey made. So a release that knows no reverts reads it as a parking. */
export function isRevert({ kind, journey }: Pick<Entry, "kind" | "journey">): boolean {
  return kind === "parked" && journey === null;
}

/** The entry that reverted this landing, if one has. A revert undoes only its task's newest landing. */
export function revertOf<Logged extends EntryOutline>(
  log: readonly Logged[],
  landed: Logged,
): Logged | undefined {
  const next = ofTask(log, landed.task).find(
    (entry) => entry.at > landed.at && (isRevert(entry) || entry.kind === "landed"),
  );
  return next && isRevert(next) ? next : undefined;
}

/** Whether the journey's landing was reverted. Another clone may have done that before this one saw it land. */
export function wasReverted(log: readonly EntryOutline[], { id }: Pick<Journey, "id">): boolean {
  const landed = log.findLast(({ kind, journey }) => kind === "landed" && journey === id);
  return landed !== undefined && revertOf(log, landed) !== undefined;
}

/** The entries that the landed work's journey wrote, and the log as it would be without them or any reverted work. */
function split(log: readonly LoggedEntry[], landed: LoggedEntry): Record<"own" | "rest", LoggedEntry[]> {
  const reverted = log
    .filter(isRevert)
    .flatMap(
      ({ task, at }) => ofTask(log, task).findLast((entry) => entry.kind === "landed" && entry.at < at) ?? [],
    );
  const writtenBy = (landings: readonly LoggedEntry[], { kind, journey }: LoggedEntry): boolean =>
    kind !== "evidence" && landings.some((each) => each.journey === journey);
  return {
    own: log.filter((entry) => writtenBy([landed], entry)),
    rest: log.filter((entry) => !isRevert(entry) && !writtenBy([landed, ...reverted], entry)),
  };
}

/** The ids of what the entries say of the code. */
function statementsIn(entries: readonly LoggedEntry[]): string[] {
  return entries.flatMap(({ report }) => [
    ...report.verified.map(({ fact }) => itemId("fact", fact)),
    ...report.decisions.map(({ what }) => itemId("decision", what)),
    ...report.to_check.map((text) => itemId("toCheck", text)),
  ]);
}

/** Closes all that stands only on the landed work's word, and opens the keeps and waits that it closed. */
function undoneItems(
  log: readonly LoggedEntry[],
  landed: LoggedEntry,
): Pick<Report, "keep" | "waiting_on" | "resolves"> {
  const { own, rest } = split(log, landed);
  const [now, without] = [openItemsOf(log), openItemsOf(rest)];
  const idsOf = ({ keeps, waits }: typeof now): string[] => [...keeps, ...waits].map(({ id }) => id);
  const open = new Set(idsOf(now));
  const stays = new Set([...idsOf(without), ...statementsIn(rest)]);
  const gone = [...new Set([...open, ...statementsIn(own)])].filter((id) => !stays.has(id));
  return {
    keep: without.keeps.flatMap(({ id, ...keep }) => (open.has(id) ? [] : keep)),
    waiting_on: without.waits.flatMap(({ id, ...wait }) => (open.has(id) ? [] : wait)),
    resolves: gone.map((id) => ({ id, evidence: "The work was reverted." })),
  };
}

/** The other tasks' keeps, each with the decisions that excuse an edit to its files. */
export function keepsBinding(
  log: readonly LoggedEntry[],
  landed: LoggedEntry,
): { keep: StandingKeep; decisions: readonly Decision[] }[] {
  const idsOf = (entries: readonly LoggedEntry[]): Set<string> =>
    new Set(openItemsOf(entries).keeps.map(({ id }) => id));
  const [open, later] = [idsOf(log), idsOf(log.filter(({ at }) => at > landed.at))];
  // What excused the work's edit to a file that was kept already also excuses undoing that edit.
  return openItemsOf(split(log, landed).rest).keeps.flatMap((keep) =>
    open.has(keep.id) ? { keep, decisions: later.has(keep.id) ? [] : landed.report.decisions } : [],
  );
}

export interface Revert {
  landed: LoggedEntry;
  /** The commit that has the work. */
  commit: string;
  why: string;
  /** The files that the revert changes. */
  files: string[];
  now: string;
}

export function revertEntry(log: readonly LoggedEntry[], { landed, commit, why, files, now }: Revert): Entry {
  const short = commit.slice(0, 10);
  const hadWork = landed.files.length > 0;
  const report = reportOf({
    outcome: "failed",
    state: hadWork
      ? `It landed as ${short}, and a person took that work out again. \`git show ${short}\` has it.`
      : `It landed as ${short} with no work, and a person opened it again.`,
    why_stopped: `Reverted: ${sentence(why)}`,
    ...undoneItems(log, landed),
  });
  // The log is ordered by time, and the landing's clock may have been ahead of this one.
  const at = new Date(Math.max(Date.parse(now), Date.parse(landed.at) + 1)).toISOString();
  return { ...entryWithoutVisits({ at, kind: "parked", task: landed.task, report }, []), files };
}
