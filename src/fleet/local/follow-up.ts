/** What a fleet's workers leave to a clone that follows their run, since only it has the backlog and a person's checkout. */
import type { Journey } from "../../core/journey/state.ts";
import { oneLine } from "../../core/text.ts";
import { Obstacle } from "../../repo/obstacle.ts";
import { closeTask, parkTask } from "../../runner/actions/endings.ts";
import { releaseWorktrees } from "../../runner/actions/task-worktree.ts";
import type { Run } from "../../runner/context.ts";
import { closeWaits } from "../../runner/waits.ts";
import { forgetEnding, readNotedEndings } from "./records.ts";

/** A check that passes later than this may be news to the task that waited for it. */
const JUST_ENDED_MS = 60_000;

/** Returns why a task could not be followed up, if one could not. Tasks in `tried` are left for the next run. */
export async function followUp(run: Run, tried = new Set<string>()): Promise<string | undefined> {
  const { records } = run.repository;
  let failure: string | undefined;
  for (const task of readNotedEndings(records)) {
    const journey = run.journal.history.journeyOf(task);
    if (!journey || journey.phase === "moving" || tried.has(task) || run.signal.aborted) continue;
    try {
      await (journey.phase === "landed"
        ? closeTask(run, journey.task, journey.commit ?? "")
        : logParked(run, journey));
      if (run.journal.history.journeyOf(task) === journey) forgetEnding(records, task);
    } catch (error) {
      if (!(error instanceof Obstacle)) throw error;
      tried.add(task);
      failure = `Task ${task}: ${oneLine(error.message)}`;
      run.notice(failure);
    }
  }
  return failure;
}

/** With proposals, a parked task's entry goes into the checkout, and no worker may touch its own. */
async function logParked(run: Run, journey: Journey): Promise<void> {
  const { parking, visits, startedAt, now } = journey;
  if (run.config.remote === null || !parking) return;
  const since = visits.at(-1)?.startedAt ?? startedAt;
  await parkTask(run, journey, { ...parking, since }).finally(() => releaseWorktrees(run, journey));
  if (Date.now() - Date.parse(now) < JUST_ENDED_MS) await closeWaits(run, journey);
}
