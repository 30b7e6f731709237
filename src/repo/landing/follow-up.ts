/**
 * A follow-up is a commit that is added to a pull request's earlier ones. Its files are those of the task's one
 * tested commit, and only its parents differ.
 */
import type { Proposal } from "../../core/events.ts";
import { LINEAGE_FOLDER } from "../../core/log/entry.ts";
import { type Repository, TASK_TRAILER } from "../repository.ts";

/** Its value is how many rounds there had been. */
export const ROUND_TRAILER = "Lineage-Round";

/** Returns a commit with the files and the message of `made`, on top of the earlier proposal and of `made`'s base. */
export async function createFollowUp(
  repository: Repository,
  earlier: Proposal,
  made: { commit: string; parent: string },
): Promise<string> {
  const { git } = repository;
  const { tree, message } = await repository.readCommit(made.commit);
  const commit = (...parents: string[]): Promise<string> => git.commitTree(tree, parents, message.trimEnd());
  if (earlier.work.base === made.parent) return commit(earlier.commit);

  // The base is merged in a commit of its own, so that the next shows only the fix. That fails on a conflict, and
  // with git before 2.38.
  const merged = await git.runOrNull(["merge-tree", "--write-tree", earlier.commit, made.parent]);
  const fixed = merged ? await git.listChanged(merged, tree) : [];
  if (!merged || fixed.every((path) => path.startsWith(`${LINEAGE_FOLDER}/`)))
    return commit(earlier.commit, made.parent);
  return commit(await git.commitTree(merged, [earlier.commit, made.parent], "Merge the base"));
}

/**
 * The commit from which the whole of a task's work is measured, given its last commit. That is the parent, unless the
 * commit is a follow-up that was merged without a squash.
 */
export async function findWorkStart(repository: Repository, last: string): Promise<string | undefined> {
  const { parents, message } = await repository.readCommit(last);
  const has = (trailer: string): number =>
    message.split("\n").filter((line) => line.trim().startsWith(`${trailer}: `)).length;
  // A squash joins the messages, so it names the task more than once.
  if (has(ROUND_TRAILER) === 0 || has(TASK_TRAILER) > 1 || !parents[0]) return parents[0];
  return (
    parents[1] ??
    (await repository.readCommit(parents[0])).parents[1] ??
    findWorkStart(repository, parents[0])
  );
}
