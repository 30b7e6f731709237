/** Bringing a task's branch up to the newest base. */
import type { Work } from "../../core/task.ts";
import { GitError } from "../git/git.ts";
import type { Repository } from "../repository.ts";
import type { Worktree } from "../worktree/worktree.ts";

const WITH_MARKERS = "Take in the base, with conflict markers";

/**
 * A run may have been killed between committing a conflict and recording it. The markers would then
 * pass for work. So that commit is dropped, and the conflict is met again.
 */
export async function dropUnrecordedConflict(
  worktree: Worktree,
  branch: string,
  recorded: string,
): Promise<void> {
  const { commit, parents, message } = await worktree.site.repository.partsOf(`refs/heads/${branch}`);
  const [before] = parents;
  if (commit !== recorded && before && message.trim() === WITH_MARKERS)
    await worktree.switchTo({ branch, commit: before });
}

/**
 * The base commit that a branch's work is measured from. It is the last one that was `recorded`,
 * unless the branch has since taken in a newer one. After the base is rewritten, the common ancestor
 * would be too old, and would pass off the dropped commits as the task's work.
 */
export async function forkPoint(
  repository: Repository,
  branch: string,
  tip: string,
  recorded: string | undefined,
): Promise<string> {
  const ref = `refs/heads/${branch}`;
  const { git } = repository;
  const common = await repository.commonAncestor(ref, tip);
  if (recorded === undefined || recorded === common) return common ?? tip;
  if (common && (await git.isAncestor(recorded, common))) return common;
  return (await git.isAncestor(recorded, ref)) ? recorded : (common ?? tip);
}

/**
 * Applies the branch's work, as one change, to `tip`. The result is recorded as a merge, so that the
 * work as it was stays in history, and no git operation is left open for an agent to finish.
 * On a conflict the markers are committed, unless `keepConflicts` is false: then nothing changes.
 */
export async function rebaseOnto(
  worktree: Worktree,
  branch: string,
  from: string,
  tip: string,
  { keepConflicts = true } = {},
): Promise<{ work: Work; conflicts: string[] }> {
  const { git } = worktree;
  const before = await worktree.site.repository.workAt(`refs/heads/${branch}`, from);
  if (from === tip) return { work: before, conflicts: [] };
  if (before.commit === from) {
    await worktree.switchTo({ branch, commit: tip });
    return { work: await worktree.workSince(tip), conflicts: [] };
  }

  const squashed = await git.commitTree(before.tree, [from], "the task's work", { temporary: true });
  await worktree.switchTo({ commit: tip });
  const picked = await git.attempt(["-c", "rerere.enabled=false", "cherry-pick", "--no-commit", squashed]);
  const conflicts = picked.ok ? [] : await git.list(["diff", "--name-only", "-z", "--diff-filter=U"]);
  if (!picked.ok && (conflicts.length === 0 || !keepConflicts)) {
    await worktree.switchTo({ branch });
    if (conflicts.length === 0)
      throw new GitError(`The work could not be applied to the base: ${picked.stderr}`);
    return { work: before, conflicts };
  }
  if (conflicts.length > 0) await worktree.stageEdits();
  const message = conflicts.length > 0 ? WITH_MARKERS : "Take in the base";
  await worktree.switchTo({
    branch,
    commit: await git.commitTree(await git.run(["write-tree"]), [before.commit, tip], message),
  });
  return { work: await worktree.workSince(tip), conflicts };
}
