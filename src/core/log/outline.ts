/** What is still needed of a landed entry once it is old. Most of a long work log is such entries. */
import { type Report, reportOf } from "../report.ts";
import { entryWithoutVisits, type LoggedEntry } from "./entry.ts";

/** The part of an entry that says where its task stands. */
export interface EntryOutline
  extends Pick<LoggedEntry, "path" | "at" | "kind" | "task" | "journey" | "branch" | "proof"> {
  report: Pick<Report, "why_stopped">;
}

/** A landed entry's outline, with the items that bind other tasks, if it has any. */
export interface Abridgement
  extends Pick<LoggedEntry, "path" | "at" | "task" | "journey" | "branch" | "commit" | "proof"> {
  items?: Pick<Report, "keep" | "waiting_on" | "resolves">;
}

export function abridgementOf({
  path,
  at,
  task,
  journey,
  branch,
  commit,
  proof,
  report,
}: LoggedEntry): Abridgement {
  const { keep, waiting_on, resolves } = report;
  const binds = keep.length + waiting_on.length + resolves.length > 0;
  return {
    path,
    at,
    task,
    journey,
    branch,
    commit,
    proof,
    items: binds ? { keep, waiting_on, resolves } : undefined,
  };
}

const report = reportOf({ outcome: "done", state: "" });
const { checks, files, blobs, excuses, takenOut, remarks, visits, usage } = entryWithoutVisits(
  { at: "", kind: "landed", task: null, report },
  [],
);

/**
 * A landed entry that is blank but for its abridgement. Statuses, the open keeps and waits, and a task's brief are
 * the same with it as with the whole entry. So is the summary, unless it is among the `RECENT` entries.
 */
export function abridgedEntry({
  path,
  at,
  task,
  journey,
  branch,
  commit,
  proof,
  items,
}: Abridgement): LoggedEntry {
  const own = items ? { ...report, ...items } : report;
  // One literal gives every entry the same shape, which takes half the time and memory of a spread.
  return {
    path,
    at,
    kind: "landed",
    task,
    journey,
    branch,
    commit,
    proof,
    report: own,
    checks,
    files,
    blobs,
    excuses,
    takenOut,
    remarks,
    visits,
    usage,
  };
}

export function isAbridged(entry: LoggedEntry): boolean {
  return entry.checks === checks;
}
