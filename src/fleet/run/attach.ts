/** Attaches a command to a fleet's run, and follows that run. */
import { setTimeout as sleep } from "node:timers/promises";
import { ifGone } from "../../project/journal/fleet-branch.ts";
import { type FleetNote, fleetNote, keepFleetNote } from "../../project/journal/fleet-note.ts";
import { baseTip } from "../../repo/site.ts";
import type { Run } from "../../runner/context.ts";
import { followUp } from "../../runner/follow-up.ts";
import type { RunOptions } from "../../runner/run.ts";
import { InputError } from "../../system/input-error.ts";
import { type Ground, mismatch } from "../ground.ts";
import { causeOf } from "../temporal/access.ts";
import { type KnownRun, type Server } from "../temporal/server.ts";
import { passOnWords } from "./follow.ts";
import { Mirror } from "./mirror.ts";
import { share, takeInShared } from "./share.ts";

export interface FleetOptions extends Omit<RunOptions, "jobs"> {
  address: string;
  /** How long a worker may be silent before another takes its task. */
  patienceSeconds?: number;
}

export interface Start {
  run: Run;
  ground: Ground;
  server: Server;
  options: FleetOptions;
}

const POLL_MS = 500;
const NAPS_A_LOOK = 10;
/** A step that a dead worker swallowed is offered again after 10 s. */
const LOOKS_UNTAKEN = 4;

/** The run that is going, if one is. One that ended while nobody watched is taken in first. */
export async function attach(start: Start): Promise<FleetNote | undefined> {
  const { run, ground, server, options } = start;
  const known = fleetNote(run.repository.records);
  if (known?.going && (known.address !== options.address || known.namespace !== server.namespace)) {
    throw new InputError({
      cause: `A fleet is already working this backlog, through ${known.address}, in the namespace "${known.namespace}".`,
      fix: "Give that address and TEMPORAL_NAMESPACE, or end the run with `lineage stop`.",
    });
  }
  const last = await server.lastRunOf(ground.fleet);
  const refusal = last?.going && last.badge.version !== ground.version && mismatch(ground, last.badge);
  if (refusal) throw refusal;
  const note = (known?.going && (await caughtUp(start, known))) || (await join(start, last));
  if (note)
    run.notice(
      "Attached to the run that is going. It keeps the tasks and the budget that it was started with.",
    );
  return note;
}

/** Undefined when the run has ended. */
async function caughtUp({ run, server }: Start, note: FleetNote): Promise<FleetNote | undefined> {
  await new Mirror({ ...run, server, onProgress: () => {} }, note).follow({ wait: false });
  return note.going ? note : undefined;
}

/** The remote has the begun tasks as the last run found them, and the server has what that run did. */
async function join(start: Start, last: KnownRun | undefined): Promise<FleetNote | undefined> {
  const { run, ground, server, options } = start;
  const { namespaceId } = server;
  await ground.remote.fetch(ground.base);
  const before = await takeInShared(run, placeOf(ground));
  const [named, ended] = [before?.going, fleetNote(run.repository.records)?.run];
  if (named && named.run !== ended && named.namespaceId !== namespaceId) {
    throw new InputError({
      cause: `A fleet is already working this backlog, and not in the namespace "${server.namespace}" at ${options.address}.`,
      fix: `Give its address and TEMPORAL_NAMESPACE. ${ifGone(ground.remote.name)}`,
    });
  }
  if (!last || last.badge.run === ended) return undefined;
  const isNamed = named?.run === last.badge.run;
  if (!last.going) {
    // One that another clone has taken in is noted too, so that hints here name the server.
    const note = await noteOf(start, { ...last, going: isNamed });
    return isNamed ? caughtUp(start, note) : undefined;
  }
  // Two clones started at once, and the one that lost wrote last.
  if (!isNamed) await share(run, placeOf(ground), { before, going: { run: last.badge.run, namespaceId } });
  return noteOf(start, last);
}

export function placeOf({ remote, base }: Ground): Pick<FleetNote, "remote" | "base"> {
  return { remote: remote.name, base };
}

export async function noteOf(
  { run, ground, server, options }: Start,
  { badge, firstExecution: execution, going }: Pick<KnownRun, "badge" | "firstExecution" | "going">,
): Promise<FleetNote> {
  const note = {
    address: options.address,
    namespace: server.namespace,
    workflow: ground.fleet,
    run: badge.run,
    earlier: run.journal.history.journeys.length,
    ...placeOf(ground),
    read: { execution, event: 0 },
    going,
    tasks: [],
    tip: await baseTip(run),
  };
  keepFleetNote(run.repository.records, note);
  return note;
}

/** Follows the run until it ends or the signal is aborted, through any time that the server is away. */
export async function watch(start: Start, mirror: Mirror): Promise<void> {
  const { run, server } = start;
  const nap = (): Promise<void> => sleep(POLL_MS, undefined, { signal: run.signal }).catch(() => {});
  const isOver = (): boolean => !mirror.note.going || run.signal.aborted;
  const passing = async (): Promise<void> => {
    const passed = new Set<string>();
    for (; !isOver(); await nap()) await passOnWords(run, server, mirror.note, passed).catch(() => {});
  };
  // What fails here is tried once more, and reported, when the run has ended.
  const followingUp = async (): Promise<void> => {
    for (const tried = new Set<string>(); !isOver(); await nap()) await followUp(run, tried).catch(() => {});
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
  await Promise.all([
    passing(),
    following(),
    followingUp(),
    mindWorkers(start, mirror.note, { nap, isOver }),
  ]);
}

/** It is the workers that move a run on, so with none up the run itself can say nothing. */
async function mindWorkers(
  { run, server, options }: Start,
  { workflow }: FleetNote,
  { nap, isOver }: { nap: () => Promise<void>; isOver: () => boolean },
): Promise<void> {
  const text = `No worker is up, so the run waits. Start one: lineage worker --temporal ${options.address}`;
  const look = (): Promise<string | undefined> => server.untakenStepOf(workflow);
  for (let naps = 1, last: string | undefined, looks = 0; !isOver(); await nap()) {
    if (naps++ % NAPS_A_LOOK !== 0) continue;
    const step = await server.connection.withAbortSignal(run.signal, look).catch(() => undefined);
    [looks, last] = [step === last ? looks + 1 : 1, step];
    if (step && looks === LOOKS_UNTAKEN) run.onProgress({ type: "notice", text });
  }
}
