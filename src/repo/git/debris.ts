/** What the git commands of a killed run leave: processes that are still going, and the lock files of those that died. */
import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { carries, directoryOf, processRows } from "../../system/process/table.ts";
import { GIT_MARK, gitEnvironment } from "./git.ts";

const POLL_MS = 20;
const MAX_WAIT_MS = 30_000;
/** Git holds the lock of a ref or of its settings for a few milliseconds. One this old has no holder. */
const STALE_MS = 2000;

/** They are waited for and not stopped, since each leaves the repository whole only if it ends by itself. */
export async function awaitOrphans(folders: readonly string[]): Promise<void> {
  const isOrphan = ({ pid, parent, group }: { pid: number; parent: number; group: number }): boolean =>
    pid === group &&
    folders.some((folder) => `${directoryOf(pid)}/`.startsWith(`${folder}/`)) &&
    carries(pid, "cmdline", "git\0") &&
    carries(pid, "environ", `${GIT_MARK}=`) &&
    !carries(pid, "environ", `${GIT_MARK}=${gitEnvironment(parent)[GIT_MARK]}\0`);
  const deadline = performance.now() + MAX_WAIT_MS;
  while (processRows().some(isOrphan) && performance.now() < deadline) await sleep(POLL_MS);
}

/** The lock files in a folder and below it. */
export function locksIn(folder: string): string[] {
  try {
    return readdirSync(folder, { recursive: true, encoding: "utf8" })
      .filter((name) => name.endsWith(".lock"))
      .map((name) => join(folder, name));
  } catch {
    return [];
  }
}

/** For locks that the user's own git commands take too. Each is given the time to go by itself. */
export async function removeStale(locks: readonly string[]): Promise<void> {
  const deadline = performance.now() + STALE_MS;
  for (const lock of locks) {
    for (
      let stat = statSync(lock, { throwIfNoEntry: false });
      stat;
      stat = statSync(lock, { throwIfNoEntry: false })
    ) {
      if (Date.now() - stat.mtimeMs >= STALE_MS) rmSync(lock, { force: true });
      else if (performance.now() > deadline + STALE_MS) break;
      else await sleep(POLL_MS);
    }
  }
}
