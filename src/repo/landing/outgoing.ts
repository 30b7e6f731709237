/** Keeps secrets and huge files from being pushed, since an agent can commit before a gate sees its work. */
import { hazardsIn } from "../../core/gate/judge.ts";
import { type RepoContext, readBaseTip } from "../context.ts";
import { readTrackedChanges } from "../gate/changes.ts";

/**
 * Returns the commit that is safe to push for `branch`, which is at `tip`. Only commits that the remote lacks
 * are scanned: those that are neither on the base nor behind `pushed`.
 *
 * Returns null while the files at the tip hold a secret, a huge file or a link out of the repository. If only
 * an earlier commit does, the unpushed commits are squashed into one, and the branch is moved to it.
 */
export async function prepareToPush(
  context: RepoContext,
  branch: string,
  tip: string,
  pushed: string | null,
): Promise<string | null> {
  const { repository, config } = context;
  const { git } = repository;
  const addsHazard = async (from: string | null, to: string): Promise<boolean> => {
    const changes = await readTrackedChanges(git, from ?? (await git.run(["mktree"])), to);
    return hazardsIn(changes, config.exempt).length > 0;
  };

  const base = await readBaseTip(context);
  const published = pushed ? [base, pushed] : [base];
  const rows = await git.run(["rev-list", "--parents", tip, "--not", ...published, "--"]);
  const commits = rows.split("\n").flatMap((row) => (row ? [row.split(" ")] : []));
  for (const [commit = tip, parent = null] of commits) {
    if (!(await addsHazard(parent, commit))) continue;
    if (await addsHazard(await repository.findMergeBase(tip, base), tip)) return null;
    const unpushed = new Set(commits.map(([each]) => each));
    const parents = new Set(commits.flat().filter((each) => !unpushed.has(each)));
    const message = "The work, without a history that held a secret or a huge file";
    const squashed = await git.commitTree(`${tip}^{tree}`, [...parents], message);
    await git.run(["update-ref", `refs/heads/${branch}`, squashed, tip]);
    return squashed;
  }
  return tip;
}
