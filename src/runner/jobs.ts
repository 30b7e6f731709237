/** Works up to `jobs` tasks at once, until none can move or something halts the run. */

import { setTimeout as sleep } from "node:timers/promises";
import type { Journey } from "../core/journey/state.ts";
import { JobSlots } from "../core/schedule/job-slots.ts";
import type { Task } from "../core/task.ts";
import { oneLine } from "../core/text.ts";
import { readInbox } from "../project/journal/inbox.ts";
import type { TaskSelection } from "./backlog-run.ts";
import type { Run } from "./context.ts";
import { drive } from "./drive.ts";
import { closeWaits } from "./waits.ts";
import type { Watch } from "./watch.ts";

export interface JobsOptions extends TaskSelection {
  jobs: number;
  /** The ids of the tasks that this run has started. `workJobs` adds to it. */
  taken: Set<string>;
  /** With it, only the run's limits halt it, and it waits when no task can move. */
  watch?: Watch;
}

/** How often a run looks in the inbox for a human decision while its tasks are busy. */
const POLL_MS = 500;

/** Returns why it halted, if it did. It always waits for the active tasks to end, even after an error. */
export async function workJobs(
  run: Run,
  { jobs, scope, taken, readStatuses, watch }: JobsOptions,
): Promise<string | undefined> {
  const roster = new JobSlots(jobs, scope, taken, { reusesIds: run.backlog?.doneBy !== "entry" });
  const ends = new Map<string, Promise<Journey>>();
  let halt: string | undefined;

  const fill = async (): Promise<void> => {
    const statuses = await readStatuses();
    run.onProgress({ type: "tasks", statuses });
    if (
      !watch ||
      ((await watch.admits(statuses, roster.listReady(statuses, watch.woken), roster.scope)) && goesOn())
    ) {
      const { start, unlisted } = roster.take(statuses, watch);
      for (const task of unlisted) run.notice(unlistedNotice(task));
      for (const status of start) ends.set(status.task.id, drive(run, status));
    }
    if (ends.size === 0) watch?.showIdle(statuses);
  };
  const goesOn = (): boolean => !halt && !run.signal.aborted;

  try {
    for (let mayHaveMore = true; ; mayHaveMore ||= readInbox(run.repository.records).length > 0) {
      halt ??= run.limits.reason;
      const hasRoom = goesOn() && roster.hasRoom((task) => run.journal.history.journeyOf(task));
      const polls = hasRoom && watch && watch.msUntilPoll <= 0;
      if (polls) await watch.poll();
      if (hasRoom && (mayHaveMore || polls)) {
        await fill();
        mayHaveMore = false;
      }
      if (ends.size === 0 && !(watch && !watch.isOver && goesOn())) return halt;

      const journey = await firstToEnd(
        ends.values(),
        Math.min(POLL_MS, (hasRoom && watch?.msUntilPoll) || POLL_MS),
      );
      if (!journey) continue;
      ends.delete(journey.task.id);
      const cause = roster.release(journey);
      if (watch) watch.noteEnd(journey, cause);
      else halt ??= cause;
      mayHaveMore = true;
      if (goesOn()) await closeWaits(run, journey);
    }
  } finally {
    await Promise.allSettled(ends.values());
  }
}

function unlistedNotice({ title }: Task): string {
  return `"${oneLine(title, 60)}" was renamed or removed in the backlog. It is finished as it was worded, and new tasks wait for that.`;
}

async function firstToEnd(
  journeys: Iterable<Promise<Journey>>,
  milliseconds: number,
): Promise<Journey | undefined> {
  const timer = new AbortController();
  const polled = sleep(Math.max(0, milliseconds), undefined, { signal: timer.signal }).catch(() => undefined);
  return Promise.race([...journeys, polled]).finally(() => timer.abort());
}
