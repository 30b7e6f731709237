/** Waits until no run, live or killed, has a task's work in its hands. */
import { setTimeout as sleep } from "node:timers/promises";
import { branchOf, type Task } from "../core/task.ts";
import { readLockHolder } from "../project/journal/lock.ts";
import type { Workspace } from "../project/workspace.ts";
import { isUsersCheckout } from "../repo/worktree/taken-folder.ts";

export interface TakeOverContext extends Workspace {
  signal: AbortSignal;
  onStage: (text: string) => void;
  /** Takes the lock for a moment, which saves what a killed run has left. */
  recover: () => Promise<void>;
}

const POLL_MS = 100;

/** `unsaved` says that the journal knows of edits which no commit may have. */
export async function waitForRun(context: TakeOverContext, task: Task, unsaved: boolean): Promise<void> {
  const { repository, signal } = context;
  for (let polls = 0; ; polls++) {
    const holder = readLockHolder(repository.records);
    const checkout = await repository.findCheckout(branchOf(task));
    const isInSlot = checkout !== undefined && !isUsersCheckout(repository, checkout);
    if (!holder) return isInSlot || unsaved ? context.recover() : undefined;
    if (!isInSlot && !holder.tasks.includes(task.id)) return;
    if (polls === 0) context.onStage(`Waiting for the run to let go of task ${task.id}`);
    await sleep(POLL_MS, undefined, { signal });
  }
}
