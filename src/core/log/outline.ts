/** What is still needed of a landed entry once it is old. Most of a long work log is such entries. */
import { type Report, reportOf } from "../report.ts";
import { entryWithoutVisits, type LoggedEntry } from "./entry.ts";

/** The part of an entry that says where its task stands. */
export interface EntryOutline
  extends Pick<LoggedEntry, "path" | "at" | "kind" | "task" | "journey" | "branch" | "proof"> {
  report: Pick<Report, "why_stopped">;
}

/** A landed entry's outline, with the items that bind other tasks and what it left for a person, if it has any. */
export interface Abridgement
  extends Pick<LoggedEntry, "path" | "at" | "task" | "journey" | "branch" | "commit" | "proof" | "refused"> {
  items?: Pick<Report, "keep" | "waiting_on" | "resolves" | "to_check">;
  excuses?: LoggedEntry["excuses"];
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
  refused,
  excuses,
}: LoggedEntry): Abridgement {
  const { keep, waiting_on, resolves, to_check } = report;
  const items = { keep, waiting_on, resolves, to_check };
  return {
    path,
    at,
    task,
    journey,
    branch,
    commit,
    proof,
    refused,
    items: Object.values(items).some(({ length }) => length > 0) ? items : undefined,
    excuses: excuses.length > 0 ? excuses : undefined,
  };
}

const report = reportOf({ outcome: "done", state: "" });
const {
  checks,
  files,
  blobs,
  excuses: noExcuses,
  takenOut,
  remarks,
  visits,
  usage,
} = entryWithoutVisits({ at: "", kind: "landed", task: null, report }, []);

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
  refused,
  excuses = noExcuses,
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
    refused,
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
