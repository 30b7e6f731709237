/** What this clone knows of a fleet's run. The note stays until the run has ended and the base has its work. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../input/input-error.ts";
import { readStored, store } from "../../input/stored.ts";
import type { Repository } from "../../repo/repository.ts";

export interface FleetNote {
  address: string;
  workflow: string;
  base: string;
  remote: string;
  /** How far the run's history has been read. */
  read: { execution: string; event: number };
  going: boolean;
  /** The tasks that its workers have in hand. */
  tasks: string[];
  /** The remote's base, as it was last fetched. */
  tip: string;
}

const noteFile = (records: string): string => join(records, "fleet.json");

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

/** Throws an InputError while a local run could start a task that a fleet has in hand, or has landed. */
export async function requireNoFleet(repository: Repository): Promise<void> {
  const note = fleetNote(repository.records);
  if (!note) return;
  if (note.going) {
    throw new InputError({
      cause: `A fleet is working this backlog, through ${note.address}.`,
      fix: `Watch it with \`lineage run --temporal ${note.address}\`, or end it with \`lineage stop\`. If that server is gone for good, stop its workers, pull, and delete ${noteFile(repository.records)}`,
    });
  }
  const tip = await repository.tipOf(note.base);
  if ((await withFleetWork(repository, tip)) === tip) return keepFleetNote(repository.records, null);
  throw new InputError({
    cause: `A fleet has landed work on ${note.remote}/${note.base} that your ${note.base} lacks.`,
    fix: `Take it in with \`git pull ${note.remote} ${note.base}\`, and run again.`,
  });
}
