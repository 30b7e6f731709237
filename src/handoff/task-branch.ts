/**
 * What a pick-up shows of the work on task branches: that of a parked task, and of tasks that a run left
 * part-way.
 */

import { ofTask } from "../core/identity.ts";
import { briefOf } from "../core/log/brief.ts";
import type { LoggedEntry } from "../core/log/entry.ts";
import { latestReport } from "../core/log/from-journey.ts";
import { standingOf } from "../core/log/standing.ts";
import { branchOf, type Task } from "../core/task.ts";
import { readHistory } from "../project/journal/journal.ts";
import { readLockHolder } from "../project/journal/lock.ts";
import { type Drift, listCommits, measureDriftFrom } from "../repo/log/drift.ts";
import { readNotesWithBlobs } from "../runner/actions/notes.ts";
import type { Checkout } from "./checkout.ts";

export interface TaskBranch {
  name: string;
  /** Null when this clone does not have the branch. */
  tip: string | null;
  /** Commits made on it since the entry. Null when the entry's commit is not in this clone. */
  commits: Drift["commits"] | null;
  /** What its work changes, and which of those files have changed in the checkout too. */
  files: string[];
  overlap: string[];
}

/** The local branch's tip, or else a remote's, which is all that a fresh clone has. */
export async function findBranchTip({ repository }: Checkout, branch: string): Promise<string | null> {
  const remote = ["for-each-ref", "--count=1", "--format=%(objectname)", `refs/remotes/*/${branch}`];
  return (await repository.readTip(branch)) ?? ((await repository.git.runOrNull(remote)) || null);
}

/** Compares a parked task's branch with its entry and with the checkout. */
export async function compareBranch(
  checkout: Checkout,
  entry: LoggedEntry,
  name: string,
): Promise<TaskBranch> {
  const { repository } = checkout;
  const tip = await findBranchTip(checkout, name);
  const fork = tip && (await repository.git.runOrNull(["merge-base", "HEAD", tip]));
  if (!tip || !fork) return { name, tip, commits: null, files: entry.files, overlap: [] };
  const files = await repository.git.listChanged(fork, tip);
  const moved = new Set((await measureDriftFrom(checkout, fork)).files);
  // Commit times are in whole seconds, and the branch's own last commit came just before the entry.
  const before = `--before=${Math.floor(Date.parse(entry.at) / 1000)} +0000`;
  const parkedAt = await repository.git.runOrNull(["rev-list", "-1", before, tip, "--"]);
  return {
    name,
    tip,
    commits: parkedAt ? await listCommits(repository, parkedAt, tip) : null,
    files,
    overlap: files.filter((path) => moved.has(path)),
  };
}

export interface StoppedTask {
  id: string;
  step: string;
  branch: string;
  files: string[];
  brief: string;
}

/** The tasks that a run left part-way. Their reports are in this clone's journal, and in no entry yet. */
export async function findStoppedTasks(checkout: Checkout, only: Task | null): Promise<StoppedTask[]> {
  const { repository } = checkout;
  // Every task that has begun has a branch. With no branch, skip the journal, which can be slow to read.
  const branches = new Set(await repository.listBranches("lineage/"));
  if (branches.size === 0) return [];
  const running = readLockHolder(repository.records)?.tasks ?? [];
  const stopped: StoppedTask[] = [];
  const { journeys } = readHistory(checkout);
  for (const journey of only ? ofTask(journeys, only) : journeys) {
    if (journey.phase !== "moving") continue;
    const { task, visits, work } = journey;
    const [branch, visit] = [branchOf(task), visits.at(-1)];
    const left = branches.has(branch) && !running.includes(task.id);
    if (!left || !visit || !work) continue;
    const standing = standingOf(await readNotesWithBlobs(repository, journey, visits, []));
    const blobsNow = await repository.readBlobIds(
      `refs/heads/${branch}`,
      standing.facts.flatMap(({ files }) => files),
    );
    const latest = latestReport(journey, visits);
    const brief = briefOf({ title: task.title, standing, latest, files: [], blobsNow });
    stopped.push({ id: task.id, step: visit.step, branch, files: work.files, brief });
  }
  return stopped;
}
