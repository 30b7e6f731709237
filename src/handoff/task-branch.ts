/** A parked task's branch, compared with its entry and with the checkout. */
import type { LoggedEntry } from "../core/log/entry.ts";
import { commitsBetween, type Drift, driftFrom } from "../repo/log/drift.ts";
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

/** A fresh clone has a task's branch only as a remote's. */
export async function branchTip({ repository }: Checkout, branch: string): Promise<string | null> {
  const remote = ["for-each-ref", "--count=1", "--format=%(objectname)", `refs/remotes/*/${branch}`];
  return (await repository.tipOf(branch)) ?? ((await repository.git.ask(remote)) || null);
}

export async function compareBranch(
  checkout: Checkout,
  entry: LoggedEntry,
  name: string,
): Promise<TaskBranch> {
  const { repository } = checkout;
  const tip = await branchTip(checkout, name);
  const fork = tip && (await repository.git.ask(["merge-base", "HEAD", tip]));
  if (!tip || !fork) return { name, tip, commits: null, files: entry.files, overlap: [] };
  const files = await repository.git.changedBetween(fork, tip);
  const moved = new Set((await driftFrom(checkout, fork)).files);
  // Commit times are in whole seconds, and the branch's own last commit came just before the entry.
  const before = `--before=${Math.floor(Date.parse(entry.at) / 1000)} +0000`;
  const parkedAt = await repository.git.ask(["rev-list", "-1", before, tip, "--"]);
  return {
    name,
    tip,
    commits: parkedAt ? await commitsBetween(repository, parkedAt, tip) : null,
    files,
    overlap: files.filter((path) => moved.has(path)),
  };
}
