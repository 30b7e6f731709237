/** The keeps, waits and decisions that the gate judges a task's work against. */

import { ofTask } from "../identity.ts";
import {
  asSeenBy,
  closedBy,
  isLosingApproach,
  type Journey,
  reportsOf,
  type Visit,
  visibleTo,
} from "../journey/state.ts";
import type { Report } from "../report.ts";
import { edits } from "../steps/kinds.ts";
import type { LoggedEntry } from "./entry.ts";
import { openItemsOf, type Standing } from "./standing.ts";

export interface RecordedItems {
  /** The keeps and waits that were open before this work. */
  open: Pick<Standing, "keeps" | "waits">;
  /** These two come from the reports of the sessions that did the work. */
  decisions: Report["decisions"];
  resolves: Report["resolves"];
}

/** The visits that made the work which `visit` has, oldest first. */
export function authorsFor(journey: Journey, visit: Visit): Visit[] {
  return visibleTo(journey, visit).filter(
    (each) => edits(each.kind) && !isLosingApproach(asSeenBy(journey, visit), each),
  );
}

export function recordedItemsFor(
  entries: readonly LoggedEntry[],
  journey: Journey,
  visit: Visit,
): RecordedItems {
  const authors = authorsFor(journey, visit);
  const parked = entriesByOthers(entries, journey).filter(({ kind }) => kind === "parked");
  const reports = [...parked.map(({ report }) => report), ...authors.flatMap(reportsOf)];
  return {
    // An amendment by this journey holds the keeps of its own proposal, which bind only other tasks.
    open: openItemsOf(entries.filter((entry) => entry.kind !== "amendment" || entry.journey !== journey.id)),
    decisions: reports.flatMap(({ decisions }) => decisions),
    resolves: closedBy(authors),
  };
}

/** The task's entries that this journey did not write: handoffs, and attempts in other clones. */
export function entriesByOthers(entries: readonly LoggedEntry[], journey: Journey): LoggedEntry[] {
  const own = ofTask(entries, journey.task);
  // What came before a landing was about an earlier task with this id.
  return own
    .slice(own.findLastIndex(({ kind }) => kind === "landed") + 1)
    .filter((entry) => entry.journey !== journey.id && entry.kind !== "evidence");
}
