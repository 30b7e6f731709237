/** `run --temporal`: starts a fleet's run, or attaches to the one that is going, and follows it. */
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { WorkflowExecutionAlreadyStartedError } from "@temporalio/client";
import { newBoard } from "../core/fleet/dispatch.ts";
import { type Badge, type Ending, workflowQueue } from "../core/fleet/protocol.ts";
import { type TakenTurn, usageOf } from "../core/journey/state.ts";
import { endOf, inScope, queueOf, type Scope } from "../core/schedule/schedule.ts";
import type { ListedTask, TaskStatus } from "../core/status.ts";
import { branchOf } from "../core/task.ts";
import { sumUsage } from "../core/usage.ts";
import { InputError } from "../input/input-error.ts";
import { fitToPush } from "../repo/landing/outgoing.ts";
import { baseTip, Obstacle } from "../repo/site.ts";
import type { Run } from "../runner/context.ts";
import { catchUp } from "../runner/host.ts";
import { type FleetNote, fleetNote, keepFleetNote } from "../runner/journal/fleet-note.ts";
import { withNotify } from "../runner/notify.ts";
import { scopeOf, withRequested } from "../runner/request.ts";
import { type RunOptions, type RunResult, withRun } from "../runner/run.ts";
import { unpark } from "../runner/waits.ts";
import { listedTasks, statusesOf } from "../runner/workspace.ts";
import { packedSize } from "./codec.ts";
import { passOnWords } from "./follow.ts";
import { type Ground, groundOf, mismatch, remoteOf } from "./ground.ts";
import { Mirror } from "./mirror.ts";
import { causeOf, Server } from "./server.ts";
import { withoutSettings } from "./settings.ts";
import { ticketsOf } from "./tickets.ts";

export interface FleetOptions extends Omit<RunOptions, "jobs" | "repair"> {
  address: string;
  /** How long a worker may be silent before another takes its task. */
  patienceSeconds?: number;
}

interface Start {
  run: Run;
  ground: Ground;
  server: Server;
  options: FleetOptions;
}

const DEFAULT_PATIENCE = 30;
/** Temporal refuses a payload over 2 MB, and the board grows a little as the run goes. */
const MAX_BOARD_BYTES = 1_500_000;
const POLL_MS = 500;

/** Its signal only detaches it: the run goes on. Throws an InputError before anything has started. */
export function runFleet(options: FleetOptions): Promise<RunResult> {
  return withRun(options, (held) =>
    withNotify(held, async (run) => {
      const remote = await remoteOf(run);
      const server = await Server.connect(options.address);
      try {
        return await conduct({ run, server, options, ground: await groundOf(run, remote) });
      } finally {
        await server.close();
      }
    }),
  );
}

async function conduct(start: Start): Promise<RunResult> {
  const { run, ground, server, options } = start;
  const { history } = run.journal;
  const turns = (): TakenTurn[] =>
    history.journeys.flatMap(({ visits }) => visits.flatMap((visit) => visit.turns));
  const before = new Set(turns());
  const look = async (): Promise<TaskStatus[]> =>
    withRequested(await statusesOf(run, history, await listedTasks(run)), options);
  const scope = scopeOf(await look(), options, run.config);

  const note = (await attach(start)) ?? (await begin(start, scope, look));
  const mirror = note && new Mirror({ ...run, server }, note);
  if (mirror) await watch(start, mirror);
  const ending: Ending | undefined = mirror ? mirror.ending : { taken: [], interrupted: false };
  if (mirror?.ending) await takeHome(run, ground).catch((error: unknown) => noteObstacle(run, error));

  const statuses = await look();
  const taken = ending?.taken ?? note?.tasks ?? [];
  const halt = queueOf(statuses, scope, new Set(taken)).length > 0 ? ending?.halt : undefined;
  const redBase = ending?.redBase && { ...ending.redBase, repairable: false };
  const stops = {
    interrupted: ending?.interrupted ?? true,
    redBase: Boolean(redBase),
    obstructed: Boolean(halt),
  };
  return {
    end: endOf(statuses, scope, stops),
    statuses,
    taken,
    spent: sumUsage(turns().flatMap((turn) => (before.has(turn) ? [] : [turn.usage]))),
    usage: sumUsage(history.journeys.flatMap((journey) => journey.visits.map(usageOf))),
    redBase,
    halt,
    test: run.config.test,
  };
}

/** The run that is going, if one is. One that ended while nobody watched is taken in first. */
async function attach(start: Start): Promise<FleetNote | undefined> {
  const { run, ground, server, options } = start;
  const known = fleetNote(run.repository.records);
  if (known?.going && known.address !== options.address) {
    throw new InputError({
      cause: `A fleet is already working this backlog, through ${known.address}.`,
      fix: "Give that address, or end the run with `lineage stop`.",
    });
  }
  const going = await server.runOf(ground.fleet);
  const refusal = going && going.badge.version !== ground.version && mismatch(ground, going.badge);
  if (refusal) throw refusal;
  if (known?.going) await new Mirror({ ...run, server, onProgress: () => {} }, known).follow({ wait: false });
  if (!going && !known?.going) return undefined;
  run.notice(
    "Attached to the run that is going. It keeps the tasks and the budget that it was started with.",
  );
  return known?.going || !going ? known : noteOf(start, going.firstExecution);
}

async function noteOf({ run, ground, options }: Start, execution: string): Promise<FleetNote> {
  const { fleet: workflow, base, remote } = ground;
  const where = { address: options.address, workflow, base, remote: remote.name };
  const note = { ...where, read: { execution, event: 0 }, going: true, tasks: [], tip: await baseTip(run) };
  keepFleetNote(run.repository.records, note);
  return note;
}

/** Undefined when there is nothing to do. */
async function begin(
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

/** A local run may have left work on branches that only this clone has. */
async function pushBegun(run: Run, { remote }: Ground, statuses: readonly TaskStatus[]): Promise<void> {
  const { repository } = run;
  for (const { task, state, journey } of statuses) {
    const branch = branchOf(task.id);
    const own = state !== "done" && journey?.work?.files.length ? await repository.tipOf(branch) : null;
    const theirs = own && (await repository.commitOf(`refs/remotes/${remote.name}/${branch}`));
    if (!own || own === theirs || (theirs && !(await repository.git.isAncestor(theirs, own)))) continue;
    const to = await fitToPush(run, branch, own, theirs);
    if (to) await remote.push(branch, theirs, to);
  }
}

/** Brings the user's base up to the remote's, as a local run would have left it. */
async function takeHome(run: Run, { remote }: Ground): Promise<void> {
  const { repository, base } = run;
  const theirs = (await remote.upstreamOf(base)).ref;
  if (!(await repository.git.isAncestor(await baseTip(run), theirs)))
    throw new Obstacle(
      `You have committed to ${base} meanwhile. Take in the fleet's work with \`git pull\`.`,
    );
  await catchUp(run, remote);
  keepFleetNote(repository.records, null);
}

function noteObstacle(run: Run, error: unknown): void {
  if (!(error instanceof Obstacle)) throw error;
  run.notice(error.message);
}

/** Follows the run until it ends or the signal is aborted, through any time that the server is away. */
async function watch({ run, server }: Start, mirror: Mirror): Promise<void> {
  const nap = (): Promise<void> => sleep(POLL_MS, undefined, { signal: run.signal }).catch(() => {});
  const isOver = (): boolean => !mirror.note.going || run.signal.aborted;
  const passing = async (): Promise<void> => {
    const passed = new Set<string>();
    for (; !isOver(); await nap())
      await passOnWords(run.repository, server, mirror.note, passed).catch(() => {});
  };
  const following = async (): Promise<void> => {
    for (; !isOver(); await nap()) {
      try {
        return await server.connection.withAbortSignal(run.signal, () => mirror.follow({ wait: true }));
      } catch (error) {
        if (!run.signal.aborted)
          run.notice(`The run cannot be followed just now: ${causeOf(error)}. Trying again.`);
      }
    }
  };
  await Promise.all([passing(), following()]);
}
