/** Attaches a command to a fleet's run, and follows that run. */

import { setTimeout as sleep } from "node:timers/promises";
import { type FleetNote, readFleetNote } from "../../project/journal/fleet-note.ts";
import { readBaseTip } from "../../repo/context.ts";
import type { Run } from "../../runner/context.ts";
import type { RunnerOptions } from "../../runner/run.ts";
import { InputError } from "../../system/input-error.ts";
import { lostServerAdvice } from "../local/branch.ts";
import { followUp } from "../local/follow-up.ts";
import { saveFleetNote } from "../local/records.ts";
import { type Membership, mismatchError } from "../membership.ts";
import { causeOf } from "../temporal/access.ts";
import { type KnownRun, type Server } from "../temporal/server.ts";
import { JournalMirror } from "./mirror.ts";
import { forwardDecisions } from "./other-commands.ts";
import { postRewordings } from "./rewording.ts";
import { importFleetBranch, pushFleetBranch } from "./share.ts";

export interface FleetOptions extends Omit<RunnerOptions, "jobs"> {
  address: string;
  /** How long a worker may be silent before another takes its task. */
  workerTimeout?: number;
}

/** What the parts of one `run --temporal` share. */
export interface FleetCommand {
  run: Run;
  membership: Membership;
  server: Server;
  options: FleetOptions;
}

const POLL_MS = 500;
const POLLS_PER_BACKLOG_READ = 2;
const POLLS_PER_TRACKER_READ = 120;
const POLLS_PER_WORKER_CHECK = 10;
/** Longer than 10 s in all, after which Temporal offers again a workflow task that a dead worker had polled. */
const CHECKS_BEFORE_WARNING = 4;

/** Returns the note of the run that is going, if any. A run that ended unwatched is first copied into the journal. */
export async function attach(command: FleetCommand): Promise<FleetNote | undefined> {
  const { run, membership, server, options } = command;
  const known = readFleetNote(run.repository.records);
  if (known?.going && (known.address !== options.address || known.namespace !== server.namespace)) {
    throw new InputError({
      cause: `A fleet is already working this backlog, through ${known.address}, in the namespace "${known.namespace}".`,
      fix: "Give that address and TEMPORAL_NAMESPACE, or end the run with `lineage stop`.",
    });
  }
  const last = await server.findLastRun(membership.fleet);
  const refusal =
    last?.going && last.memo.version !== membership.version && mismatchError(membership, last.memo);
  if (refusal) throw refusal;
  const note = (known?.going && (await catchUpJournal(command, known))) || (await findRun(command, last));
  if (note)
    run.notice(
      "Attached to the run that is going. It keeps the tasks and the budget that it was started with.",
    );
  return note;
}

/** Copies the run's new events into the journal. Returns the note, or undefined if the run has ended. */
async function catchUpJournal(
  { run, server }: FleetCommand,
  note: FleetNote,
): Promise<FleetNote | undefined> {
  await new JournalMirror({ ...run, server, onProgress: () => {} }, note).follow({ wait: false });
  return note.going ? note : undefined;
}

/**
 * Looks for a run that this clone has no note of. The fleet's branch has the begun tasks as the last run found
 * them, and the server has what that run did.
 */
async function findRun(command: FleetCommand, last: KnownRun | undefined): Promise<FleetNote | undefined> {
  const { run, membership, server, options } = command;
  const { namespaceId } = server;
  await membership.remote.fetch(membership.base);
  const before = await importFleetBranch(run, remoteBaseOf(membership));
  const [named, ended] = [before?.going, readFleetNote(run.repository.records)?.run];
  if (named && named.run !== ended && named.namespaceId !== namespaceId) {
    throw new InputError({
      cause: `A fleet is already working this backlog, and not in the namespace "${server.namespace}" at ${options.address}.`,
      fix: `Give its address and TEMPORAL_NAMESPACE. ${lostServerAdvice(membership.remote.name)}`,
    });
  }
  if (!last || last.memo.run === ended) return undefined;
  const isNamed = named?.run === last.memo.run;
  if (!last.going) {
    // A run whose end another clone has recorded gets a note too, so that hints in this clone name the server.
    const note = await createFleetNote(command, { ...last, going: isNamed });
    return isNamed ? catchUpJournal(command, note) : undefined;
  }
  // Two clones started a run at once, and the one that lost wrote the branch last. Correct it.
  if (!isNamed)
    await pushFleetBranch(run, remoteBaseOf(membership), {
      before,
      going: { run: last.memo.run, namespaceId },
    });
  return createFleetNote(command, last);
}

export function remoteBaseOf({ remote, base }: Membership): Pick<FleetNote, "remote" | "base"> {
  return { remote: remote.name, base };
}

export async function createFleetNote(
  { run, membership, server, options }: FleetCommand,
  { memo, firstExecution: execution, going }: Pick<KnownRun, "memo" | "firstExecution" | "going">,
): Promise<FleetNote> {
  const note = {
    address: options.address,
    namespace: server.namespace,
    workflow: membership.fleet,
    run: memo.run,
    earlier: run.journal.history.journeys.length,
    ...remoteBaseOf(membership),
    read: { execution, event: 0 },
    going,
    tasks: [],
    tip: await readBaseTip(run),
  };
  saveFleetNote(run.repository.records, note);
  return note;
}

/** Follows the run until it ends or the signal is aborted, even through an outage of the server. */
export async function followRun(command: FleetCommand, mirror: JournalMirror): Promise<void> {
  const { run, server } = command;
  const pause = (): Promise<void> => sleep(POLL_MS, undefined, { signal: run.signal }).catch(() => {});
  const isOver = (): boolean => !mirror.note.going || run.signal.aborted;
  const forwarding = async (): Promise<void> => {
    const passed = new Set<string>();
    for (; !isOver(); await pause()) await forwardDecisions(run, server, mirror.note, passed).catch(() => {});
  };
  const rewording = async (): Promise<void> => {
    const every = run.backlog?.doneBy === "entry" ? POLLS_PER_TRACKER_READ : POLLS_PER_BACKLOG_READ;
    for (let polls = 1; !isOver(); await pause())
      if (polls++ % every === 0) await postRewordings(run, mirror.note.tasks).catch(() => {});
  };
  // What fails here is tried once more, and reported, when the run has ended.
  const followingUp = async (): Promise<void> => {
    for (const tried = new Set<string>(); !isOver(); await pause())
      await followUp(run, tried).catch(() => {});
  };
  const following = async (): Promise<void> => {
    for (; !isOver(); await pause()) {
      try {
        return await server.connection.withAbortSignal(run.signal, () => mirror.follow({ wait: true }));
      } catch (error) {
        if (!run.signal.aborted)
          run.notice(`The run cannot be followed just now: ${causeOf(error)}. Trying again.`);
      }
    }
  };
  await Promise.all([
    forwarding(),
    rewording(),
    following(),
    followingUp(),
    warnIfNoWorker(command, mirror.note, { pause, isOver }),
  ]);
}

/** Workflows execute on workers, so with none up the run cannot report that itself. This asks the server instead. */
async function warnIfNoWorker(
  { run, server, options }: FleetCommand,
  { workflow }: FleetNote,
  { pause, isOver }: { pause: () => Promise<void>; isOver: () => boolean },
): Promise<void> {
  const text = `No worker is up, so the run waits. Start one: lineage worker --temporal ${options.address}`;
  const findPending = (): Promise<string | undefined> => server.findPendingWorkflowTask(workflow);
  for (let polls = 1, last: string | undefined, checks = 0; !isOver(); await pause()) {
    if (polls++ % POLLS_PER_WORKER_CHECK !== 0) continue;
    const step = await server.connection.withAbortSignal(run.signal, findPending).catch(() => undefined);
    [checks, last] = [step === last ? checks + 1 : 1, step];
    if (step && checks === CHECKS_BEFORE_WARNING) run.onProgress({ type: "notice", text });
  }
}
