/**
 * Inspects and withdraws a proposal on a task's branch. The branch holds the agent's commits while work goes
 * on, and the proposal's single commit while that waits to be merged.
 */

import type { Proposal } from "../../core/events.ts";
import { entryTrailer } from "../../core/log/branch.ts";
import type { ProposalBranchState } from "../../core/proposal/proposal.ts";
import { readBaseTip } from "../context.ts";
import type { Repository } from "../repository.ts";
import type { Worktree } from "../worktree/worktree.ts";
import { findForkPoint } from "./rebase.ts";

const WITHDRAWAL = "Withdraw the proposal";

/**
 * What the local branch holds. `proposals` are all that the journey has made. Release the run's worktrees
 * first: a branch that is checked out anywhere is taken to be in a person's hands.
 */
export async function readLocalBranchState(
  repository: Repository,
  branch: string,
  proposals: readonly Proposal[],
): Promise<ProposalBranchState["local"]> {
  const tip = await repository.readTip(branch);
  if (tip === null) return "gone";
  if (await repository.findCheckout(branch)) return "taken";
  if (proposals.some(({ commit }) => commit === tip)) return "proposal";
  return (await holdsProposal(repository, tip, proposals)) ? "taken" : "work";
}

/** Whether Lineage itself pushed this tip: a proposal, or the work before one, which a fleet pushes. */
export async function isOwnPush(
  { git }: Repository,
  tip: string,
  proposals: readonly Proposal[],
): Promise<boolean> {
  if (proposals.some(({ commit, work }) => tip === commit || tip === work.commit)) return true;
  for (const { work } of proposals) if (await git.isAncestor(tip, work.commit)) return true;
  return false;
}

/** Adds a commit that removes a proposal's entry and tick from the checked-out branch, so work can go on. */
export async function withdrawProposal(
  worktree: Worktree,
  branch: string,
  proposals: readonly Proposal[],
): Promise<void> {
  const { context, git } = worktree;
  const { repository, config } = context;
  if (!(await holdsProposal(repository, `refs/heads/${branch}`, proposals))) return;
  const entries = await listEntriesAt(repository, `refs/heads/${branch}`, proposals);
  const base = await findForkPoint(
    repository,
    branch,
    await readBaseTip(context),
    proposals.at(-1)?.work.base,
  );
  const backlog = config.harnessFiles.filter((path) => path.replace(/\/$/, "") === config.backlog);
  await git.runOnPaths(["reset", "-q", base], [...entries, ...backlog]);
  const tree = await git.run(["write-tree"]);
  // Put the entry back in the index. Otherwise it would be untracked, and the checkout below would not delete
  // it.
  await git.run(["reset", "-q"]);
  await worktree.switchTo({
    branch,
    commit: await git.commitTree(tree, ["HEAD"], WITHDRAWAL),
  });
}

/** With `log: branch` a proposal has no entry in its files. It is then known by the trailer that cites its entry. */
async function holdsProposal(
  repository: Repository,
  commit: string,
  proposals: readonly Proposal[],
): Promise<boolean> {
  const [first] = proposals;
  if (!first) return false;
  if ((await listEntriesAt(repository, commit, proposals)).length > 0) return true;
  const marks = [WITHDRAWAL, ...proposals.map(({ entry }) => entryTrailer(entry))];
  const newest = await repository.git.run([
    "log",
    "-1",
    "--topo-order",
    "--no-show-signature",
    "--ignore-missing",
    "--format=%s",
    ...marks.map((mark) => `--grep=^${mark}$`),
    commit,
    `^${first.work.base}`,
    "--",
  ]);
  return newest !== "" && newest !== WITHDRAWAL;
}

async function listEntriesAt(
  repository: Repository,
  commit: string,
  proposals: readonly Proposal[],
): Promise<string[]> {
  return Object.keys(
    await repository.readBlobIds(
      commit,
      proposals.map(({ entry }) => entry),
    ),
  );
}
