/** Puts a revert where a person can merge it, in a project whose tasks land `via: branch` or `pr`. */
import { REVERT_TRAILER } from "../../core/commit/revert.ts";
import { viasOn } from "../../core/line.ts";
import { withoutHostTriggers } from "../../core/proposal/pull-text.ts";
import { branchOf, type Task } from "../../core/task.ts";
import { Remote } from "../../repo/git/remote.ts";
import { InputError } from "../../system/input-error.ts";
import type { Run } from "../context.ts";

/** The branch for a task's revert, with its tips. It holds nothing but an earlier revert, so it can be replaced. */
export interface RevertBranch {
  name: string;
  remote: Remote | null;
  pushed: string | null;
}

/** Throws an InputError if a person has the branch in hand. The remote must have been fetched. */
export async function findRevertBranch({ repository, config }: Run, task: Task): Promise<RevertBranch> {
  const name = branchOf(task, "revert");
  const remote = config.remote === null ? null : new Remote(repository, config.remote);
  const pushed = remote && (await repository.resolveCommit(`refs/remotes/${remote.name}/${name}`));
  const tips = [pushed, await repository.readTip(name)].filter((tip) => tip !== null);
  const commits = await Promise.all(tips.map((tip) => repository.readCommit(tip)));
  const isOwn = commits.every(({ message }) => message.includes(`\n${REVERT_TRAILER}: `));
  if (isOwn && !(await repository.findCheckout(name))) return { name, remote, pushed };
  throw new InputError({
    cause: `The branch ${name} is checked out, or has somebody's commits.`,
    fix: "Merge it, or delete it and run this again.",
  });
}

/** Returns the address of the pull request, if the project uses those. Safe to repeat. */
export async function offerRevert(
  { repository, config, openHost, base }: Run,
  { name, remote, pushed }: RevertBranch,
  commit: string,
): Promise<string | null> {
  await repository.git.run(["update-ref", `refs/heads/${name}`, commit]);
  await remote?.push(name, pushed, commit);
  if (!remote || !viasOn(config.line).includes("pr")) return null;
  const [host, source] = [await openHost(), { branch: name, remoteUrl: await remote.readUrl() }];
  const [title = "", ...rest] = (await repository.readCommit(commit)).message.split("\n");
  const body = withoutHostTriggers(rest.join("\n").trim());
  const open = (await host.listPulls(source)).find(({ state }) => state === "open");
  return (open ?? (await host.openPull(source, { base, title, body }))).url;
}
