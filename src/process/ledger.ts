/** The process groups that a run has going. They outlive its `kill -9`, so the next run must find them. */
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { killGroup, stopGroup } from "./stop.ts";
import { familyOf, processRow, thisBoot } from "./table.ts";

export class Ledger {
  readonly #folder: string;
  readonly #groups = new Set<number>();

  /** Only the holder of the journal's lock may use a folder. */
  constructor(folder: string) {
    this.#folder = folder;
    mkdirSync(folder, { recursive: true });
  }

  add(group: number): void {
    this.#groups.add(group);
    writeFileSync(join(this.#folder, String(group)), `${thisBoot()}\n${processRow(group)?.started ?? ""}`);
  }

  remove(group: number): void {
    this.#groups.delete(group);
    rmSync(join(this.#folder, String(group)), { force: true });
  }

  killAll(): void {
    for (const group of this.#groups) killGroup(group);
  }

  /** Stops what an earlier run left going, and says how many groups that was. */
  async stopLeftovers(): Promise<number> {
    let stopped = 0;
    for (const name of readdirSync(this.#folder)) {
      const group = Number(name);
      const [boot, started] = readFileSync(join(this.#folder, name), "utf8").split("\n");
      const leader = processRow(group);
      // A group's id is not given out again while it has members, so one with no leader is still ours.
      const ours = group > 1 && boot === thisBoot() && (leader ? leader.started === started : boot !== "");
      if (ours && familyOf(group).length > 0) {
        await stopGroup(group);
        stopped++;
      }
      rmSync(join(this.#folder, name), { force: true });
    }
    return stopped;
  }
}
