/**
 * Beads' database as a source of tasks. It goes by the name of its export, which records know it by. That file may be
 * stale or missing, so a task is done by its entry. A landing still ticks the file if it lists the task.
 */
import { join } from "node:path";
import type { ListedTask } from "../core/status.ts";
import { InputError } from "../system/input-error.ts";
import { readBytes } from "../system/text-file.ts";
import { tasksIfReadable, tasksIn } from "./backlog.ts";
import { closeBead, exportBeads, reopenBead } from "./beads-program.ts";
import { type BacklogSource, cachedListing } from "./source.ts";

/** Shorter than a host's, since asking costs no request. It does lock the database, which the user's own bd needs. */
const FRESH_MS = 10_000;

/** `isTrusted` is asked before each listing: the repository's files can point bd at any server. */
export function createBeadsSource(
  root: string,
  file: string,
  isTrusted: () => boolean,
  notice: (text: string) => void,
): BacklogSource {
  const path = join(root, file);
  const listing = cachedListing(() => listBeads(path, file), FRESH_MS);
  return {
    name: file,
    doneBy: "entry",
    async list() {
      if (isTrusted()) return listing.list();
      const cause = "The tasks are in Beads' database, and Lineage has not run `bd` in this clone before.";
      const fix =
        "It does so only after the user has typed `lineage pickup`, `lineage doctor` or `lineage run`.";
      const exported = readBytes(path, file);
      if (!exported) throw new InputError({ cause, fix });
      notice(`${cause} ${fix} Until then it reads ${file}, which may be stale.`);
      return tasksIn(exported, file, undefined);
    },
    refresh: listing.refresh,
    close: (task) => closeBead(path, task).finally(listing.refresh),
    reopen: (task) => reopenBead(path, task).finally(listing.refresh),
  };
}

async function listBeads(path: string, file: string): Promise<ListedTask[]> {
  const exported = await exportBeads(path);
  if (!isEmpty(exported)) return tasksIn(exported, "bd export", undefined);
  if (tasksIfReadable(readBytes(path, file), undefined).length === 0) return [];
  throw new InputError({
    cause: `Beads' database has no issue, though ${file} lists some.`,
    fix: "Bring them in with `bd import`, or delete the file if it is stale.",
  });
}

/** Some versions export memories too. */
function isEmpty(exported: Buffer): boolean {
  return exported
    .toString()
    .split("\n")
    .every((line) => line.trim() === "" || line.startsWith('{"_type":"memory"'));
}
