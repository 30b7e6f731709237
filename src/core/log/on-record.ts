/** What the work log and a task's own reports have on record, against which its work is judged. */
import {
  asSeenBy,
  closedBy,
  isRival,
  type Journey,
  reportsOf,
  type Visit,
  visibleTo,
} from "../journey/state.ts";
import type { Report } from "../report.ts";
import { edits } from "../steps/kinds.ts";
import type { LoggedEntry } from "./entry.ts";
import { openOf, type Standing } from "./standing.ts";

export interface OnRecord {
  /** The keeps and waits that were open before this work. */
  open: Pick<Standing, "keeps" | "waits">;
  /** From the reports behind the work. */
  decisions: Report["decisions"];
  resolves: Report["resolves"];
}

export function onRecord(entries: readonly LoggedEntry[], journey: Journey, visit: Visit): OnRecord {
  const authors = visibleTo(journey, visit).filter(
    (each) => edits(each.kind) && !isRival(asSeenBy(journey, visit), each),
  );
  const parked = entriesByOthers(entries, journey).filter(({ kind }) => kind === "parked");
  const reports = [...parked.map(({ report }) => report), ...authors.flatMap(reportsOf)];
  return {
    // Its own proposal's keeps bind other tasks only.
    open: openOf(entries.filter((entry) => entry.kind !== "amendment" || entry.journey !== journey.id)),
    decisions: reports.flatMap(({ decisions }) => decisions),
    resolves: closedBy(authors),
  };
}

/** The task's entries that this journey did not write: handoffs, and attempts in other clones. */
export function entriesByOthers(entries: readonly LoggedEntry[], journey: Journey): LoggedEntry[] {
  const own = entries.filter((entry) => entry.task?.id === journey.task.id);
  // What came before a landing was about an earlier task with this id.
  return own
    .slice(own.findLastIndex(({ kind }) => kind === "landed") + 1)
    .filter((entry) => entry.journey !== journey.id && entry.kind !== "evidence");
}
