/**
 * Finds out whether a landed task was ever ticked: in a commit on the base, or in this clone's copy of the backlog at
 * the end of a run.
 */
import { statSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { LandedTask } from "../core/schedule/landings.ts";
import { isTypoOf, titlesOf } from "../core/schedule/wording.ts";
import type { Repository } from "../repo/repository.ts";
import { parseJson } from "../system/parse-json.ts";
import { readText, replaceFile } from "../system/text-file.ts";
import { readTasksAt } from "./committed-backlog.ts";

/** The ticks that a run has seen in the user's copy. Losing this record only has a tick made once more. */
const seenTicks = z.object({
  /** When the file had last been written. */
  modified: z.number(),
  /** The paths of the tasks' landed entries. */
  entries: z.array(z.string()),
});

const seenFile = ({ records }: Repository, backlog: string): string =>
  join(records, "ticks", `${encodeURIComponent(backlog)}.json`);

const readModified = ({ root }: Repository, path: string): number =>
  statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** The paths of the landed entries whose tasks a run has seen ticked in the file at `path`. */
export function readSeenTicks(repository: Repository, path: string, backlog: string): Set<string> {
  const file = seenFile(repository, backlog);
  const seen = parseJson(seenTicks, readText(file, file) ?? "");
  // A file that is older than the one that was seen is a restored copy, and no edit.
  return new Set(seen && readModified(repository, path) >= seen.modified ? seen.entries : []);
}

export function addSeenTicks(repository: Repository, path: string, backlog: string, more: string[]): void {
  // A task that has left the file may be added again, to be done again.
  const entries = [...new Set([...readSeenTicks(repository, path, backlog), ...more])];
  const seen: z.output<typeof seenTicks> = { modified: readModified(repository, path), entries };
  replaceFile(seenFile(repository, backlog), JSON.stringify(seen), { mode: 0o600 });
}

/**
 * Those that no commit up to `tip` has had ticked since they landed. `commits` has each task's own. Where that is not
 * found, the base is believed.
 */
export async function findNeverTicked(
  repository: Repository,
  { path, tip, commits }: { path: string; tip: string | null; commits: ReadonlyMap<string, string> },
  landed: readonly LandedTask[],
): Promise<LandedTask[]> {
  const ticksByFile = new Map<string, { titles: Set<string>; byId: Map<string, string> }>();
  const hasTick = async (
    commit: string,
    file: string,
    { id, title, readAs }: LandedTask["task"],
  ): Promise<boolean> => {
    const key = `${commit}:${file}`;
    if (!ticksByFile.has(key)) {
      const done = (await readTasksAt(repository, commit, file, readAs)).filter((task) => task.done);
      const byId = new Map(done.map((task) => [task.id, task.title]));
      ticksByFile.set(key, { titles: new Set(done.flatMap(titlesOf)), byId });
    }
    const ticks = ticksByFile.get(key);
    return ticks?.titles.has(title) || isTypoOf(ticks?.byId.get(id) ?? "", title);
  };
  const wasTicked = async ({ task, entry }: LandedTask, landing: string): Promise<boolean> => {
    const files = [...new Set([entry.task?.backlog?.name ?? path, path])];
    for (const file of files) if (await hasTick(landing, file, task)) return true;
    const later = await repository.git.runOrNull(["rev-list", `${landing}..${tip}`, "--", ...files]);
    for (const commit of later?.split("\n").filter(Boolean) ?? [])
      for (const file of files) if (await hasTick(commit, file, task)) return true;
    return false;
  };
  const never: LandedTask[] = [];
  for (const each of landed) {
    const landing = commits.get(each.task.id);
    if (each.task.markless || (landing && !(await wasTicked(each, landing)))) never.push(each);
  }
  return never;
}
