/** Work by hand with `log: branch`: puts a handoff on the log's branch, and shares that branch. */
import { LOG_BRANCH } from "../core/log/branch.ts";
import type { Entry } from "../core/log/entry.ts";
import { oneLine } from "../core/text.ts";
import type { Workspace } from "../project/workspace.ts";
import { GitError } from "../repo/git/git.ts";
import { Remote } from "../repo/git/remote.ts";
import { addToBranch, catchUpBranch, shareBranch } from "../repo/log/branch-writes.ts";
import { listUncommittedFiles } from "../repo/log/drift.ts";
import { NeedsHumanError } from "../repo/needs-human-error.ts";
import { InputError } from "../system/input-error.ts";
import type { HandoffCommit } from "./commit.ts";

export interface Synced {
  remote: string;
  /** Null when neither side has the branch. */
  commit: string | null;
  entries: number;
}

/** Git may refuse, as in an agent's sandbox or with a locked key. The caller then leaves the entry in the checkout. */
export async function commitToBranch(workspace: Workspace, entry: Entry): Promise<HandoffCommit> {
  try {
    const sha = await addToBranch(workspace, await workspace.repository.resolveCommit("HEAD"), [entry]);
    return { sha, detail: `Committed to ${LOG_BRANCH}. \`lineage sync\` shares it with other clones.` };
  } catch (error) {
    if (!(error instanceof GitError || error instanceof NeedsHumanError || error instanceof InputError))
      throw error;
    const detail = `It is in your checkout, where it counts, and \`lineage sync\` puts it on ${LOG_BRANCH}. That failed just now: ${oneLine(error.message, 400)}`;
    return { sha: null, detail };
  }
}

/** Throws an InputError when the remote fails, or git cannot commit to the branch. */
export function syncLog(workspace: Workspace): Promise<Synced> {
  return exchange(workspace).catch((error: unknown) => {
    if (!(error instanceof NeedsHumanError)) throw error;
    throw new InputError({ cause: error.message, fix: "No entry is lost. Fix that, and run this again." });
  });
}

/** With `log: branch` it first puts the checkout's uncommitted entries on the branch. Their files stay. */
async function exchange(workspace: Workspace): Promise<Synced> {
  const { repository, config, log } = workspace;
  await new Remote(repository, config.remoteName).readUrl();
  await repository.requireIdentity();
  const head = await repository.resolveCommit("HEAD");
  await log.branch.fetch();
  await catchUpBranch(workspace, head);
  if (config.log === "branch") {
    const uncommitted = new Set(await listUncommittedFiles(repository));
    const { paths } = await log.onBranch.readWith(head);
    const strays = log.readCheckout().filter(({ path }) => uncommitted.has(path) && !paths.has(path));
    if (strays.length > 0) await addToBranch(workspace, head, strays);
  }
  await shareBranch(workspace, head);
  const { entries } = await log.onBranch.readWith(null);
  return { remote: config.remoteName, commit: await repository.readTip(LOG_BRANCH), entries: entries.length };
}
