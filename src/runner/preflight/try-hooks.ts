/** Tries the repository's git hooks on the base, so that no build is paid for that could never be committed. */
import { CONVENTIONAL_TEMPLATE } from "../../core/commit/message.ts";
import { LINEAGE_FOLDER } from "../../core/log/entry.ts";
import type { Task } from "../../core/task.ts";
import { oneLine } from "../../core/text.ts";
import { tryMessages, tryPreCommitHook } from "../../repo/git/hooks.ts";
import type { Setup } from "../../repo/worktree/setup.ts";
import { InputError } from "../../system/input-error.ts";
import type { ProcessExit } from "../../system/process/supervise.ts";
import { listMessages, trailersOf } from "../commit-message.ts";
import type { Run } from "../context.ts";
import { describeDifferences } from "./differences.ts";

/** No task's branch starts with "_". */
const TRIAL_BRANCH = "lineage/_trial";
const MAX_OUTPUT_LINES = 15;

export class MessageRefused extends InputError {}

/** Throws when the commit-msg hook refuses the task's message. A template is suggested only if the hook takes it. */
export async function tryMessage(run: Run, setup: Setup, task: Task): Promise<void> {
  const { config } = run;
  const { worktree, hooks } = setup;
  const messagesWith = (template?: string): Promise<string[]> =>
    listMessages(run, task, { trailers: trailersOf(task), template });
  const messages = await messagesWith();
  const refusal = await tryMessages(worktree, hooks, messages);
  if (!refusal) return;
  const lines = refusal.output.split("\n").filter((line) => line.trim());
  const cause = [
    `The commit-msg hook refuses the message "${oneLine(messages[0]?.split("\n")[0] ?? "", 100)}":`,
    ...lines.slice(-MAX_OUTPUT_LINES).map((line) => `    ${oneLine(line, 200)}`),
  ].join("\n");
  const fix = (await tryMessages(worktree, hooks, await messagesWith(CONVENTIONAL_TEMPLATE)))
    ? `Set \`commit_message\` to a template that it accepts, as in commit_message: "ABC-1 {{ subject }}\\n\\n{{ body }}". ${await describeDifferences(run, worktree)}`
    : `It accepts this setting: commit_message: ${JSON.stringify(CONVENTIONAL_TEMPLATE)}`;
  throw new MessageRefused(config.complaint(["commit_message"], cause, fix));
}

/**
 * Returns the pre-commit hook's refusal, if it accepts neither an empty commit nor a replay of the base's last
 * change. A sound hook may refuse one of the two: it may need a staged file, or find fault with old work.
 */
export async function tryPreCommit(
  run: Run,
  { worktree, hooks }: Setup,
  commit: string,
): Promise<ProcessExit | undefined> {
  if (!hooks?.events.includes("pre-commit")) return undefined;
  const { git } = worktree;
  await worktree.switchTo({ branch: TRIAL_BRANCH, commit });
  try {
    if (!(await tryPreCommitHook(worktree, hooks))) return undefined;
    const ownFiles = [LINEAGE_FOLDER, run.config.notes].map((path) => `:(exclude,literal)${path}`);
    const parents = await git.run(["log", "-1", "--first-parent", "--format=%P", commit, "--", ...ownFiles]);
    const before =
      parents.split(" ")[0] ||
      (await git.commitTree(await git.run(["mktree"], { input: "" }), [], "Empty", { temporary: true }));
    await worktree.switchTo({ branch: TRIAL_BRANCH, commit });
    await git.run(["reset", "-q", "--soft", before]);
    return await tryPreCommitHook(worktree, hooks);
  } finally {
    await worktree.switchTo({ commit });
    await git.run(["update-ref", "-d", `refs/heads/${TRIAL_BRANCH}`]);
  }
}
