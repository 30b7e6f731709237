/** `run --temporal`: starts a fleet's run, or attaches to the one that is going, and follows it. */

import { listBacklog } from "../../project/workspace.ts";
import { ensureTickMergeDriver } from "../../repo/landing/tick-merge.ts";
import { NeedsHumanError } from "../../repo/needs-human-error.ts";
import { selectTasks, type WorkOutcome, withBacklogRun } from "../../runner/backlog-run.ts";
import type { Run } from "../../runner/context.ts";
import { type RunnerResult } from "../../runner/run.ts";
import type { RunEnding } from "../core/protocol.ts";
import { followUp } from "../local/follow-up.ts";
import { fetchFleetRemote, joinFleet } from "../membership.ts";
import { Server } from "../temporal/server.ts";
import { attach, type FleetCommand, type FleetOptions, followRun } from "./attach.ts";
import { beginRun } from "./begin.ts";
import { pullBase } from "./handover.ts";
import { JournalMirror } from "./mirror.ts";

const NOTHING_TO_DO: RunEnding = { taken: [], interrupted: false };

/** Aborting `options.signal` only detaches: the run goes on. Throws an InputError before anything has started. */
export function runFleet(options: FleetOptions): Promise<RunnerResult> {
  return withBacklogRun(options, async (run) => {
    const remote = await fetchFleetRemote(run);
    return Server.use({ address: options.address }, async (server) =>
      startAndFollow({ run, server, options, membership: await joinFleet(run, remote) }),
    );
  });
}

async function startAndFollow(command: FleetCommand): Promise<WorkOutcome> {
  const { run, membership, server, options } = command;
  const going = await attach(command);
  const selection = await selectTasks(run, options, () => listBacklog(run));
  const note = going ?? (await beginRun(command, selection));
  const spent = run.journal.history.meter();
  const mirror = note && new JournalMirror({ ...run, server }, note);
  if (mirror) await followRun(command, mirror);
  if (mirror?.ending) {
    await pullBase(run, membership).catch((error: unknown) => noticeIfNeedsHuman(run, error));
    if (run.config.proposes) await ensureTickMergeDriver(run);
  }
  const failure = await followUp(run);

  // A mirror has no ending if the command detached from a run that goes on.
  const ending = mirror ? (mirror.ending ?? { taken: mirror.note.tasks, interrupted: true }) : NOTHING_TO_DO;
  return {
    ...selection,
    ...ending,
    spent: spent(),
    haltIfDrained: failure,
    obstructed: failure !== undefined,
  };
}

function noticeIfNeedsHuman(run: Run, error: unknown): void {
  if (!(error instanceof NeedsHumanError)) throw error;
  run.notice(error.message);
}
