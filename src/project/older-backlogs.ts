/** Older releases recorded no task's backlog. For unfinished work, the commit that it was built on still tells. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { tasksIfReadable } from "../backlog/backlog.ts";
import type { Journey } from "../core/journey/state.ts";
import { isWhole, type KnownJourney } from "../core/journey/summary.ts";
import { firstBacklogAt } from "../core/schedule/which-backlog.ts";
import type { Task } from "../core/task.ts";
import type { Repository } from "../repo/repository.ts";
import { InputError } from "../system/input-error.ts";
import { decode } from "../system/text-file.ts";
import { parseConfig } from "./config/config.ts";
import { CONFIG_FILE } from "./config/schema.ts";

const inferred = new WeakMap<Journey, Promise<Journey>>();

/** The same journeys, in order. An unfinished one that names no backlog is copied with it, where that can be told. */
export async function withOlderBacklogs(
  repository: Repository,
  journeys: readonly KnownJourney[],
  listed: readonly Task[],
): Promise<KnownJourney[]> {
  const result = [...journeys];
  for (const [index, journey] of journeys.entries()) {
    const { task, phase } = journey;
    if (task.backlog || task.source !== "backlog" || phase === "landed" || !isWhole(journey)) continue;
    const named = inferred.get(journey) ?? inferBacklog(repository, journey);
    inferred.set(journey, named);
    const path = (await named).task.backlog?.name;
    // A task that is listed as it was has moved with its file, however much else has changed.
    const hasMoved = path !== undefined && !existsSync(join(repository.root, path)) && isListed(listed, task);
    if (!hasMoved) result[index] = await named;
  }
  return result;
}

function isListed(listed: readonly Task[], task: Task): boolean {
  return listed.some(({ id, title }) => id === task.id && title === task.title);
}

async function inferBacklog(repository: Repository, journey: Journey): Promise<Journey> {
  const { task, work } = journey;
  const path = work && (await readBacklogPath(repository, work.base));
  if (!work || !path) return journey;
  const listed = tasksIfReadable(await repository.readFile(work.base, path), undefined);
  // The task may have come from a backlog or a setting that was not committed.
  if (!isListed(listed, task)) return journey;
  return { ...journey, task: { ...task, backlog: firstBacklogAt(path, listed) } };
}

async function readBacklogPath(repository: Repository, commit: string): Promise<string | null> {
  const bytes = await repository.readFile(commit, CONFIG_FILE);
  try {
    return bytes && parseConfig(decode(bytes).text, repository.root).backlog;
  } catch (error) {
    if (error instanceof InputError) return null;
    throw error;
  }
}
