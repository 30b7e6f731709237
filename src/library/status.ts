/** Where every task stands, and what has been spent. */
import { statusFields } from "../core/status.ts";
import { Repository } from "../repo/repository.ts";
import { currentOverview } from "../runner/journal/kept-overview.ts";
import type { Overview } from "../runner/journal/overview.ts";
import type { Caller, Fields } from "./caller.ts";
import { catchUpWithFleet } from "./fleet.ts";
import type { StatusResult } from "./types/results.ts";

export async function readStatus({ directory, notice, given }: Caller): Promise<Overview> {
  const repository = await Repository.open(directory);
  await catchUpWithFleet(repository, notice);
  // The kept overview is of lineage.yaml, and knows nothing of what a program gives.
  if (!given) return currentOverview(repository, notice);
  const { openWorkspace } = await import("../runner/workspace.ts");
  const { overviewOf } = await import("../runner/journal/overview.ts");
  return overviewOf(await openWorkspace(directory, notice, given));
}

export function statusJson({ statuses, usage, test }: Overview): Fields<StatusResult> {
  return { tasks: statuses.map(statusFields), usage, test: test ?? "none" };
}
