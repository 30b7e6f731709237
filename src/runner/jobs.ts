/** Keeps up to `jobs` tasks in hand, until none can move or something halts the run. */
import { setTimeout as sleep } from "node:timers/promises";
import type { Journey } from "../core/journey/state.ts";
import { keyOf, reusedIds, unlisted } from "../core/schedule/edits.ts";
import { haltAfter, isWaitingOutLimit } from "../core/schedule/halt.ts";
import { queueOf, type Scope } from "../core/schedule/schedule.ts";
import type { TaskStatus } from "../core/status.ts";
import type { Task } from "../core/task.ts";
import { oneLine } from "../core/text.ts";
import type { Run } from "./context.ts";
import { drive } from "./drive.ts";
import { letters } from "./journal/inbox.ts";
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
  const inHand = new Map<string, { task: Task; end: Promise<Journey> }>();
  const ended: Journey[] = [];
  let halt: string | undefined;
  let { maxTasks } = scope;
  /** What was listed when all the tasks in hand last were. Starting any other could build one of them twice. */
  let known = new Set<string>();

  const fill = async (): Promise<void> => {
    const statuses = await look();
    run.onProgress({ type: "tasks", statuses });
    const gone = unlisted([...inHand.values()], statuses);
    for (const task of gone) run.notice(goneText(task));
    if (gone.length === 0) known = new Set(statuses.map(({ task }) => keyOf(task)));
    // The earlier task with such an id keeps its place among `maxTasks`.
    for (const id of reusedIds(ended, statuses)) if (taken.delete(id)) maxTasks--;

    const queue = queueOf(statuses, { ...scope, maxTasks }, taken).filter(
      ({ task }) => !inHand.has(task.id) && known.has(keyOf(task)),
    );
    for (const next of queue.slice(0, jobs - inHand.size)) {
      taken.add(next.task.id);
      inHand.set(next.task.id, { task: next.task, end: drive(run, next) });
    }
  };
  const ends = (): Promise<Journey>[] => Array.from(inHand.values(), ({ end }) => end);

  try {
    for (let mayHaveMore = true; ; mayHaveMore ||= letters(run.repository.records).length > 0) {
      halt ??= run.brakes.reason;
      if (
        mayHaveMore &&
        !halt &&
        !run.signal.aborted &&
        inHand.size < jobs &&
        ![...inHand.keys()].some((task) => isWaitingOutLimit(run.journal.history.journeyOf(task)))
      ) {
        await fill();
        mayHaveMore = false;
      }
      if (inHand.size === 0) return halt;

      const journey = await firstToEnd(ends());
      if (!journey) continue;
      inHand.delete(journey.task.id);
      ended.push(journey);
      mayHaveMore = true;
      halt ??= haltAfter(ended);
      if (!halt && !run.signal.aborted) await closeWaits(run, journey);
    }
  } finally {
    await Promise.allSettled(ends());
  }
}

function goneText({ title }: Task): string {
  return `"${oneLine(title, 60)}" was renamed or removed in the backlog. It is finished as it was worded, and new tasks wait for that.`;
}

async function firstToEnd(journeys: Iterable<Promise<Journey>>): Promise<Journey | undefined> {
  const timer = new AbortController();
  const polled = sleep(POLL_MS, undefined, { signal: timer.signal }).catch(() => undefined);
  return Promise.race([...journeys, polled]).finally(() => timer.abort());
}
