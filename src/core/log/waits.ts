/** Waits whose checks have passed: the entry that closes them, and which parked tasks may then be retried. */
import { type Check, describeCheck } from "../check.ts";
import { ofTask } from "../identity.ts";
import { reportOf } from "../report.ts";
import type { TaskRef } from "../task.ts";
import { listed } from "../text.ts";
import { type Entry, entryWithoutVisits, type LoggedEntry } from "./entry.ts";
import { isRevert } from "./revert.ts";
import { openItemsOf, type StandingWait } from "./standing.ts";

/**
 * Pass `journey` when the checks passed right after that journey ended. Nothing has then changed for its
 * task, so the entry does not unblock it.
 */
export function evidenceEntry(
  passed: readonly { wait: StandingWait; check: Check }[],
  at: string,
  journey: string | null,
): Entry {
  const report = reportOf({
    outcome: "done",
    state: `No longer waiting on: ${listed(
      passed.map(({ wait }) => wait.what),
      10,
    )}`,
    resolves: passed.map(({ wait, check }) => ({
      id: wait.id,
      evidence: `Its check "${wait.check}" was run, and ${describeCheck(check)}.`,
    })),
  });
  const checks = [...new Set(passed.map(({ check }) => check))];
  return { ...entryWithoutVisits({ at, kind: "evidence", task: null, report }, checks), journey };
}

/**
 * Whether every wait of a parked task has closed, at least one of them after `lastWorked`. A wait whose check
 * already passed when the task parked does not count, or the task would be retried for ever.
 */
export function isUnblocked(entries: readonly LoggedEntry[], task: TaskRef, lastWorked = ""): boolean {
  const parked = ofTask(entries, task).findLast(({ kind }) => kind === "parked");
  // A revert may open waits again, but only a person has its task built again.
  if (!parked || isRevert(parked)) return false;
  const since = entries.slice(entries.indexOf(parked));
  const own = ofTask(since, task);
  const awaited = new Set(own.flatMap(({ report }) => openItemsOf([{ report }]).waits.map(({ id }) => id)));
  if (openItemsOf(since).waits.some(({ id }) => awaited.has(id))) return false;
  return since.some(
    ({ at, journey, report }) =>
      journey !== parked.journey && at > lastWorked && report.resolves.some(({ id }) => awaited.has(id)),
  );
}
