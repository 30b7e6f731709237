/** A run that works its tasks on this machine: it checks the base, and then drives each task's journey. */
import type { RedBase } from "../core/check.ts";
import { awaitsMergeOn } from "../core/proposal/proposal.ts";
import { repairToWork } from "../core/schedule/repair.ts";
import { STOP_ASKED } from "../core/schedule/run-budget.ts";
import { readyTasks } from "../core/schedule/schedule.ts";
import type { ListedTask, TaskStatus } from "../core/status.ts";
import { hasFleetTraces } from "../project/journal/fleet-note.ts";
import { listBacklog } from "../project/workspace.ts";
import { readBaseTip } from "../repo/context.ts";
import { NeedsHumanError } from "../repo/needs-human-error.ts";
import { InputError } from "../system/input-error.ts";
import { openRun, selectTasks, type WorkOutcome, withBacklogRun } from "./backlog-run.ts";
import type { Run } from "./context.ts";
import { drive } from "./drive.ts";
import { requireHost } from "./host.ts";
import { workJobs } from "./jobs.ts";
import { makeUpTicks } from "./make-up-ticks.ts";
import { asFullDiskError, requireDiskSpace } from "./preflight/disk.ts";
import { checkBase, probeAgents } from "./preflight/preflight.ts";
import type { RunnerOptions, RunnerResult } from "./run.ts";
import { Watch } from "./watch.ts";

/** What a local run needs from the fleet's code, on a backlog that a fleet has worked. */
export interface FleetHandover {
  /** Journals the tasks that the fleet has begun. Throws an InputError if a local run may not start. */
  takeOver(run: Run): Promise<void>;
  /** Finishes what the workers have left to this clone. Returns why it could not, if it could not. */
  followUp(run: Run): Promise<string | undefined>;
}

/**
 * Throws an InputError, before anything is spent, for whatever would stop every task.
 * `loadHandover` is called only if a fleet has worked this backlog, or is working it.
 */
export function runLocally(
  options: RunnerOptions,
  loadHandover: () => Promise<FleetHandover>,
): Promise<RunnerResult> {
  return withBacklogRun(options, async (run, listed) => {
    // This is asked under the lock, so that no fleet can be started from this clone after the answer.
    const fleet = (await hasFleetTraces(run.repository)) ? await loadHandover() : undefined;
    await fleet?.takeOver(run);
    return workTasks(run, options, listed, fleet);
  });
}

async function workTasks(
  run: Run,
  options: RunnerOptions,
  firstListed: ListedTask[],
  fleet: FleetHandover | undefined,
): Promise<WorkOutcome> {
  const spent = run.journal.history.meter();
  let listed = firstListed;
  const selection = await selectTasks(run, options, async () => {
    run.journal.takeInbox();
    listed = await rereadBacklog(run, listed);
    return listed;
  });
  const { scope, readStatuses } = selection;

  const taken = new Set<string>();
  let redBase: RedBase | undefined;
  let halt: string | undefined;
  let obstructed = false;
  let obstacle: string | undefined;
  try {
    requireDiskSpace(run);
    await openRun(run, selection, {
      async followUp() {
        obstructed = (await fleet?.followUp(run)) !== undefined;
      },
    });
    await makeUpTicks(run);
    const jobs = { ...selection, jobs: options.jobs ?? 1, taken };
    if (options.watch) {
      const watch = new Watch(run, selection, taken, options.interval);
      await requireHost(run, run.base);
      await probeAgents(run);
      if (options.repair) await runPreflight(run, [], options, taken);
      halt = await workJobs(run, { ...jobs, watch });
      redBase = watch.redBase;
    } else {
      redBase = await runPreflight(run, readyTasks(await readStatuses(), scope, taken), options, taken);
      if (!redBase) halt = await workJobs(run, jobs);
    }
  } catch (error) {
    obstacle = (error instanceof NeedsHumanError ? error : asFullDiskError(error))?.message;
    if (obstacle) run.notice(obstacle);
    else if (!run.signal.aborted) throw error;
    obstructed = true;
  }
  if (taken.size > 0) await makeUpTicks(run);

  return {
    // A repair counts towards how the run ends, though the request did not name it.
    scope: { ...scope, only: scope.only && new Set([...scope.only, ...taken]) },
    readStatuses,
    taken: [...taken],
    spent: spent(),
    interrupted: run.signal.aborted,
    redBase,
    halt,
    // A watch would have gone on, though no task can start now.
    haltIfDrained: options.watch && halt !== STOP_ASKED ? halt : undefined,
    obstructed,
    obstacle,
  };
}

/** A person may be half-way through editing the backlog. The run goes on with what it last read. */
async function rereadBacklog(run: Run, last: ListedTask[]): Promise<ListedTask[]> {
  try {
    return await listBacklog(run);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    run.notice(`The backlog cannot be read just now, so its last readable state is used. ${error.message}`);
    return last;
  }
}

/** Checks the host, the agents and the base. Returns the base's failure, unless a repair has landed. */
async function runPreflight(
  run: Run,
  queue: readonly TaskStatus[],
  { repair = false }: RunnerOptions,
  taken: Set<string>,
): Promise<RedBase | undefined> {
  const [first] = queue;
  if (!first && !repair) return undefined;
  await requireHost(run, run.base);
  await probeAgents(run);
  const tip = await readBaseTip(run);
  if (!repair && queue.every(({ journey }) => awaitsMergeOn(journey, tip))) return undefined;
  const red = await checkBase(run, first?.task);
  const repairTask = red && repairToWork(red, run.journal.history.whole, { asked: repair });
  if (!repairTask) return red;
  taken.add(repairTask.task.id);
  return (await drive(run, repairTask)).phase === "landed" ? undefined : red;
}
