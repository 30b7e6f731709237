/** Ends the run that is going, whether a command's, a program's or a fleet's. */

import { readLockHolder } from "../../project/journal/lock.ts";
import { Repository } from "../../repo/repository.ts";
import { askToStop, askToStopNow, stopLeftovers } from "../../runner/stop.ts";
import { sendSignal } from "../../system/process/table.ts";
import type { Caller, Unversioned } from "./caller.ts";
import { catchUpWithFleet, stopFleet } from "./fleet.ts";
import type { StopResult } from "./types/results.ts";

export async function stopRun({ directory }: Caller, now: boolean): Promise<Unversioned<StopResult>> {
  const repository = await Repository.open(directory);
  const { records } = repository;
  // If the server cannot be reached, stopping fails and says so.
  const fleet = await catchUpWithFleet(repository, () => {});
  const holder = fleet ? undefined : readLockHolder(records);
  if (fleet) await stopFleet(fleet, now);
  else if (holder && !now) askToStop(records, holder.pid);
  else if (holder?.embedded) askToStopNow(records);
  else if (holder) sendSignal(holder.pid, "SIGINT");
  const going = fleet ?? holder;
  const leftovers = going ? 0 : await stopLeftovers(records);
  return { stopping: going !== undefined, tasks: going?.tasks ?? [], leftovers };
}
