/** Keeps up to `jobs` tasks in hand, until none can move or something halts the run. */
import { setTimeout as sleep } from "node:timers/promises";
import { dueActions, type Journey } from "../core/journey/state.ts";
import { queueOf, type Scope } from "../core/schedule.ts";
import type { TaskStatus } from "../core/status.ts";
import { failingStreak } from "../core/streak.ts";
import type { Run } from "./context.ts";
import { drive } from "./drive.ts";
import { letters } from "./inbox.ts";
import { closeWaits } from "./waits.ts";

export interface Jobs {
  jobs: number;
  scope: Scope;
  /** The tasks that this run has had in hand. It grows. */
  taken: Set<string>;
  /** Where every task stands now. */
  look: () => Promise<TaskStatus[]>;
}

/** How often a run looks for a person's word while its tasks are busy. */
const POLL_MS = 500;

/** Returns why it halted, if it did. Tasks in hand always go on to their own end, also after a throw. */
export async function workJobs(run: Run, { jobs, scope, taken, look }: Jobs): Promise<string | undefined> {
  const inHand = new Map<string, Promise<Journey>>();
  const ended: Journey[] = [];
  let halt: string | undefined;

  const fill = async (): Promise<void> => {
    const statuses = await look();
    const queue = queueOf(statuses, scope, taken).filter(({ task }) => !inHand.has(task.id));
    run.onProgress({ type: "tasks", statuses });
    for (const next of queue.slice(0, jobs - inHand.size)) {
      taken.add(next.task.id);
      inHand.set(next.task.id, drive(run, next));
    }
  };

  try {
    for (let mayHaveMore = true; ; mayHaveMore ||= letters(run.repository.records).length > 0) {
      halt ??= run.brakes.reason;
      if (
        mayHaveMore &&
        !halt &&
        !run.signal.aborted &&
        inHand.size < jobs &&
        !isLimited(run, inHand.keys())
      ) {
        await fill();
        mayHaveMore = false;
      }
      if (inHand.size === 0) return halt;

      const journey = await firstToEnd(inHand.values());
      if (!journey) continue;
      inHand.delete(journey.task.id);
      ended.push(journey);
      mayHaveMore = true;
      halt ??= haltAfter(ended);
      if (!halt && !run.signal.aborted) await closeWaits(run, journey);
    }
  } finally {
    await Promise.allSettled(inHand.values());
  }
}

/** Why the journeys that have ended, oldest first, leave no sense in starting another. */
function haltAfter(ended: readonly Journey[]): string | undefined {
  const held = ended.at(-1)?.held;
  return held?.pausesRun ? held.reason : failingStreak(ended);
}

/** A new task would only meet the same usage limit. */
function isLimited({ journal }: Run, tasks: Iterable<string>): boolean {
  return [...tasks]
    .flatMap((task) => journal.history.journeyOf(task) ?? [])
    .some((journey) => dueActions(journey).some(({ kind }) => kind === "sleep"));
}

async function firstToEnd(journeys: Iterable<Promise<Journey>>): Promise<Journey | undefined> {
  const timer = new AbortController();
  const polled = sleep(POLL_MS, undefined, { signal: timer.signal }).catch(() => undefined);
  return Promise.race([...journeys, polled]).finally(() => timer.abort());
}
