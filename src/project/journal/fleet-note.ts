/** What this clone knows of a fleet's run. The note stays until a local run takes over. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Repository } from "../../repo/repository.ts";
import { readStored, store } from "../../system/stored.ts";

export interface FleetNote {
  address: string;
  namespace: string;
  workflow: string;
  run: string;
  /** How many journeys the journal had when this clone joined the run. */
  earlier: number;
  base: string;
  remote: string;
  /** How far the run's history has been read. */
  read: { execution: string; event: number };
  going: boolean;
  /** The tasks that its workers have in hand. */
  tasks: string[];
  /** The remote's base, as it was last fetched. Null once this clone's base has caught up with the run. */
  tip: string | null;
}

export const noteFile = (records: string): string => join(records, "fleet.json");

export function fleetNote(records: string): FleetNote | undefined {
  return readStored("fleetNote", noteFile(records));
}

/** Only the holder of the journal's lock may. */
export function keepFleetNote(records: string, note: FleetNote | null): void {
  if (note) store("fleetNote", noteFile(records), note);
  else rmSync(noteFile(records), { force: true });
}

/** The base as a fleet has left it, while `tip` lacks some of that. */
export async function withFleetWork(
  { records, git }: Repository,
  tip: string | null,
): Promise<string | null> {
  const landed = fleetNote(records)?.tip;
  return landed && tip && !(await git.isAncestor(landed, tip)) ? landed : tip;
}
