/**
 * Finishes what a fleet's workers cannot: closing a landed task in its backlog, and writing a parked task's entry
 * into the user's checkout. Only the clone that follows the run has those.
 */
import type { Journey } from "../../core/journey/state.ts";
import { oneLine } from "../../core/text.ts";
import { NeedsHumanError } from "../../repo/needs-human-error.ts";
import { parkTask } from "../../runner/actions/endings.ts";
import { closeTask, tellParked } from "../../runner/actions/news.ts";
import { releaseWorktrees } from "../../runner/actions/task-worktree.ts";
import type { Run } from "../../runner/context.ts";
import { closeWaits } from "../../runner/waits.ts";
import { forgetEnding, readNotedEndings } from "./records.ts";

/**
 * A task's waits are checked only this soon after it ended. A later pass is left to the next run, which unparks the
 * task.
 */
const JUST_ENDED_MS = 60_000;

/**
 * Returns the last failure, if any. A task that fails is added to `tried`, and skipped by later calls with that
 * set.
 */
export async function followUp(run: Run, tried = new Set<string>()): Promise<string | undefined> {
  const { records } = run.repository;
  let failure: string | undefined;
  for (const task of readNotedEndings(records)) {
    const journey = run.journal.history.journeyOf(task);
    if (!journey || journey.phase === "moving" || tried.has(task) || run.signal.aborted) continue;
    try {
      if (journey.phase === "landed") await closeTask(run, journey, journey.commit ?? "");
      else if (journey.phase === "parked") await logParked(run, journey);
      if (run.journal.history.journeyOf(task) === journey) forgetEnding(records, task);
    } catch (error) {
      if (!(error instanceof NeedsHumanError)) throw error;
      tried.add(task);
      failure = `Task ${task}: ${oneLine(error.message)}`;
      run.notice(failure);
    }
  }
  return failure;
}

/** When proposals are pushed, a parked task's entry goes into the user's checkout, which no worker can write. */
async function logParked(run: Run, journey: Journey): Promise<void> {
  const { parking, visits, startedAt, now } = journey;
  if (run.config.remote === null || !parking) return tellParked(run, journey);
  const since = visits.at(-1)?.startedAt ?? startedAt;
  await parkTask(run, journey, { ...parking, since }).finally(() => releaseWorktrees(run, journey));
  if (Date.now() - Date.parse(now) < JUST_ENDED_MS) await closeWaits(run, journey);
}
