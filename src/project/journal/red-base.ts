/** The red base that the last run stopped on. No task had begun, so the journal has nothing of it. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { RedBase } from "../../core/check.ts";
import { readStored, writeStored } from "../../system/stored.ts";

export const redBaseFile = (records: string): string => join(records, "red-base.json");

export function readRedBase(records: string): RedBase | undefined {
  return readStored("redBase", redBaseFile(records));
}

/** Every run calls it as it ends. Undefined, for a base that was not red, deletes the record. */
export function saveRedBase(records: string, redBase: RedBase | undefined): void {
  if (redBase) writeStored("redBase", redBaseFile(records), redBase);
  else rmSync(redBaseFile(records), { force: true });
}
