/** What this clone knows of a fleet's run. The note stays until a local run takes over. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Repository } from "../../repo/repository.ts";
import { namesIn } from "../../system/paths.ts";
import { readStored } from "../../system/stored.ts";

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

/** No task's branch can have this name. */
export const FLEET_BRANCH = "lineage/_fleet";

export const endingsFolder = (records: string): string => join(records, "ended");

export const fleetNoteFile = (records: string): string => join(records, "fleet.json");

export function fleetNote(records: string): FleetNote | undefined {
  return readStored("fleetNote", fleetNoteFile(records));
}

/** The base as a fleet has left it, while `tip` lacks some of that. */
export async function findTipWithFleetWork(
  { records, git }: Repository,
  tip: string | null,
): Promise<string | null> {
  const landed = fleetNote(records)?.tip;
  return landed && tip && !(await git.isAncestor(landed, tip)) ? landed : tip;
}

/** Whether a fleet has worked this backlog or is working it, as far as this clone knows without the network. */
export async function hasFleetTraces(repository: Repository): Promise<boolean> {
  const { records } = repository;
  if (existsSync(fleetNoteFile(records)) || namesIn(endingsFolder(records)).length > 0) return true;
  return (await repository.remoteTipOf(FLEET_BRANCH)) !== null;
}
