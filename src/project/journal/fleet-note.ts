/**
 * The traces that a fleet leaves in a clone. This is all that code outside src/fleet/ knows of a fleet: enough to
 * show its tasks' status, and to tell when the fleet's own code must be loaded.
 */
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Repository } from "../../repo/repository.ts";
import { listFolder } from "../../system/paths.ts";
import { readStored } from "../../system/stored.ts";

/** What this clone knows of a fleet's latest run. It stays until a local run takes over. */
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
  /** The ids of the tasks that its workers are working on. */
  tasks: string[];
  /** The tip of the remote's base, as it was last fetched. Null once this clone's base has caught up with the run. */
  tip: string | null;
  /** Set once a local run has followed the fleet's. The note then stays only to say that the fleet's run ended. */
  takenOver?: boolean;
}

/** The remote's branch on which clones share a fleet's begun tasks. No task's branch can have this name. */
export const FLEET_BRANCH = "lineage/_fleet";

/** Has a file for each task that a fleet has ended, until this clone has followed it up. */
export const endingsFolder = (records: string): string => join(records, "ended");

export const fleetNoteFile = (records: string): string => join(records, "fleet.json");

export function readFleetNote(records: string): FleetNote | undefined {
  return readStored("fleetNote", fleetNoteFile(records));
}

/** The address of the fleet's server, if this clone's last run was a fleet's. */
export function readFleetAddress(records: string): string | undefined {
  const note = readFleetNote(records);
  return note?.takenOver ? undefined : note?.address;
}

/** Returns the remote's base if it has work of a fleet that `tip` lacks, and otherwise `tip`. */
export async function findTipWithFleetWork(
  { records, git }: Repository,
  tip: string | null,
): Promise<string | null> {
  const landed = readFleetNote(records)?.tip;
  return landed && tip && !(await git.isAncestor(landed, tip)) ? landed : tip;
}

/** Whether a fleet has worked this backlog or is working it, as far as this clone knows without the network. */
export async function hasFleetTraces(repository: Repository): Promise<boolean> {
  const { records } = repository;
  if (existsSync(fleetNoteFile(records)) || listFolder(endingsFolder(records)).length > 0) return true;
  return (await repository.readRemoteTip(FLEET_BRANCH)) !== null;
}
