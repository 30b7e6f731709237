/** Writes what a clone keeps of a fleet's run under .git/lineage: the note, and the ended tasks to follow up. */

import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Event } from "../../core/events.ts";
import { safeName } from "../../core/task-id.ts";
import { endingsFolder, type FleetNote, fleetNoteFile } from "../../project/journal/fleet-note.ts";
import { listFolder } from "../../system/paths.ts";
import { readStored, writeStored } from "../../system/stored.ts";

const endingFile = (records: string, task: string): string =>
  join(endingsFolder(records), `${safeName(task)}.json`);

/** Null deletes the note. Only the holder of the journal's lock may call this. */
export function saveFleetNote(records: string, note: FleetNote | null): void {
  if (note) writeStored("fleetNote", fleetNoteFile(records), note);
  else rmSync(fleetNoteFile(records), { force: true });
}

/** Notes each task that lands or parks in these events. Call it before they are journalled, so a kill loses none. */
export function noteEndings(records: string, events: readonly Event[]): void {
  for (const event of events) {
    if (event.type === "parked" || (event.type === "landing-tried" && event.landing.kind === "landed"))
      writeStored("fleetEnding", endingFile(records, event.task), { task: event.task });
  }
}

export function readNotedEndings(records: string): string[] {
  const folder = endingsFolder(records);
  return listFolder(folder)
    .filter((name) => name.endsWith(".json"))
    .flatMap((name) => readStored<{ task: string }>("fleetEnding", join(folder, name))?.task ?? []);
}

export function forgetEnding(records: string, task: string): void {
  rmSync(endingFile(records, task), { force: true });
}
