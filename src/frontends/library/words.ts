/** Records a human decision (`approve`, `reject` or `retry`), for a local run or a fleet's. */
import type { HumanDecision } from "../../core/events.ts";
import { fleetNote } from "../../project/journal/fleet-note.ts";
import { lockHolder } from "../../project/journal/lock.ts";
import { openWorkspace, type Workspace } from "../../project/workspace.ts";
import { retryAll, say } from "../../runner/words.ts";
import type { Caller } from "./caller.ts";
import { catchUpWithFleet } from "./fleet.ts";

/** Who will act on a decision. If nobody is running, `temporal` is the server that the last run used, if any. */
export type Hearer = { who: "fleet" | "run" } | { who: "nobody"; temporal: string | undefined };

interface Recorded<Json> {
  json: Json;
  hearer: Hearer;
}

export function sayWord<Spoken extends HumanDecision>(
  caller: Caller,
  name: string,
  decision: Spoken,
): Promise<Recorded<{ task: string; recorded: Spoken["type"] }>> {
  return recordAndForward(caller, async (workspace) => ({
    task: (await say(workspace, name, decision)).task.id,
    recorded: decision.type,
  }));
}

export function retryParked(caller: Caller): Promise<Recorded<{ tasks: string[]; recorded: "retried" }>> {
  return recordAndForward(caller, async (workspace) => ({
    tasks: (await retryAll(workspace)).map(({ task }) => task.id),
    recorded: "retried",
  }));
}

/** A local run reads the inbox itself. For a fleet, the second catch-up forwards the decision to the server. */
async function recordAndForward<Json>(
  { directory, notice, given }: Caller,
  record: (workspace: Workspace) => Promise<Json>,
): Promise<Recorded<Json>> {
  const workspace = await openWorkspace(directory, notice, given);
  const { repository } = workspace;
  await catchUpWithFleet(repository, notice);
  const json = await record(workspace);
  if (await catchUpWithFleet(repository, notice)) return { json, hearer: { who: "fleet" } };
  if (lockHolder(repository.records)) return { json, hearer: { who: "run" } };
  return { json, hearer: { who: "nobody", temporal: fleetNote(repository.records)?.address } };
}
