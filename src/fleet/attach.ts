/** Attaches a command to a fleet's run, and follows that run. */
import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../input/input-error.ts";
import { baseTip } from "../repo/site.ts";
import type { Run } from "../runner/context.ts";
import { type FleetNote, fleetNote, keepFleetNote } from "../runner/journal/fleet-note.ts";
import { type RunOptions } from "../runner/run.ts";
import { passOnWords } from "./follow.ts";
import { type Ground, mismatch } from "./ground.ts";
import { Mirror } from "./mirror.ts";
import { causeOf, Server } from "./server.ts";

export interface FleetOptions extends Omit<RunOptions, "jobs" | "repair"> {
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

/** The run that is going, if one is. One that ended while nobody watched is taken in first. */
export async function attach(start: Start): Promise<FleetNote | undefined> {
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

export async function noteOf({ run, ground, options }: Start, execution: string): Promise<FleetNote> {
  const { fleet: workflow, base, remote } = ground;
  const where = { address: options.address, workflow, base, remote: remote.name };
  const note = { ...where, read: { execution, event: 0 }, going: true, tasks: [], tip: await baseTip(run) };
  keepFleetNote(run.repository.records, note);
  return note;
}

/** Follows the run until it ends or the signal is aborted, through any time that the server is away. */
export async function watch({ run, server }: Start, mirror: Mirror): Promise<void> {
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
