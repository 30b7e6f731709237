/** What a run is asked to do: the whole backlog, some of it, or one task given as text. */

import { suggest } from "../core/nearest.ts";
import { awaitsMerge } from "../core/proposal/proposal.ts";
import { EVERY_TASK, isOwnedBy, type RunScope } from "../core/schedule/schedule.ts";
import { withWaiting } from "../core/schedule/waiting.ts";
import type { TaskStatus } from "../core/status.ts";
import { type Task, taskFromText } from "../core/task.ts";
import { tasksNamed } from "../core/task-names.ts";
import type { Config } from "../project/config/config.ts";
import { requireTask } from "../project/workspace.ts";
import { InputError } from "../system/input-error.ts";

export interface RunRequest {
  text?: string;
  /** Names of the only tasks to work. */
  tasks?: readonly string[];
  owner?: string;
  maxTasks?: number;
}

/** The same text always gives the same id, so the task may be known already. */
export function requestedTaskOf({ text }: RunRequest): Task | undefined {
  return text?.trim() ? taskFromText(text) : undefined;
}

/** Marks as waiting the tasks that depend on one which the request leaves out. */
export function withRequested(statuses: TaskStatus[], { tasks = [], owner }: RunRequest): TaskStatus[] {
  if (tasks.length === 0 && owner === undefined) return statuses;
  // A task that was named may since have been taken out of the backlog, or been joined by one that starts alike.
  const ids = tasks.flatMap((name) => tasksNamed(statuses, name).map(({ task }) => task.id));
  return withWaiting(statuses, { ...EVERY_TASK, only: tasks.length > 0 ? new Set(ids) : null, owner });
}

function requireOwner(statuses: readonly TaskStatus[], owner: string): void {
  if (statuses.some(({ task }) => isOwnedBy(task, owner))) return;
  const known = [...new Set(statuses.flatMap(({ task }) => task.owners ?? []))];
  throw new InputError({
    cause: `No task that was asked for has the owner "${owner}".`,
    fix: known.length > 0 ? suggest(owner, known) : "None of them has an owner, so leave the owner out.",
  });
}

/** Throws an InputError for an empty text, an unknown task or owner, or no backlog. */
export function scopeOf(
  statuses: readonly TaskStatus[],
  { text, tasks = [], owner, maxTasks = Number.POSITIVE_INFINITY }: RunRequest,
  config: Config,
): RunScope {
  if (text?.trim() === "")
    throw new InputError({
      cause: "The task's text is empty.",
      fix: 'Say what to do: lineage run "Add a login page"',
    });
  const ids = [
    ...tasks.map((name) => requireTask(statuses, name).task.id),
    ...(text === undefined ? [] : [taskFromText(text).id]),
  ];
  const only = ids.length > 0 ? new Set(ids) : null;
  if (owner !== undefined)
    requireOwner(
      statuses.filter(({ task }) => only?.has(task.id) ?? true),
      owner,
    );
  const offered = new Set(statuses.flatMap(({ task, journey }) => (awaitsMerge(journey) ? [task.id] : [])));
  if (
    statuses.length > 0 ||
    config.backlog !== null ||
    config.issues ||
    config.backlogCommand ||
    config.ownBacklog
  )
    return { only, owner, maxTasks, offered };
  throw new InputError(
    config.complaint(
      [],
      "There is no `backlog`, so there is nothing to run.",
      'Add `backlog: <file>` to lineage.yaml, or give one task as text: lineage run "Add a login page"',
    ),
  );
}
