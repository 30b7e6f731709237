/** Reads each task's visits, for `tree`. */
import type { Task } from "../../core/task.ts";
import { type TreeVisit, treeOf } from "../../core/tree.ts";
import { sumUsage } from "../../core/usage.ts";
import { readJourneys } from "../../project/journal/journeys.ts";
import { Repository } from "../../repo/repository.ts";
import type { Caller, Unversioned } from "./caller.ts";
import { catchUpWithFleet } from "./fleet.ts";
import type { TreeResult } from "./types/results.ts";

interface Tree {
  task: Task;
  visits: TreeVisit[];
}

export async function readTrees(caller: Caller, task: string | undefined): Promise<Tree[]> {
  await catchUpWithFleet(await Repository.open(caller.directory), caller.notice);
  const { journeys } = await readJourneys(caller, task);
  return journeys.map((journey) => ({ task: journey.task, visits: treeOf(journey) }));
}

export function treeJson(trees: readonly Tree[]): Unversioned<TreeResult> {
  const visits = trees.flatMap((tree) => tree.visits);
  return { visits, usage: sumUsage(visits.map(({ usage }) => usage)) };
}
