/** `run --temporal`: starts a fleet's run, or attaches to the one that is going, and follows it. */

import { endOf, queueOf } from "../../core/schedule/schedule.ts";
import type { TaskStatus } from "../../core/status.ts";
import { keepRedBase } from "../../project/journal/red-base.ts";
import { listedTasks, statusesOf } from "../../project/workspace.ts";
import { useTickMerge } from "../../repo/landing/tick-merge.ts";
import { Obstacle } from "../../repo/obstacle.ts";
import type { Run } from "../../runner/context.ts";
import { followUp } from "../../runner/follow-up.ts";
import { withNotify } from "../../runner/notify.ts";
import { scopeOf, withRequested } from "../../runner/request.ts";
import { type RunResult, withRun } from "../../runner/run.ts";
import type { Ending } from "../core/protocol.ts";
import { groundOf, remoteOf } from "../ground.ts";
import { Server } from "../temporal/server.ts";
import { attach, type FleetOptions, type Start, watch } from "./attach.ts";
import { begin } from "./begin.ts";
import { takeHome } from "./handover.ts";
import { Mirror } from "./mirror.ts";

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
  const look = async (): Promise<TaskStatus[]> =>
    withRequested(await statusesOf(run, history, await listedTasks(run)), options);
  const going = await attach(start);
  const scope = scopeOf(await look(), options, run.config);
  const note = going ?? (await begin(start, scope, look));
  const spent = history.meter();
  const mirror = note && new Mirror({ ...run, server }, note);
  if (mirror) await watch(start, mirror);
  const ending: Ending | undefined = mirror ? mirror.ending : { taken: [], interrupted: false };
  if (mirror?.ending) await takeHome(run, ground).catch((error: unknown) => noteObstacle(run, error));
  if (mirror?.ending && run.config.proposes) await useTickMerge(run);
  const unfinished = await followUp(run);

  const statuses = await look();
  const taken = ending?.taken ?? note?.tasks ?? [];
  // A workflow may be ended before its task has a journey.
  const begun = new Set(taken.filter((id) => history.journeyOf(id)));
  const halt = queueOf(statuses, scope, begun).length > 0 ? ending?.halt : unfinished;
  const redBase = ending?.redBase;
  keepRedBase(run.repository.records, redBase);
  const stops = {
    interrupted: ending?.interrupted ?? true,
    redBase: Boolean(redBase),
    obstructed: Boolean(halt ?? unfinished),
  };
  return {
    end: endOf(statuses, scope, stops),
    statuses,
    taken,
    spent: spent(),
    usage: history.usage,
    redBase,
    halt,
    test: run.config.test,
  };
}

function noteObstacle(run: Run, error: unknown): void {
  if (!(error instanceof Obstacle)) throw error;
  run.notice(error.message);
}
