/** The families that a run has going. They outlive its `kill -9`, so the next run must find them. */
import { appendFileSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { parseStored, storedText } from "../stored.ts";
import { readText } from "../text-file.ts";
import type { Family } from "./family.ts";
import { killFamily, stopFamily } from "./stop.ts";
import { thisBoot, WINDOWS } from "./table.ts";

export class Ledger {
  readonly #folder: string;
  readonly #families = new Set<Family>();

  /** Only the holder of the journal's lock may use a folder. */
  constructor(folder: string) {
    this.#folder = folder;
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  }

  /** Called before the program starts, so that no kill can leave it unrecorded. */
  add(family: Family): void {
    this.#write(family);
    this.#families.add(family);
  }

  /** Never throws, since the program is running by now. */
  update(family: Family): void {
    try {
      this.#write(family);
    } catch {
      // The disk has just filled. The family's mark is on record, and that finds it.
    }
  }

  #write(family: Family): void {
    const line = `${storedText("family", { ...family, boot: thisBoot() })}\n`;
    appendFileSync(join(this.#folder, family.mark), line, { mode: 0o600 });
  }

  remove(family: Family): void {
    this.#families.delete(family);
    rmSync(join(this.#folder, family.mark), { force: true });
  }

  /** Whether no run, this one or an earlier, has anything on record. */
  isEmpty(): boolean {
    return readdirSync(this.#folder).length === 0;
  }

  killAll(): void {
    for (const family of this.#families) killFamily(family);
  }

  /** Stops what an earlier run left going, and says how many families that was. */
  async stopLeftovers(): Promise<number> {
    const stopped = await Promise.all(
      readdirSync(this.#folder).map(async (name) => {
        const path = join(this.#folder, name);
        const family = familyIn(path);
        // On Windows, nothing tells a process from a later one with its id.
        const found = !WINDOWS && family?.boot === thisBoot() && (await stopFamily(family));
        rmSync(path, { force: true });
        return found;
      }),
    );
    return stopped.filter(Boolean).length;
  }
}

/** From the last whole line. A record with none was cut off before its program started. */
function familyIn(path: string): (Family & { boot: string }) | undefined {
  return parseStored("family", path, readText(path, path)?.split("\n").at(-2) ?? "");
}

/** Where a run's ledger is, among a repository's records. */
export function ledgerFolder(records: string): string {
  return join(records, "processes");
}
