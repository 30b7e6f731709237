/** Begins a fleet's run: checks this clone, and gives the server the board. */
import { randomBytes } from "node:crypto";
import { WorkflowExecutionAlreadyStartedError } from "@temporalio/client";
import { newBoard } from "../core/fleet/board.ts";
import { type Badge, workflowQueue } from "../core/fleet/protocol.ts";
import { inScope, queueOf, type Scope } from "../core/schedule/schedule.ts";
import type { ListedTask, TaskStatus } from "../core/status.ts";
import { InputError } from "../input/input-error.ts";
import { baseTip, Obstacle } from "../repo/site.ts";
import type { Run } from "../runner/context.ts";
import { type FleetNote } from "../runner/journal/fleet-note.ts";
import { unpark } from "../runner/waits.ts";
import { listedTasks } from "../runner/workspace.ts";
import { attach, noteOf, type Start } from "./attach.ts";
import { packedSize } from "./codec.ts";
import { pushBegun, takeHome } from "./handover.ts";
import { withoutSettings } from "./settings.ts";
import { ticketsOf } from "./tickets.ts";

const DEFAULT_PATIENCE = 30;
/** Temporal refuses a payload over 2 MB, and the board grows a little as the run goes. */
const MAX_BOARD_BYTES = 1_500_000;

/** Undefined when there is nothing to do. */
export async function begin(
  start: Start,
  scope: Scope,
  look: () => Promise<TaskStatus[]>,
): Promise<FleetNote | undefined> {
  const { run, ground, server, options } = start;
  const { fleet, remote, ...same } = ground;
  await remote.fetch(run.base);
  await remote.requirePublished(run.base, await baseTip(run));
  await takeHome(run, ground).catch((error: unknown) => {
    throw error instanceof Obstacle
      ? new InputError({ cause: error.message, fix: "Nothing was started." })
      : error;
  });
  await requireBacklogOnBase(run, await listedTasks(run));
  await unpark(run, inScope(await look(), scope));
  run.journal.takeInbox();
  const statuses = await look();
  if (queueOf(statuses, scope, new Set()).length === 0) return undefined;
  await pushBegun(run, ground, statuses);

  const patienceSeconds = options.patienceSeconds ?? DEFAULT_PATIENCE;
  const badge: Badge = { ...same, run: randomBytes(4).toString("hex"), patienceSeconds };
  const rules = { ...run.rules, line: withoutSettings(run.rules.line) };
  const board = newBoard(
    { ...badge, fleet, rules, budget: options.budget ?? null },
    { only: scope.only && [...scope.only], owner: scope.owner, maxTasks: options.maxTasks ?? null },
    ticketsOf(run.repository.records, statuses, new Set(inScope(statuses, scope))),
  );
  if (packedSize(board) > MAX_BOARD_BYTES) {
    throw new InputError({
      cause: `The open tasks pack to more than ${MAX_BOARD_BYTES / 1e6} MB, which is too much for one run of a fleet.`,
      fix: "Run a part of them at a time, with --owner or --task.",
    });
  }
  try {
    const taskQueue = workflowQueue(fleet, ground.version);
    const given = { workflowId: fleet, taskQueue, args: [board], memo: { badge } };
    const { firstExecutionRunId } = await server.client.workflow.start("backlogWorkflow", given);
    run.onProgress({
      type: "stage",
      text: `Started. On each machine: lineage worker --temporal ${options.address}`,
    });
    return await noteOf(start, firstExecutionRunId);
  } catch (error) {
    // The server allows a fleet one run at a time, and another clone was first.
    if (error instanceof WorkflowExecutionAlreadyStartedError) return attach(start);
    throw error;
  }
}

/** A worker ticks the remote's copy. A task that is only in this one would never be seen to be done. */
async function requireBacklogOnBase(run: Run, listed: readonly ListedTask[]): Promise<void> {
  const { backlog } = run.config;
  if (backlog === null || listed.length === 0 || (await run.repository.fileAt(await baseTip(run), backlog)))
    return;
  throw new InputError({
    cause: `${backlog} is not on ${run.base}, so a fleet's workers could not tick it.`,
    fix: "Commit it and push, and run again.",
  });
}
