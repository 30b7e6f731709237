/** Decides which waiting tasks a watching run takes up again. Its time is counted in polls. */
import type { Journey } from "../journey/state.ts";
import { awaitsMerge } from "../proposal/proposal.ts";
import type { TaskStatus } from "../status.ts";
import { hasSameText } from "../task.ts";
import { inScope, type RunScope } from "./schedule.ts";

const MAX_WAIT = 32;

/** The pull request that the journey waits on. */
export function awaitedPullOf(journey: Journey | undefined): string | undefined {
  return (awaitsMerge(journey) && journey?.visits.at(-1)?.offer?.url) || undefined;
}

export class WatchList {
  /** The tasks to take up again. The run removes each as it starts it. */
  readonly woken = new Set<string>();
  #stamps = new Map<string, string | undefined>();
  /** The tasks that wait on something which no stamp shows, with the polls between their tries and until the next. */
  readonly #retries = new Map<string, { wait: number; left: number; isUrgent: boolean; answers: number }>();

  /** Wakes the tasks whose pull requests have changed. One that has no stamp is no longer open. */
  noteStamps(statuses: readonly TaskStatus[], stamps: ReadonlyMap<string, string>): void {
    const seen = this.#stamps;
    this.#stamps = new Map();
    for (const { task, journey } of statuses) {
      const url = awaitedPullOf(journey);
      if (!url) continue;
      this.#stamps.set(url, stamps.get(url));
      if (!seen.has(url) || seen.get(url) !== stamps.get(url)) this.woken.add(task.id);
    }
  }

  /** Wakes the tasks that were reworded or answered, and one that is due another try: only one, so that an outage costs few requests. */
  notePoll(statuses: readonly TaskStatus[]): void {
    const held = statuses.filter(({ state, journey }) => state === "waiting" && journey?.held);
    for (const { task, journey } of held) {
      if (!journey) continue;
      // Its retry was dropped if the backlog left it out for a while.
      if (!this.#retries.has(task.id)) this.noteEnd(journey);
      const isAnswered =
        journey.answers.length > (this.#retries.get(task.id)?.answers ?? Number.POSITIVE_INFINITY);
      if (isAnswered || !hasSameText(task, journey.task)) this.woken.add(task.id);
    }

    const ids = new Set(statuses.flatMap(({ task, state }) => (state === "done" ? [] : task.id)));
    for (const id of [...this.woken, ...this.#retries.keys()].filter((each) => !ids.has(each))) {
      this.woken.delete(id);
      this.#retries.delete(id);
    }
    for (const retry of this.#retries.values()) retry.left--;
    const [due] = [...this.#retries]
      .filter(([id, { left }]) => left <= 0 && !this.woken.has(id) && held.some(({ task }) => task.id === id))
      .sort(([, a], [, b]) => Number(b.isUrgent) - Number(a.isUrgent) || a.left - b.left);
    if (due) this.woken.add(due[0]);
  }

  /** A task that is held again waits twice as long. */
  noteEnd(journey: Journey): void {
    const { task, held } = journey;
    const wait = Math.min(MAX_WAIT, 2 * (this.#retries.get(task.id)?.wait ?? 0.5));
    if (!held || (held.code === "offered" && awaitedPullOf(journey))) this.#retries.delete(task.id);
    else
      this.#retries.set(task.id, {
        wait,
        left: wait,
        isUrgent: held.pausesRun,
        answers: journey.answers.length,
      });
  }
}

/** Whether a watch that was limited to some tasks has seen them all done. */
export function isWatchOver(
  statuses: readonly TaskStatus[],
  scope: RunScope,
  taken: ReadonlySet<string>,
): boolean {
  const isFull = [...taken].filter((id) => !scope.offered?.has(id)).length >= scope.maxTasks;
  const awaited = inScope(statuses, scope).filter(({ task }) => !isFull || taken.has(task.id));
  return (isFull || scope.only !== null) && awaited.every(({ state }) => state === "done");
}
