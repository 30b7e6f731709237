/** Lets commands other than `run` reach a fleet's run. The fleet's code is loaded only while one is going. */

import { type FleetNote, readFleetNote } from "../../project/journal/fleet-note.ts";
import type { Repository } from "../../repo/repository.ts";
import { InputError } from "../../system/input-error.ts";

/**
 * Copies a fleet's new events into the journal, and returns its note if it is still going. If the server cannot be
 * reached, this gives a notice and leaves the records as they were.
 */
export async function catchUpWithFleet(
  repository: Repository,
  notice: (text: string) => void,
): Promise<FleetNote | undefined> {
  const note = readFleetNote(repository.records);
  if (!note?.going) return undefined;
  try {
    await (await loadFleetCommands()).catchUpWith(repository, note);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    notice(`The fleet's run is as it was last seen. ${error.message}`);
  }
  const now = readFleetNote(repository.records);
  return now?.going ? now : undefined;
}

export async function stopFleet(note: FleetNote, now: boolean): Promise<void> {
  await (await loadFleetCommands()).askFleetToStop(note, now);
}

async function loadFleetCommands(): Promise<typeof import("../../fleet/run/other-commands.ts")> {
  (await import("../../fleet/temporal/sdk.ts")).requireSdk();
  return import("../../fleet/run/other-commands.ts");
}
