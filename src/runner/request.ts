/** What a run is asked to do: the whole backlog, some of it, or one task given as text. */
import { existsSync } from "node:fs";
import type { Config } from "../config/config.ts";
import type { Scope } from "../core/schedule.ts";
import type { TaskStatus } from "../core/status.ts";
import { taskFromText } from "../core/task.ts";
import { InputError } from "../input/input-error.ts";
import { taskNamed } from "./workspace.ts";

export interface Request {
  text?: string;
  /** Ids of the only tasks to work. */
  tasks?: readonly string[];
  maxTasks?: number;
}

/** Adds the task given as text, unless it is known already: the same text is the same task. */
export function withRequested(statuses: TaskStatus[], { text }: Request): TaskStatus[] {
  const task = text?.trim() ? taskFromText(text) : undefined;
  if (!task || statuses.some((status) => status.task.id === task.id)) return statuses;
  return [
    ...statuses,
    { task, state: "open", reason: null, commit: null, branch: null, journey: undefined, approvable: false },
  ];
}

export function scopeOf(
  statuses: readonly TaskStatus[],
  { text, tasks = [], maxTasks = Number.POSITIVE_INFINITY }: Request,
  config: Config,
): Scope {
  if (text?.trim() === "")
    throw new InputError({
      cause: "The task's text is empty.",
      fix: 'Say what to do: lineage run "Add a login page"',
    });
  if (text !== undefined && /^\S+\.\w+$/.test(text) && existsSync(text)) {
    throw new InputError({
      cause: `${text} is a file, and \`run\` takes a task's text.`,
      fix: "To work the tasks in it, set `backlog` in lineage.yaml and type `lineage run`.",
    });
  }
  const ids = [
    ...tasks.map((name) => taskNamed(statuses, name).task.id),
    ...(text === undefined ? [] : [taskFromText(text).id]),
  ];
  if (ids.length > 0) return { only: new Set(ids), maxTasks };
  if (statuses.length > 0) return { only: null, maxTasks };
  throw new InputError(
    config.complaint(
      [],
      "There is no `backlog`, so there is nothing to run.",
      'Add `backlog: <file>`, or give one task as text: lineage run "Add a login page"',
    ),
  );
}
