/** Brings a task's branch up to date with the base. */
import type { Work } from "../../core/task.ts";
import { GitError } from "../git/git.ts";
import type { Repository } from "../repository.ts";
import type { Worktree } from "../worktree/worktree.ts";

const CONFLICT_MESSAGE = "Take in the base, with conflict markers";

/**
 * Drops the branch's last commit if it holds conflict markers that the journal does not know of. That happens
 * when a run is killed between committing a conflict and journalling it, and the markers would then be taken
 * for the task's work. The next rebase hits the conflict again.
 */
export async function dropUnrecordedConflict(
  worktree: Worktree,
  branch: string,
  recorded: string,
): Promise<void> {
  const { commit, parents, message } = await worktree.context.repository.readCommit(`refs/heads/${branch}`);
  const [before] = parents;
  if (commit !== recorded && before && message.trim() === CONFLICT_MESSAGE)
    await worktree.switchTo({ branch, commit: before });
}

/**
 * The base commit that a branch's work is measured from: the one that the journal `recorded`, unless the
 * branch has since merged a newer one. The merge base alone will not do. After the base is rewritten it is
 * too old, and the commits that were dropped from the base would count as the task's work.
 */
export async function findForkPoint(
  repository: Repository,
  branch: string,
  tip: string,
  recorded: string | undefined,
): Promise<string> {
  const ref = `refs/heads/${branch}`;
  const { git } = repository;
  const common = await repository.findMergeBase(ref, tip);
  if (recorded === undefined || recorded === common) return common ?? tip;
  if (common && (await git.isAncestor(recorded, common))) return common;
  return (await git.isAncestor(recorded, ref)) ? recorded : (common ?? tip);
}

/** Brings the branch's work since `from` onto `tip`. If that conflicts, the branch stays as it was. */
export async function rebaseOnto(
  worktree: Worktree,
  branch: string,
  from: string,
  tip: string,
): Promise<Work> {
  const before = await worktree.context.repository.readWork(`refs/heads/${branch}`, from);
  if (from === tip) return before;
  const { work, conflicts } = await applyWork(worktree, before, tip).catch(async (error: unknown) => {
    await worktree.switchTo({ branch });
    throw error;
  });
  const kept = conflicts.length > 0 ? before : work;
  await worktree.switchTo({ branch, commit: kept.commit });
  return kept;
}

/**
 * Applies the work onto `tip` as one change, and checks the result out with HEAD detached. It is committed as a merge,
 * so that the original work stays in history and no git operation is left for an agent to finish. On a conflict the
 * files are committed with their markers.
 */
export async function applyWork(
  worktree: Worktree,
  before: Work,
  tip: string,
): Promise<{ work: Work; conflicts: string[] }> {
  const { git, context } = worktree;
  const { base: from } = before;
  if (from === tip || before.commit === from) {
    const commit = from === tip ? before.commit : tip;
    if ((await worktree.readHead()) !== commit) await worktree.switchTo({ commit });
    return { work: await worktree.readWorkSince(tip), conflicts: [] };
  }

  const squashed = await git.commitTree(before.tree, [from], "the task's work", { temporary: true });
  await worktree.switchTo({ commit: tip });
  const picked = await git.attempt(["-c", "rerere.enabled=false", "cherry-pick", "--no-commit", squashed]);
  const unmerged = picked.ok ? [] : await git.list(["diff", "--name-only", "-z", "--diff-filter=U"]);
  if (!picked.ok && unmerged.length === 0)
    throw new GitError(`The work could not be applied to the base: ${picked.stderr}`);
  // Only a git hook can have put an edit to the backlog in the work, and no agent may settle a conflict there.
  const { backlog } = context.config;
  const own = unmerged.filter(
    (path) => path === backlog || (backlog !== null && path.startsWith(`${backlog}/`)),
  );
  await git.runOnPaths(["checkout", "-q", tip], own);
  const conflicts = unmerged.filter((path) => !own.includes(path));
  if (conflicts.length > 0) await worktree.stageEdits();
  const message = conflicts.length > 0 ? CONFLICT_MESSAGE : "Take in the base";
  await worktree.switchTo({
    commit: await git.commitTree(await git.run(["write-tree"]), [before.commit, tip], message),
  });
  return { work: await worktree.readWorkSince(tip), conflicts };
}
