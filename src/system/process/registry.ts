/**
 * Records on disk the process trees that a run has going. They outlive its `kill -9`, so the next run must find
 * them.
 */
import { appendFileSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { listFolder } from "../paths.ts";
import { parseStored, storedText } from "../stored.ts";
import { readText } from "../text-file.ts";
import { isAlive, type ProcessTree } from "./process-tree.ts";
import { killTree, stopTree } from "./stop.ts";
import { readBootId, WINDOWS } from "./table.ts";

export class ProcessRegistry {
  readonly #folder: string;
  readonly #trees = new Set<ProcessTree>();

  /** Only the holder of the journal's lock may use a folder. */
  constructor(folder: string) {
    this.#folder = folder;
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  }

  /** Called before the program starts, so that no kill can leave it unrecorded. */
  add(tree: ProcessTree): void {
    this.#write(tree);
    this.#trees.add(tree);
  }

  /** Never throws, since the program is running by now. */
  update(tree: ProcessTree): void {
    try {
      this.#write(tree);
    } catch {
      // The disk is probably full. `add` recorded the tree's mark, which is enough to find it.
    }
  }

  #write(tree: ProcessTree): void {
    const line = `${storedText("family", { ...tree, boot: readBootId() })}\n`;
    appendFileSync(join(this.#folder, tree.mark), line, { mode: 0o600 });
  }

  remove(tree: ProcessTree): void {
    this.#trees.delete(tree);
    rmSync(join(this.#folder, tree.mark), { force: true });
  }

  /** Whether no run, this one or an earlier, has anything on record. */
  isEmpty(): boolean {
    return readdirSync(this.#folder).length === 0;
  }

  killAll(): void {
    for (const tree of this.#trees) killTree(tree);
  }

  /** Stops what an earlier run left going, and returns how many trees that was. */
  async stopLeftovers(): Promise<number> {
    const stopped = await Promise.all(
      readdirSync(this.#folder).map(async (name) => {
        const path = join(this.#folder, name);
        const tree = readTree(path);
        // On Windows, nothing tells a process from a later one with its id.
        const found = !WINDOWS && tree?.boot === readBootId() && (await stopTree(tree));
        rmSync(path, { force: true });
        return found;
      }),
    );
    return stopped.filter(Boolean).length;
  }
}

/** How many of the trees in a registry's folder are still going. It needs no lock. */
export function countAlive(folder: string): number {
  return listFolder(folder).filter((name) => {
    const tree = readTree(join(folder, name));
    const members = tree?.boot === readBootId() ? [tree?.leader, ...(tree?.heirs ?? [])] : [];
    return members.some((member) => member && isAlive(member));
  }).length;
}

/**
 * Each update appends a line, so the last whole line is the current record. A file with none was cut off before
 * its program started.
 */
function readTree(path: string): (ProcessTree & { boot: string }) | undefined {
  return parseStored("family", path, readText(path, path)?.split("\n").at(-2) ?? "");
}

/** The registry's folder, given the folder of a repository's records. */
export function processRegistryFolder(records: string): string {
  return join(records, "processes");
}
