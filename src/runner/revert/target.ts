/** Finds the landing that `revert` is asked to undo. */
import { ofTask } from "../../core/identity.ts";
import type { LoggedEntry } from "../../core/log/entry.ts";
import { revertOf } from "../../core/log/revert.ts";
import { keepsWords } from "../../core/schedule/wording.ts";
import type { ListedTask, TaskStatus } from "../../core/status.ts";
import type { Task } from "../../core/task.ts";
import { readBacklogRecords } from "../../project/backlog-records.ts";
import { listBacklog, readTaskStatuses, requireTask } from "../../project/workspace.ts";
import { readBaseTip } from "../../repo/context.ts";
import { InputError } from "../../system/input-error.ts";
import type { Run } from "../context.ts";
import { drive } from "../drive.ts";
import { takeInMerged } from "../host.ts";

export interface RevertTarget {
  task: Task;
  /** The entry of its newest landing, which may be reverted already. */
  landed: LoggedEntry;
  /** The commit that has its trailer, if one has. */
  commit: string | null;
  /** Whether the user's copy of the backlog, or the tracker, has it as done. */
  isClosed: boolean;
  /** The ids of the done tasks that depend on it. */
  dependants: string[];
}

/**
 * It first takes in what people have merged, and ends a landing that a kill cut short: either would tick the task
 * again later. Throws an InputError if the task has no landing that can be reverted.
 */
export async function findRevertTarget(run: Run, name: string): Promise<RevertTarget> {
  const { history } = run.journal;
  run.journal.takeInbox();
  await takeInMerged(run);
  const written = await listBacklog(run);
  const { entries: outlines, listed, onBase } = await readBacklogRecords(run, history, written);
  const paths = new Set(outlines.map(({ path }) => path));
  const entries = (await run.log.readAll(await readBaseTip(run))).filter(({ path }) => paths.has(path));
  const statuses = await readTaskStatuses(run, history, written);
  const landings = entries.filter(({ kind }) => kind === "landed");
  const known: (Partial<TaskStatus> & { task: Task })[] = [...unlistedTasksOf(run, landings), ...statuses];
  const { task, state, journey, commit = null } = requireTask(known, name);

  const landed = ofTask(landings, task).at(-1);
  if (state === "done" && task.markless && !keepsWords(landed?.task?.title ?? task.title, task.title))
    throw new InputError({
      cause: `Task ${task.id} had another number when it landed, and ${task.id} was then another task.`,
      fix: "Give it its old number back, and run this again.",
    });
  if (!landed) throw notLandedError(task, state);
  const isReverted = revertOf(entries, landed) !== undefined;
  if (journey?.id === landed.journey && journey.phase === "moving" && state !== "done") {
    const { held } = await drive(run, { task, journey });
    if (held)
      throw new InputError({ cause: `Task ${task.id} has yet to end its landing.`, fix: held.reason });
  } else if (journey && state !== "done" && !isReverted) {
    throw new InputError({
      cause: `Task ${task.id} has been begun again on top of its landed work, and is ${state}.`,
      fix: "Let it land first, or take the work out by hand.",
    });
  }
  const isTask = ({ id }: ListedTask): boolean => id === task.id;
  // Somebody has done it in another way since.
  if (isReverted && onBase.find(isTask)?.done) throw notLandedError(task, "done");
  return {
    task,
    landed,
    commit,
    isClosed: listed.find(isTask)?.done ?? (task.source === "backlog" && run.backlog?.doneBy === "entry"),
    dependants: statuses.flatMap((each) =>
      each.state === "done" && each.task.dependsOn?.includes(task.id) ? [each.task.id] : [],
    ),
  };
}

/**
 * The log still knows a closed issue, a task that was deleted from its backlog or landed when that was read in another
 * way, and another clone's text.
 */
function unlistedTasksOf({ backlog }: Run, landings: readonly LoggedEntry[]): { task: Task }[] {
  const otherwise = new Map(backlog?.listOtherwise?.().map((task) => [`${task.id} ${task.title}`, task]));
  return landings.flatMap(({ task }) => {
    const { readAs } = otherwise.get(`${task?.id} ${task?.title}`) ?? {};
    const source = task?.backlog || readAs || backlog?.doneBy === "entry" ? "backlog" : "text";
    return task ? [{ task: { ...task, description: "", source, readAs } }] : [];
  });
}

function notLandedError({ id }: Task, state: TaskStatus["state"] | undefined): InputError {
  return new InputError(
    state === "done"
      ? {
          cause: `Task ${id} is ticked, but the work log has no landing of it to revert.`,
          fix: "If it was done by hand, use `git revert`, and untick it.",
        }
      : {
          cause: `Task ${id} is ${state}, and has not landed, so there is nothing to revert.`,
          fix: "`lineage status` shows the tasks that are done.",
        },
  );
}
