/**
 * Tells a tick that was never made from one that a person took out to have the task done again. Either leaves a
 * landed task open in its backlog. A tick was taken out only if it was once there: in a commit on the base or, for
 * a task that the base lacks, in this clone's copy at the end of a run.
 */
import { statSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { tasksIfReadable } from "../backlog/backlog.ts";
import { type LandedTask, landedTasksOf } from "../core/schedule/landings.ts";
import type { ListedTask } from "../core/status.ts";
import type { Repository } from "../repo/repository.ts";
import { parseJson } from "../system/parse-json.ts";
import { readText, replaceFile } from "../system/text-file.ts";
import { type BacklogContext, type BacklogRecords, findTaskCommits } from "./backlog-records.ts";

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

function readSeenTicks(repository: Repository, path: string, backlog: string): Set<string> {
  const file = seenFile(repository, backlog);
  const seen = parseJson(seenTicks, readText(file, file) ?? "");
  // A file that is older than the one that was seen is a restored copy, and no edit.
  return new Set(seen && readModified(repository, path) >= seen.modified ? seen.entries : []);
}

/** Notes which landed tasks are ticked in the user's copy, so that unticking one there has it done again. */
export function recordSeenTicks({ repository, config }: BacklogContext, records: BacklogRecords): void {
  const backlog = records.listed[0]?.backlog;
  const landed = landedTasksOf(records.listed, records.entries, records.journeys);
  if (!backlog || config.backlog === null || landed.length === 0) return;
  const before = readSeenTicks(repository, config.backlog, backlog.id);
  // A task that has left the file may be added again, to be done again.
  const entries = [
    ...new Set([...before, ...landed.flatMap(({ task, entry }) => (task.done ? entry.path : []))]),
  ];
  const seen: z.output<typeof seenTicks> = { modified: readModified(repository, config.backlog), entries };
  replaceFile(seenFile(repository, backlog.id), JSON.stringify(seen), { mode: 0o600 });
}

/** The landed tasks that are open in the user's copy and not ticked on the base, though nobody asked for that. */
export async function findMissedTicks(
  { repository, config }: BacklogContext,
  records: BacklogRecords,
): Promise<ListedTask[]> {
  const open = records.listed.filter(({ done }) => !done);
  const unticked = landedTasksOf(open, records.entries, records.journeys);
  const backlog = open[0]?.backlog;
  if (!backlog || config.backlog === null || unticked.length === 0) return [];

  const seen = readSeenTicks(repository, config.backlog, backlog.id);
  const onBase = new Map(records.onBase.map((task) => [task.id, task]));
  const isOnBase = ({ task }: LandedTask): boolean => onBase.get(task.id)?.title === task.title;
  const openOnBase = unticked.filter((each) => isOnBase(each) && !onBase.get(each.task.id)?.done);
  return [
    ...unticked.filter((each) => !isOnBase(each) && !seen.has(each.entry.path)),
    ...(await findNeverTicked(repository, config.backlog, records, openOnBase)),
  ].map(({ task }) => task);
}

/** Those that no commit has had ticked since they landed. Where a task's commit is not found, the base is believed. */
async function findNeverTicked(
  repository: Repository,
  path: string,
  records: BacklogRecords,
  landed: readonly LandedTask[],
): Promise<LandedTask[]> {
  if (landed.length === 0) return [];
  const commits = await findTaskCommits(repository, records);
  const ticksByFile = new Map<string, Set<string>>();
  const hasTick = async (commit: string, file: string, title: string): Promise<boolean> => {
    const key = `${commit}:${file}`;
    if (!ticksByFile.has(key)) {
      const tasks = tasksIfReadable(await repository.readFile(commit, file));
      ticksByFile.set(key, new Set(tasks.flatMap((task) => (task.done ? [task.title] : []))));
    }
    return ticksByFile.get(key)?.has(title) ?? false;
  };
  const wasTicked = async ({ task, entry }: LandedTask, landing: string): Promise<boolean> => {
    const files = [...new Set([entry.task?.backlog?.name ?? path, path])];
    for (const file of files) if (await hasTick(landing, file, task.title)) return true;
    const later = await repository.git.runOrNull(["rev-list", `${landing}..${records.tip}`, "--", ...files]);
    for (const commit of later?.split("\n").filter(Boolean) ?? [])
      for (const file of files) if (await hasTick(commit, file, task.title)) return true;
    return false;
  };
  const never: LandedTask[] = [];
  for (const each of landed) {
    const landing = commits.get(each.task.id);
    if (landing && !(await wasTicked(each, landing))) never.push(each);
  }
  return never;
}
