/** The tasks that a fleet has ended, and that this clone has yet to follow up. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Event } from "../../core/events.ts";
import { safeName } from "../../core/task.ts";
import { namesIn } from "../../system/paths.ts";
import { readStored, store } from "../../system/stored.ts";

const folderOf = (records: string): string => join(records, "ended");
const fileOf = (records: string, task: string): string => join(folderOf(records), `${safeName(task)}.json`);

/** Call it before the events are journalled, so that no kill can lose the follow-up. */
export function noteEndings(records: string, events: readonly Event[]): void {
  for (const event of events) {
    if (event.type === "parked" || (event.type === "landing-tried" && event.landing.kind === "landed"))
      store("fleetEnding", fileOf(records, event.task), { task: event.task });
  }
}

export function notedEndings(records: string): string[] {
  const folder = folderOf(records);
  return namesIn(folder)
    .filter((name) => name.endsWith(".json"))
    .flatMap((name) => readStored<{ task: string }>("fleetEnding", join(folder, name))?.task ?? []);
}

export function forgetEnding(records: string, task: string): void {
  rmSync(fileOf(records, task), { force: true });
}
