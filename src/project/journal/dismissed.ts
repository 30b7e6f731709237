/** The items that a person has dismissed: an empty file for each, named by its id, so that no two writers can clash. */
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Need } from "../../core/needs-you.ts";
import { listFolder } from "../../system/paths.ts";

export const dismissedFolder = (records: string): string => join(records, "dismissed");

export function readDismissed(records: string): Set<string> {
  return new Set(listFolder(dismissedFolder(records)));
}

export function saveDismissed(records: string, needs: readonly Need[]): void {
  mkdirSync(dismissedFolder(records), { recursive: true, mode: 0o700 });
  for (const { id } of needs) writeFileSync(join(dismissedFolder(records), id), "");
}
