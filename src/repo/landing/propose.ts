/** A task's branch holds its work while that goes on, and its one commit while that waits to be merged. */
import type { Proposal } from "../../core/events.ts";
import type { Whereabouts } from "../../core/proposal/proposal.ts";
import type { Repository } from "../repository.ts";
import { baseTip } from "../site.ts";
import type { Worktree } from "../worktree/worktree.ts";
import { forkPoint } from "./rebase.ts";

/** `proposals` are all that the journey has made. No worktree of the run may hold the branch. */
export async function localState(
  repository: Repository,
  branch: string,
  proposals: readonly Proposal[],
): Promise<Whereabouts["local"]> {
  const tip = await repository.tipOf(branch);
  if (tip === null) return "gone";
  if (await repository.checkoutOf(branch)) return "taken";
  if (proposals.some(({ commit }) => commit === tip)) return "proposal";
  return (await entriesAt(repository, tip, proposals)).length > 0 ? "taken" : "work";
}

/** Whether a remote's tip is one of the proposals, or work that went into one: a fleet pushes that as it goes. */
export async function isOwnPush(
  { git }: Repository,
  tip: string,
  proposals: readonly Proposal[],
): Promise<boolean> {
  if (proposals.some(({ commit, work }) => tip === commit || tip === work.commit)) return true;
  for (const { work } of proposals) if (await git.isAncestor(tip, work.commit)) return true;
  return false;
}

/** Takes a proposal's entry and tick off the branch that is checked out, so that its work can go on. */
export async function withdraw(
  worktree: Worktree,
  branch: string,
  proposals: readonly Proposal[],
): Promise<void> {
  const { site, git } = worktree;
  const { repository, config } = site;
  const entries = await entriesAt(repository, `refs/heads/${branch}`, proposals);
  if (entries.length === 0) return;
  const base = await forkPoint(repository, branch, await baseTip(site), proposals.at(-1)?.work.base);
  const backlog = config.harnessFiles.filter((path) => path === config.backlog);
  await git.onPaths(["reset", "-q", base], [...entries, ...backlog]);
  const tree = await git.run(["write-tree"]);
  // The index must know the entry again, or the checkout would leave its file behind.
  await git.run(["reset", "-q"]);
  await worktree.switchTo({
    branch,
    commit: await git.commitTree(tree, ["HEAD"], "Withdraw the proposal"),
  });
}

async function entriesAt(
  repository: Repository,
  commit: string,
  proposals: readonly Proposal[],
): Promise<string[]> {
  return Object.keys(
    await repository.blobsAt(
      commit,
      proposals.map(({ entry }) => entry),
    ),
  );
}
