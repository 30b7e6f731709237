/**
 * How a run over the backlog opens and closes, whether this machine or a fleet works its tasks.
 * A step that is added here reaches both. Between the two, each kind of run schedules tasks in its own way.
 */
import type { RedBase } from "../core/check.ts";
import { ofTask } from "../core/identity.ts";
import { inScope, obstacleIn, type RunScope, readyTasks, runEndOf } from "../core/schedule/schedule.ts";
import type { ListedTask, TaskStatus } from "../core/status.ts";
import type { Task } from "../core/task.ts";
import type { Usage } from "../core/usage.ts";
import { saveFailure, saveLastRun } from "../project/journal/last-run.ts";
import { saveRedBase } from "../project/journal/red-base.ts";
import { readNeeds } from "../project/needs-you.ts";
import { readTaskStatuses, withMaskedTitles } from "../project/workspace.ts";
import { readBaseTip } from "../repo/context.ts";
import { messageOf } from "../system/input-error.ts";
import type { Run } from "./context.ts";
import { takeInMerged } from "./host.ts";
import { withNotify } from "./notify.ts";
import { type RunRequest, requestedTaskOf, scopeOf, withRequested } from "./request.ts";
import { type RunnerOptions, type RunnerResult, withRun } from "./run.ts";
import { closeWaits, unpark } from "./waits.ts";

/** The tasks that a run was asked to work. */
export interface TaskSelection {
  scope: RunScope;
  /** Reads where every task stands now. `commits` also finds each done task's commit, which is slower. */
  readStatuses: (options?: { commits: boolean }) => Promise<TaskStatus[]>;
}

/** How the work on the tasks went. `closeRun` makes the run's result of it. */
export interface WorkOutcome extends TaskSelection {
  /** The ids of the tasks that were worked on. */
  taken: string[];
  spent: Usage;
  interrupted: boolean;
  redBase?: RedBase;
  /** Why no more tasks were started. It is reported only if one could still start. */
  halt?: string;
  /** What to report in place of `halt` when no task could start. */
  haltIfDrained?: string;
  /** Whether something that only a person can clear got in the way. */
  obstructed: boolean;
  /** What that was, if it stopped the whole run. */
  obstacle?: string;
}

/** Holds the repository while `work` runs, tells the user's `notify` command, and closes the run. */
export function withBacklogRun(
  options: RunnerOptions,
  work: (run: Run, listed: ListedTask[]) => Promise<WorkOutcome>,
): Promise<RunnerResult> {
  return withRun({ ...options, abridgesLog: true }, (held, listed) =>
    withNotify(held, async (run) => {
      const startedAt = new Date().toISOString();
      try {
        return await closeRun(run, await work(run, listed), startedAt);
      } catch (error) {
        saveFailure(run.repository.records, startedAt, messageOf(error));
        throw error;
      }
    }),
  );
}

/** Throws an InputError if the request names a task or an owner that the backlog lacks. Otherwise the run has begun. */
export async function selectTasks(
  run: Run,
  request: RunRequest,
  listTasks: () => Promise<ListedTask[]>,
): Promise<TaskSelection> {
  const requested = requestedTaskOf(request);
  const readStatuses = async ({ commits } = { commits: false }): Promise<TaskStatus[]> =>
    withRequested(
      await readTaskStatuses(run, run.journal.history, await listTasks(), { commits, requested }),
      request,
    );
  const statuses = await readStatuses();
  const scope = scopeOf(statuses, request, run.config);
  const readings = !run.config.defines(["read_as"]) && run.backlog?.describeReadings?.();
  if (readings) run.notice(readings);
  saveLastRun(run.repository.records, { startedAt: new Date().toISOString() });
  const given = statuses.find(({ task }) => task.source === "text" && task.id === requested?.id);
  if (given?.state === "done" && !given.journey) await recallLanded(run, given.task);
  return { scope, readStatuses };
}

/** Journals a task that was given as text and that only the work log knows to have landed, so that `retry` finds it. */
async function recallLanded(run: Run, task: Task): Promise<void> {
  const entries = ofTask(await run.log.readAll(await readBaseTip(run)), task);
  const entry = entries.findLast(({ kind }) => kind === "landed");
  if (!entry?.journey) return;
  const { journey, at } = entry;
  run.journal.append([{ type: "task-started", task: task.id, at, journey, definition: task }]);
}

interface OpeningSteps {
  /** Where the evidence for waits goes, if not where the run's commits do. */
  destination?: Run["destination"];
  /** Finishes what a fleet's workers have left to this clone. */
  followUp: () => Promise<void>;
}

/**
 * Catches up with what has happened since the last run: merged proposals, waits whose checks pass, and the
 * parked tasks that those waits held.
 */
export async function openRun(
  run: Run,
  { scope, readStatuses }: TaskSelection,
  { followUp, destination = run.destination }: OpeningSteps,
): Promise<void> {
  await takeInMerged(run);
  await followUp();
  await closeWaits({ ...run, destination });
  await unpark(run, inScope(await readStatuses(), scope));
}

async function closeRun(run: Run, outcome: WorkOutcome, startedAt: string): Promise<RunnerResult> {
  const { scope, taken, spent, interrupted, redBase } = outcome;
  const { history } = run.journal;
  saveRedBase(run.repository.records, redBase);
  const statuses = await outcome.readStatuses({ commits: true });
  // In a fleet, a task's workflow may be ended before the task has a journey.
  const begun = new Set(taken.filter((id) => history.journeyOf(id)));
  const halt = readyTasks(statuses, scope, begun).length > 0 ? outcome.halt : outcome.haltIfDrained;
  const obstructed = outcome.obstructed || halt !== undefined;
  const end = runEndOf(statuses, scope, { interrupted, redBase: redBase !== undefined, obstructed });
  const lastRun = { startedAt, end, why: halt ?? outcome.obstacle };
  saveLastRun(run.repository.records, lastRun);
  return {
    end,
    needs: await readNeeds(run, { statuses, journeys: history.journeys, lastRun, redBase }),
    statuses: withMaskedTitles(statuses),
    taken,
    spent,
    usage: history.usage,
    redBase,
    halt,
    obstacle: outcome.obstacle ?? obstacleIn(inScope(statuses, scope), (id) => history.journeyOf(id)),
    test: run.config.test,
  };
}
