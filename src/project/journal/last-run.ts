/** How the last run ended. A run writes its record as it starts too, so one with no end was killed. */
import { join } from "node:path";
import type { RedBase } from "../../core/check.ts";
import type { LastRun } from "../../core/needs-you.ts";
import { errorCode, InputError } from "../../system/input-error.ts";
import { mask } from "../../system/secrets/mask.ts";
import { readStored, writeStored } from "../../system/stored.ts";
import { readFleetNote } from "./fleet-note.ts";
import { readLockHolder } from "./lock.ts";
import { readRedBase } from "./red-base.ts";

export const lastRunFile = (records: string): string => join(records, "last-run.json");

export function saveLastRun(records: string, lastRun: LastRun): void {
  try {
    writeStored("lastRun", lastRunFile(records), mask(lastRun));
  } catch (error) {
    // A run must be able to say that the disk is full.
    if (errorCode(error) !== "ENOSPC") throw error;
  }
}

/** A run that was refused before it began, as for a mistyped task, leaves the record of the one before. */
export function saveFailure(records: string, since: string, why: string): void {
  const own = readStored<LastRun>("lastRun", lastRunFile(records));
  if (own && own.startedAt >= since) saveLastRun(records, { ...own, end: "error", why });
}

/** Nothing while a run is going. A command can do without these records, so one from a newer Lineage is only a notice. */
export function readLastRun(
  records: string,
  notice: (text: string) => void,
): { lastRun?: LastRun; redBase?: RedBase } {
  const fleet = readFleetNote(records);
  if (readLockHolder(records) || fleet?.going) return {};
  try {
    const lastRun = readStored<LastRun>("lastRun", lastRunFile(records));
    // A fleet goes on without the command that followed it.
    const wasDetached = fleet && !fleet.takenOver && (lastRun?.end ?? "interrupted") === "interrupted";
    return mask({ lastRun: wasDetached ? undefined : lastRun, redBase: readRedBase(records) });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    notice(error.message);
    return {};
  }
}
