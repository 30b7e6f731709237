/** Records a human decision, or withdraws one. It goes to the inbox, so no run needs to be going. */
import { randomUUID } from "node:crypto";
import type { Fact, HumanDecision } from "../core/events.ts";
import { type DecisionEffect, decisionEffectOf, MAX_ANSWER } from "../core/human-decision.ts";
import type { TaskStatus } from "../core/status.ts";
import { branchOf } from "../core/task.ts";
import { quoted } from "../core/text.ts";
import { readFleetNote } from "../project/journal/fleet-note.ts";
import { postToInbox, withdrawPosted } from "../project/journal/inbox.ts";
import { readHistory, readPosted } from "../project/journal/journal.ts";
import { listBacklog, readTaskStatuses, requireTask, type Workspace } from "../project/workspace.ts";
import { InputError } from "../system/input-error.ts";
import { newJourneyId } from "./context.ts";
import { handBack } from "./hand-back.ts";

/** Throws an InputError for a text that is empty or too long. */
export function newAnswer(given: string): HumanDecision & { type: "answered" } {
  const text = given.trim();
  if (!text) throw new InputError({ cause: "The answer is empty.", fix: "Say what the agent should know." });
  if (text.length > MAX_ANSWER)
    throw new InputError({
      cause: `The answer has ${text.length} characters, and the most is ${MAX_ANSWER}.`,
      fix: "Commit the long text as a file, and name that file in the answer.",
    });
  return { type: "answered", id: randomUUID(), text };
}

/** Returns the task's status from before the decision. Throws an InputError if the decision does not apply to it. */
export async function recordDecision(
  workspace: Workspace,
  name: string,
  decision: HumanDecision,
): Promise<TaskStatus> {
  const status = requireTask(await readAllStatuses(workspace), name);
  requireApplies(workspace, status, decision);
  if (decision.type === "approved" && decision.commit !== undefined)
    await requireNoLaterCommit(workspace, status);
  if (decision.type === "retried" && status.journey?.taken) await handBack(workspace, status);
  postDecision(workspace, status, decision);
  return status;
}

/** The journal does not know of a commit that a person made to the branch, and so it was not shown. */
async function requireNoLaterCommit({ repository }: Workspace, { task, journey }: TaskStatus): Promise<void> {
  const [branch, shown] = [branchOf(task), journey?.work?.commit];
  const tip = await repository.readTip(branch);
  if (!tip || !shown || (await repository.git.isAncestor(tip, shown))) return;
  throw new InputError({
    cause: `${branch} is now at ${tip.slice(0, 10)}, not the ${shown.slice(0, 10)} that you were shown.`,
    fix: `Have its new commits tested and reviewed with \`lineage submit ${quoted(task.id)}\`.`,
  });
}

/** Returns the tasks that were parked. */
export async function retryAll(workspace: Workspace): Promise<TaskStatus[]> {
  const parked = (await readAllStatuses(workspace)).filter(({ state }) => state === "parked");
  for (const status of parked) postDecision(workspace, status, { type: "retried" });
  return parked;
}

/** Takes back the task's newest decision. Throws an InputError if a run has read it. */
export function withdrawDecision({ repository: { records } }: Workspace, task: string): void {
  const [newest, before] = readPosted(records)
    .filter(({ event }) => event.task === task)
    .toReversed();
  if (!newest || readFleetNote(records)?.going || !withdrawPosted(newest.path))
    throw new InputError({
      cause: `A run has already taken up the decision about task ${task}, so it cannot be undone.`,
      fix: "To correct it, send the task an answer.",
    });
  if (before?.event.type === "task-started") withdrawPosted(before.path);
}

export async function readAllStatuses(workspace: Workspace): Promise<TaskStatus[]> {
  const history = readHistory(workspace);
  return readTaskStatuses(workspace, history, await listBacklog(workspace), { commits: false });
}

/** Throws an InputError if the decision does not apply to a task in this state. */
export function requireApplies(
  { backlog }: Workspace,
  status: TaskStatus,
  decision: HumanDecision,
): DecisionEffect {
  const effect = decisionEffectOf(decision, status, {
    ticks: backlog?.doneBy !== "entry" && !status.task.markless,
  });
  if (effect.kind === "refused") throw new InputError({ cause: effect.cause, fix: effect.fix });
  return effect;
}

/** Returns the id of the journey that hears the decision. Throws as `requireApplies` does. */
export function postDecision(workspace: Workspace, status: TaskStatus, decision: HumanDecision): string {
  const { repository } = workspace;
  const { task } = status;
  const effect = requireApplies(workspace, status, decision);
  const journey = effect.kind === "heard" ? (status.journey?.id ?? "") : newJourneyId(task);
  const judged = (decision.type === "approved" || decision.type === "rejected") && {
    commit: status.journey?.work?.commit,
  };
  const own: Fact = { ...decision, ...judged, journey };
  const started: Fact = { type: "task-started", journey, definition: task };
  const facts = effect.kind === "heard" ? [own] : decision.type === "retried" ? [started] : [started, own];
  // The inbox is read in the order of these times.
  const now = Date.now() - facts.length;
  for (const [index, fact] of facts.entries())
    postToInbox(repository.records, { ...fact, task: task.id, at: new Date(now + index + 1).toISOString() });
  return journey;
}
