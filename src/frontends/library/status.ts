/** Where every task stands, and what has been spent. */
import type { Need } from "../../core/needs-you.ts";
import { statusFields } from "../../core/status.ts";
import { readFleetAddress } from "../../project/journal/fleet-note.ts";
import type { Overview } from "../../project/journal/overview.ts";
import { readCachedOverview } from "../../project/journal/overview-cache.ts";
import { Repository } from "../../repo/repository.ts";
import type { Caller, Unversioned } from "./caller.ts";
import { catchUpWithFleet } from "./fleet.ts";
import type { StatusResult } from "./types/results.ts";

/** `temporal` is the address of the server, if this clone's last run was a fleet's. */
export async function readStatus(caller: Caller): Promise<Overview & { temporal?: string }> {
  const repository = await Repository.open(caller.directory);
  await catchUpWithFleet(repository, caller.notice);
  return {
    ...(await loadOverview(repository, caller)),
    temporal: readFleetAddress(repository.records),
  };
}

async function loadOverview(
  repository: Repository,
  { directory, notice, embedded }: Caller,
): Promise<Overview> {
  // The cache follows lineage.yaml, so it cannot serve a configuration or a backlog that a program passes in.
  if (!embedded) return readCachedOverview(repository, notice);
  const { openWorkspace } = await import("../../project/workspace.ts");
  const { readOverview } = await import("../../project/journal/overview.ts");
  return readOverview(await openWorkspace(directory, notice, embedded));
}

export async function dismissItems(
  caller: Caller,
  names: readonly string[] | "all",
): Promise<{ dismissed: Need[] }> {
  const { dismissNeeds } = await import("../../project/needs-you.ts");
  const repository = await Repository.open(caller.directory);
  return { dismissed: dismissNeeds({ repository }, await readStatus(caller), names) };
}

export function statusJson({ statuses, needs, usage, test }: Overview): Unversioned<StatusResult> {
  return { needs_you: needs, tasks: statuses.map(statusFields), usage, test: test ?? "none" };
}
