/** The tasks that a run left part-way. Their handoffs are in this clone's journal, and in no entry yet. */
import { briefOf } from "../core/log/brief.ts";
import { latestReport } from "../core/log/from-journey.ts";
import { standingOf } from "../core/log/standing.ts";
import { branchOf, type Task } from "../core/task.ts";
import { readHistory } from "../project/journal/journal.ts";
import { lockHolder } from "../project/journal/lock.ts";
import { notesWithBlobs } from "../runner/actions/notes.ts";
import type { Checkout } from "./checkout.ts";

export interface StoppedTask {
  id: string;
  step: string;
  branch: string;
  files: string[];
  brief: string;
}

export async function stoppedTasks({ repository }: Checkout, only: Task | null): Promise<StoppedTask[]> {
  // A long journal is slow to read, and a begun task has a branch.
  const branches = new Set(await repository.branches("lineage/"));
  if (branches.size === 0) return [];
  const running = lockHolder(repository.records)?.tasks ?? [];
  const stopped: StoppedTask[] = [];
  for (const journey of readHistory(repository.records).journeys) {
    const { task, visits, work } = journey;
    const [branch, visit] = [branchOf(task.id), visits.at(-1)];
    const left = journey.phase === "moving" && branches.has(branch) && !running.includes(task.id);
    if (!left || !visit || !work || (only && only.id !== task.id)) continue;
    const standing = standingOf(await notesWithBlobs(repository, journey, visits, []));
    const blobsNow = await repository.blobsAt(
      `refs/heads/${branch}`,
      standing.facts.flatMap(({ files }) => files),
    );
    const latest = latestReport(journey, visits);
    const brief = briefOf({ title: task.title, standing, latest, files: [], blobsNow });
    stopped.push({ id: task.id, step: visit.step, branch, files: work.files, brief });
  }
  return stopped;
}
