/** Begins a fleet's run: checks this clone, pushes its begun work, and starts the run's workflow. */
import { randomBytes } from "node:crypto";
import { WorkflowExecutionAlreadyStartedError } from "@temporalio/client";
import { inScope, readyTasks } from "../../core/schedule/schedule.ts";
import type { ListedTask } from "../../core/status.ts";
import type { FleetNote } from "../../project/journal/fleet-note.ts";
import { listBacklog } from "../../project/workspace.ts";
import { readBaseTip } from "../../repo/context.ts";
import { createDestination } from "../../repo/landing/destination.ts";
import { NeedsHumanError } from "../../repo/needs-human-error.ts";
import { openRun, type TaskSelection } from "../../runner/backlog-run.ts";
import type { Run } from "../../runner/context.ts";
import { InputError } from "../../system/input-error.ts";
import { type RunMemo, workflowQueue } from "../core/protocol.ts";
import { repairFor } from "../core/repair.ts";
import { newRunState, type RunState } from "../core/run-state.ts";
import { followUp } from "../local/follow-up.ts";
import { causeOf } from "../temporal/access.ts";
import { packedSize } from "../temporal/codec.ts";
import { attach, createFleetNote, type FleetCommand, remoteBaseOf } from "./attach.ts";
import {
  parkForgotten,
  pullBase,
  pushBase,
  pushBegun,
  pushProposals,
  removeObsoleteRefs,
} from "./handover.ts";
import { readQueuedTasks, screenForSecrets, withoutSettings } from "./payloads.ts";
import { importFleetBranch, pushFleetBranch } from "./share.ts";

const DEFAULT_WORKER_TIMEOUT = 30;
/** Temporal refuses a payload over 2 MB, and the run's state grows a little as the run goes. */
const MAX_STATE_BYTES = 1_500_000;

/** Returns undefined if there is nothing to do. Call it after `attach` has fetched and found no run. */
export async function beginRun(
  command: FleetCommand,
  selection: TaskSelection,
): Promise<FleetNote | undefined> {
  const { run, membership, options } = command;
  const { scope, readStatuses } = selection;
  const { fleet, remote, ...same } = membership;
  const before = await importFleetBranch(run, remoteBaseOf(membership));
  await remote.requirePublished(run.base, await readBaseTip(run));
  await pullBase(run, membership).catch((error: unknown) => {
    throw error instanceof NeedsHumanError
      ? new InputError({ cause: error.message, fix: "Nothing was started." })
      : error;
  });
  await requireBacklogOnBase(run, await listBacklog(run));
  await openRun(run, selection, {
    async followUp() {
      await followUp(run);
      await removeObsoleteRefs(run, remote);
    },
    destination: createDestination(run, ({ parent, commit }) => pushBase(run, remote, parent, commit)),
  });
  run.journal.takeInbox();
  await parkForgotten(run, membership, await readStatuses());
  const statuses = screenForSecrets(await readStatuses(), scope);
  if (readyTasks(statuses, scope, new Set()).length === 0 && !options.repair) {
    // The branch names a run that the server does not know, and that would keep every local run away.
    if (before?.going) await pushFleetBranch(run, remoteBaseOf(membership), { before, going: null });
    return undefined;
  }
  const asked = new Set(inScope(statuses, scope));

  const patienceSeconds = options.workerTimeout ?? DEFAULT_WORKER_TIMEOUT;
  const repair = repairFor(run.journal.history.whole, options.repair ?? false);
  const memo: RunMemo = {
    ...same,
    run: randomBytes(4).toString("hex"),
    patienceSeconds,
    repairs: repair !== undefined,
  };
  const rules = { ...run.rules, line: withoutSettings(run.rules.line), allow: undefined };
  const runState = newRunState(
    { ...memo, fleet, rules, budget: options.budget ?? null, budgetTokens: options.budgetTokens },
    {
      only: scope.only && [...scope.only],
      owner: scope.owner,
      maxTasks: options.maxTasks ?? null,
      offered: [...(scope.offered ?? [])],
    },
    readQueuedTasks(run.repository.records, statuses, asked),
  );
  runState.repair = repair;
  if (packedSize(runState) > MAX_STATE_BYTES) {
    throw new InputError({
      cause: `The open tasks pack to more than ${MAX_STATE_BYTES / 1e6} MB, which is too much for one run of a fleet.`,
      fix: "Run a part of them at a time, chosen by owner or by id.",
    });
  }
  await pushBegun(run, membership, statuses, asked);
  await pushProposals(run, membership, statuses);
  const idsOf = (done: boolean): string[] =>
    statuses.flatMap(({ task, state }) => ((state === "done") === done ? [task.id] : []));
  const going = { run: memo.run, namespaceId: command.server.namespaceId };
  const sharing = { before, going, also: idsOf(false), done: idsOf(true) };
  if (!(await pushFleetBranch(run, remoteBaseOf(membership), sharing)))
    return (await attach(command)) ?? beginRun(command, selection);
  return submit(command, memo, runState);
}

async function submit(
  command: FleetCommand,
  memo: RunMemo,
  runState: RunState,
): Promise<FleetNote | undefined> {
  const { run, membership, server, options } = command;
  try {
    const taskQueue = workflowQueue(membership.fleet, membership.version);
    const given = { workflowId: membership.fleet, taskQueue, args: [runState], memo: { badge: memo } };
    const { firstExecutionRunId } = await server.client.workflow.start("backlogWorkflow", given);
    const note = await createFleetNote(command, {
      memo,
      firstExecution: firstExecutionRunId,
      going: true,
    });
    const text = `Started. On each machine: lineage worker --temporal ${options.address}`;
    run.onProgress({ type: "stage", text });
    return note;
  } catch (error) {
    // The server allows a fleet one run at a time, and another clone was first.
    if (error instanceof WorkflowExecutionAlreadyStartedError) return attach(command);
    throw new InputError({
      cause: `The server at ${options.address} did not start the run: ${causeOf(error)}.`,
      fix: "Fix that, and run this again.",
    });
  }
}

/** A worker ticks the remote's copy of the backlog. A task that is only in this clone's would never show as done. */
async function requireBacklogOnBase(run: Run, listed: readonly ListedTask[]): Promise<void> {
  const { backlog } = run.config;
  if (
    backlog === null ||
    run.backlog?.doneBy === "entry" ||
    listed.length === 0 ||
    (await run.repository.objects.read(`${await readBaseTip(run)}:${backlog}`))
  )
    return;
  throw new InputError({
    cause: `${backlog} is not on ${run.base}, so a fleet's workers could not tick it.`,
    fix: "Commit it and push, and run again.",
  });
}
