/** Finds out whether a person has reworded a task in the backlog since it was read. */
import type { History } from "../core/history.ts";
import type { Task } from "../core/task.ts";
import { InputError } from "../system/input-error.ts";
import { listBacklog, type Workspace } from "./workspace.ts";

const unticked = (text: string): string => text.replace(/\[[xX~/-]\]/g, "[ ]");

/**
 * The task as the backlog words it now, under the same id, backlog and alias. Undefined if its wording is the same,
 * if the backlog does not list it, or if the backlog cannot be read just now.
 */
export async function readCurrentWording(
  workspace: Workspace,
  _history: History,
  task: Task,
): Promise<Task | undefined> {
  if (task.source !== "backlog") return undefined;
  const listed = await listBacklog(workspace).catch((error: unknown) => {
    if (error instanceof InputError) return [];
    throw error;
  });
  const now = listed.find(({ id }) => id === task.id);
  if (!now || (now.title !== task.title && workspace.backlog?.doneBy === "tick")) return undefined;
  const isSame = now.title === task.title && unticked(now.description) === unticked(task.description);
  return isSame ? undefined : { ...task, title: now.title, description: now.description };
}
