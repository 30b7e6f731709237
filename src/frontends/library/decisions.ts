/** Records a human decision such as `answer` or `approve`, for a local run or a fleet's. */
import type { HumanDecision } from "../../core/events.ts";
import { readFleetAddress } from "../../project/journal/fleet-note.ts";
import { readLockHolder } from "../../project/journal/lock.ts";
import { openWorkspace, type Workspace } from "../../project/workspace.ts";
import { findHomeCheckout } from "../../repo/worktree/taken-folder.ts";
import { recordDecision, retryAll } from "../../runner/decisions.ts";
import type { Caller } from "./caller.ts";
import { catchUpWithFleet } from "./fleet.ts";

/** Who will act on a decision. If nobody is running, `temporal` is the server that the last run used, if any. */
export type DecisionRecipient =
  /** `agent` is for a task that is running, and `run` for one that a local run has yet to find room for. */
  { who: "agent" | "fleet" | "run" } | { who: "nobody"; temporal: string | undefined };

interface Recorded<Json> {
  json: Json;
  recipient: DecisionRecipient;
}

export async function submitDecision<Spoken extends HumanDecision>(
  caller: Caller,
  name: string,
  decision: Spoken,
): Promise<Recorded<{ task: string; recorded: Spoken["type"] }>> {
  const { json: status, recipient } = await recordAndForward(caller, (workspace) =>
    recordDecision(workspace, name, decision),
  );
  return {
    json: { task: status.task.id, recorded: decision.type },
    recipient: status.state === "running" ? { who: "agent" } : recipient,
  };
}

export function retryParked(caller: Caller): Promise<Recorded<{ tasks: string[]; recorded: "retried" }>> {
  return recordAndForward(caller, async (workspace) => ({
    tasks: (await retryAll(workspace)).map(({ task }) => task.id),
    recorded: "retried",
  }));
}

/** A local run reads the inbox itself. For a fleet, the second catch-up forwards the decision to the server. */
async function recordAndForward<Json>(
  { directory, notice, embedded }: Caller,
  record: (workspace: Workspace) => Promise<Json>,
): Promise<Recorded<Json>> {
  const workspace = await openWorkspace(await findHomeCheckout(directory), notice, embedded);
  const { repository } = workspace;
  await catchUpWithFleet(repository, notice);
  const json = await record(workspace);
  if (await catchUpWithFleet(repository, notice)) return { json, recipient: { who: "fleet" } };
  if (readLockHolder(repository.records)) return { json, recipient: { who: "run" } };
  return { json, recipient: { who: "nobody", temporal: readFleetAddress(repository.records) } };
}
