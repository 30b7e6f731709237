/** Begins a fleet's run: checks this clone, and gives the server the board. */
import { randomBytes } from "node:crypto";
import { WorkflowExecutionAlreadyStartedError } from "@temporalio/client";
import { inScope, queueOf, type Scope } from "../../core/schedule/schedule.ts";
import type { ListedTask, TaskStatus } from "../../core/status.ts";
import type { FleetNote } from "../../project/journal/fleet-note.ts";
import { listedTasks } from "../../project/workspace.ts";
import { Obstacle } from "../../repo/obstacle.ts";
import { baseTip } from "../../repo/site.ts";
import type { Run } from "../../runner/context.ts";
import { followUp } from "../../runner/follow-up.ts";
import { unpark } from "../../runner/waits.ts";
import { InputError } from "../../system/input-error.ts";
import { type Board, newBoard } from "../core/board.ts";
import { type Badge, workflowQueue } from "../core/protocol.ts";
import { repairFor } from "../core/repair.ts";
import { causeOf } from "../temporal/access.ts";
import { packedSize } from "../temporal/codec.ts";
import { attach, noteOf, placeOf, type Start } from "./attach.ts";
import { parkForgotten, pushBegun, takeHome } from "./handover.ts";
import { openRun, pushProposals } from "./opening.ts";
import { withoutSettings } from "./settings.ts";
import { share, takeInShared } from "./share.ts";
import { ticketsOf } from "./tickets.ts";

const DEFAULT_PATIENCE = 30;
/** Temporal refuses a payload over 2 MB, and the board grows a little as the run goes. */
const MAX_BOARD_BYTES = 1_500_000;

/** Undefined when there is nothing to do. Call it after `attach`, which has fetched and found no run. */
export async function begin(
  start: Start,
  scope: Scope,
  look: () => Promise<TaskStatus[]>,
): Promise<FleetNote | undefined> {
  const { run, ground, options } = start;
  const { fleet, remote, ...same } = ground;
  const before = await takeInShared(run, placeOf(ground));
  await remote.requirePublished(run.base, await baseTip(run));
  await takeHome(run, ground).catch((error: unknown) => {
    throw error instanceof Obstacle
      ? new InputError({ cause: error.message, fix: "Nothing was started." })
      : error;
  });
  await requireBacklogOnBase(run, await listedTasks(run));
  await followUp(run);
  await openRun(run, ground);
  await unpark(run, inScope(await look(), scope));
  run.journal.takeInbox();
  await parkForgotten(run, ground, await look());
  const statuses = await fitToSend(run, await look(), scope);
  if (queueOf(statuses, scope, new Set()).length === 0 && !options.repair) {
    // The branch names a run that the server does not know, and that would keep every local run away.
    if (before?.going) await share(run, placeOf(ground), { before, going: null });
    return undefined;
  }
  const asked = new Set(inScope(statuses, scope));

  const patienceSeconds = options.patienceSeconds ?? DEFAULT_PATIENCE;
  const repair = repairFor(run.journal.history.journeys, options.repair ?? false);
  const badge: Badge = {
    ...same,
    run: randomBytes(4).toString("hex"),
    patienceSeconds,
    repairs: repair !== undefined,
  };
  const rules = { ...run.rules, line: withoutSettings(run.rules.line), allow: undefined };
  const board = newBoard(
    { ...badge, fleet, rules, budget: options.budget ?? null, budgetTokens: options.budgetTokens },
    {
      only: scope.only && [...scope.only],
      owner: scope.owner,
      maxTasks: options.maxTasks ?? null,
      offered: [...(scope.offered ?? [])],
    },
    await run.secrets.withhold(ticketsOf(run.repository.records, statuses, asked)),
  );
  board.repair = repair;
  if (packedSize(board) > MAX_BOARD_BYTES) {
    throw new InputError({
      cause: `The open tasks pack to more than ${MAX_BOARD_BYTES / 1e6} MB, which is too much for one run of a fleet.`,
      fix: "Run a part of them at a time, chosen by owner or by id.",
    });
  }
  await pushBegun(run, ground, statuses, asked);
  await pushProposals(run, ground, statuses);
  const idsOf = (done: boolean): string[] =>
    statuses.flatMap(({ task, state }) => ((state === "done") === done ? [task.id] : []));
  const going = { run: badge.run, namespaceId: start.server.namespaceId };
  const sharing = { before, going, also: idsOf(false), done: idsOf(true) };
  if (!(await share(run, placeOf(ground), sharing)))
    return (await attach(start)) ?? begin(start, scope, look);
  return submit(start, badge, board);
}

async function submit(start: Start, badge: Badge, board: Board): Promise<FleetNote | undefined> {
  const { run, ground, server, options } = start;
  try {
    const taskQueue = workflowQueue(ground.fleet, ground.version);
    const given = { workflowId: ground.fleet, taskQueue, args: [board], memo: { badge } };
    const { firstExecutionRunId } = await server.client.workflow.start("backlogWorkflow", given);
    const note = await noteOf(start, { badge, firstExecution: firstExecutionRunId, going: true });
    const text = `Started. On each machine: lineage worker --temporal ${options.address}`;
    run.onProgress({ type: "stage", text });
    return note;
  } catch (error) {
    // The server allows a fleet one run at a time, and another clone was first.
    if (error instanceof WorkflowExecutionAlreadyStartedError) return attach(start);
    throw new InputError({
      cause: `The server at ${options.address} did not start the run: ${causeOf(error)}.`,
      fix: "Mend that, and run this again.",
    });
  }
}

/**
 * Agents need a task's text as it is, so it cannot be masked. Throws an InputError for a secret in a task of
 * this run. One that was given as text is left out instead, if it is parked or was not asked for.
 */
async function fitToSend({ secrets }: Run, statuses: TaskStatus[], scope: Scope): Promise<TaskStatus[]> {
  const secretIn = (some: readonly TaskStatus[]): Promise<string | undefined> =>
    secrets.kindIn("", some.map(({ task }) => `${task.title}\n${task.description}`).join("\n"));
  const asked = new Set(inScope(statuses, scope));
  const sent = statuses.filter(
    (each) => each.state !== "done" && (asked.has(each) || each.task.source !== "backlog"),
  );
  const unfit = new Set<TaskStatus>();
  for (const status of (await secretIn(sent)) ? sent : []) {
    const kind = await secretIn([status]);
    if (kind) unfit.add(status);
    // One that was given as text cannot be edited, so once parked it must not stand in every run's way.
    const isAside = status.state === "parked" && status.task.source !== "backlog";
    if (!kind || !asked.has(status) || isAside) continue;
    throw new InputError({
      cause: `The task "${await secrets.mask(status.task.title)}" holds a secret (${kind}), which a fleet would store on its server and its remote.`,
      fix: "Put it in the workers' environment and name the variable, or run only the other tasks.",
    });
  }
  return statuses.filter((each) => !unfit.has(each));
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
