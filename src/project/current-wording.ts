/** Finds out whether a person has reworded a task in the backlog since it was read. */
import type { History } from "../core/history.ts";
import type { WrittenTask } from "../core/schedule/which-task.ts";
import { isTypoOf, isWordedAlike, keepsWords, titlesOf, wordedAs } from "../core/schedule/wording.ts";
import type { Task } from "../core/task.ts";
import { InputError } from "../system/input-error.ts";
import { readBacklogRecords } from "./backlog-records.ts";
import { listBacklog, type Workspace } from "./workspace.ts";

/**
 * The task as the backlog words it now, under the same id, backlog and alias. Undefined if its wording is the same,
 * if the backlog does not list it, or if the backlog cannot be read just now. It runs git only after an edit.
 */
export async function readCurrentWording(
  workspace: Workspace,
  history: History,
  task: Task,
): Promise<Task | undefined> {
  if (task.source !== "backlog") return undefined;
  try {
    const now = await findListed(workspace, history, task);
    return now && !now.unvetted && !workspace.backlog?.isOnlyCleaned?.(task, now) && !isWordedAlike(now, task)
      ? { ...task, title: now.title, description: now.description }
      : undefined;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

async function findListed(workspace: Workspace, history: History, task: Task): Promise<Task | undefined> {
  const written = await listBacklog(workspace);
  const hasId = ({ id }: Task): boolean => id === task.id;
  // A tracker keeps its ids for good, whatever becomes of a title.
  if (workspace.backlog?.doneBy === "entry") return written.find(hasId);

  const isAsItWas = (each: WrittenTask): boolean =>
    titlesOf(each).includes(task.title) && isWordedAlike(wordedAs(task.title, each), task);
  const own = written.find(hasId);
  if (own ? isAsItWas(own) : written.some(isAsItWas)) return task;

  const now = (await readBacklogRecords(workspace, history, written)).listed.find(hasId);
  const isSamePlan = !task.backlog || task.backlog.id === now?.backlog?.id;
  if (!now || !isSamePlan) return undefined;
  // Under an id that the file gives, a title may change further, unless the old one has moved to another id.
  const isRetitled =
    own && keepsWords(task.title, now.title) && !written.some(({ title }) => title === task.title);
  return isRetitled || isTypoOf(task.title, now.title) ? now : undefined;
}
