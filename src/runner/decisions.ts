/** Records a human decision: `approve`, `reject` or `retry`. It goes to the inbox, so no run needs to be going. */
import type { Fact, HumanDecision } from "../core/events.ts";
import { decisionEffectOf } from "../core/human-decision.ts";
import type { TaskStatus } from "../core/status.ts";
import { postToInbox } from "../project/journal/inbox.ts";
import { readHistory } from "../project/journal/journal.ts";
import { listBacklog, readTaskStatuses, requireTask, type Workspace } from "../project/workspace.ts";
import { InputError } from "../system/input-error.ts";
import { newJourneyId } from "./context.ts";

/** Returns the task's status from before the decision. Throws an InputError if the decision does not apply to it. */
export async function recordDecision(
  workspace: Workspace,
  name: string,
  decision: HumanDecision,
): Promise<TaskStatus> {
  const status = requireTask(await readAllStatuses(workspace), name);
  await postDecision(workspace, status, decision);
  return status;
}

/** Returns the tasks that were parked. */
export async function retryAll(workspace: Workspace): Promise<TaskStatus[]> {
  const parked = (await readAllStatuses(workspace)).filter(({ state }) => state === "parked");
  for (const status of parked) await postDecision(workspace, status, { type: "retried" });
  return parked;
}

async function readAllStatuses(workspace: Workspace): Promise<TaskStatus[]> {
  const history = readHistory(workspace);
  return readTaskStatuses(workspace, history, await listBacklog(workspace), { commits: false });
}

async function postDecision(
  { repository, backlog }: Workspace,
  status: TaskStatus,
  decision: HumanDecision,
): Promise<void> {
  const { task } = status;
  const effect = decisionEffectOf(decision, status, { ticks: backlog?.doneBy !== "entry" });
  if (effect.kind === "refused") throw new InputError({ cause: effect.cause, fix: effect.fix });
  const fact: Fact =
    effect.kind === "heard"
      ? { ...decision, journey: status.journey?.id }
      : { type: "task-started", journey: newJourneyId(task), definition: task };
  postToInbox(repository.records, {
    ...fact,
    task: task.id,
    at: new Date().toISOString(),
  });
}
