/** A person's `approve`, `reject` and `retry`. Each goes to the inbox, so it works with or without a run going. */
import type { Fact, Word } from "../core/events.ts";
import type { TaskStatus } from "../core/status.ts";
import { InputError } from "../input/input-error.ts";
import { newJourneyId } from "./context.ts";
import { post } from "./journal/inbox.ts";
import { readHistory } from "./journal/journal.ts";
import { listedTasks, statusesOf, taskNamed, type Workspace } from "./workspace.ts";

/** Returns the task as it stood. Throws an InputError when the word does not apply to it. */
export async function say(workspace: Workspace, name: string, word: Word): Promise<TaskStatus> {
  const status = taskNamed(await standing(workspace), name);
  await sayOf(workspace, status, word);
  return status;
}

/** Returns the tasks that were parked. */
export async function retryAll(workspace: Workspace): Promise<TaskStatus[]> {
  const parked = (await standing(workspace)).filter(({ state }) => state === "parked");
  for (const status of parked) await sayOf(workspace, status, { type: "retried" });
  return parked;
}

async function standing(workspace: Workspace): Promise<TaskStatus[]> {
  const history = readHistory(workspace.repository.records);
  return statusesOf(workspace, history, await listedTasks(workspace), { commits: false });
}

async function sayOf(
  { repository, secrets, backlog }: Workspace,
  status: TaskStatus,
  word: Word,
): Promise<void> {
  const fact = await secrets.mask(factOf(status, word, backlog?.doneBy !== "entry"));
  post(repository.records, { ...fact, task: status.task.id, at: new Date().toISOString() });
}

function factOf({ task, state, journey, approvable }: TaskStatus, word: Word, hasTicks: boolean): Fact {
  const refuse = (cause: string, fix: string): InputError =>
    new InputError({ cause: `Task ${task.id} is ${state}, ${cause}.`, fix });
  if (word.type !== "retried") {
    if (approvable && (word.type === "approved" || state === "waiting")) return word;
    throw refuse(
      "and is not waiting for approval",
      state === "parked"
        ? "To try it again, use `lineage retry`."
        : "`lineage status` shows what each task waits for.",
    );
  }
  if (state === "parked" && journey) return word;
  // Parked in another clone, or done with no tick to take back, and wanted again.
  if (state === "parked" || (state === "done" && (task.source === "text" || !hasTicks)))
    return { type: "task-started", journey: newJourneyId(task), definition: task };
  if (state === "done")
    throw refuse(
      "so there is nothing to retry",
      "To have it done again, untick it in the backlog and commit that.",
    );
  throw refuse(
    "not parked",
    approvable ? "Use `lineage approve` or `lineage reject`." : "`lineage run` goes on with it.",
  );
}
