/** What a turn's agent may run and see, and undoing the edits of one that was to be read-only. */
import { join } from "node:path";
import type { AgentStep } from "../../core/line.ts";
import { LOG_FOLDER } from "../../core/log/entry.ts";
import type { Access } from "../../core/memory/prompt-parts.ts";
import type { Worktree } from "../../repo/worktree/worktree.ts";
import type { Run } from "../context.ts";

export function allowedFor({ config }: Pick<Run, "config">, step: AgentStep, access: Access): string[] {
  if (access === "sealed") return [...step.allow];
  const own = access === "edit" ? [config.test, config.setup] : [config.test];
  return [...own.filter((command) => command !== null), ...config.allow, ...step.allow];
}

export function hiddenFrom(
  { repository, config, worktrees }: Run,
  worktree: Worktree,
  access: Access,
): string[] {
  const others = worktrees.otherPaths(worktree);
  if (access !== "sealed") return [repository.records, ...others];
  // The author's reports are in the work log and the summary, and its messages in git's own files.
  const reports = [worktree.path, repository.root].flatMap((checkout) => [
    join(checkout, LOG_FOLDER),
    join(checkout, config.notes),
  ]);
  return [repository.gitFolder, ...others, ...reports];
}

/** Returns the files that it put back. What the session did in the clone's git is never taken in. */
export async function undoChanges(worktree: Worktree): Promise<string[]> {
  const touched = await worktree.listDirtyFiles();
  if (touched.length > 0) await worktree.sweep({ ignored: false });
  return touched;
}
