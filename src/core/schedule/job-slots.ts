/** Tracks the active tasks of a local run, at most `jobs` at a time, and picks the next ones to start. */
import { dueActions, type Journey } from "../journey/state.ts";
import { isWhole, type KnownJourney } from "../journey/summary.ts";
import type { TaskStatus } from "../status.ts";
import type { Task } from "../task.ts";
import { type RunScope, readyTasks } from "./schedule.ts";
import { failingStreakReason } from "./streak.ts";
import { isTypoOf } from "./wording.ts";

export interface StartedTasks {
  start: TaskStatus[];
  /** Active tasks that a person has removed from the backlog, or renamed past recognition. They finish with their old wording. */
  unlisted: Task[];
}

/** An id alone does not identify a task, since a person may renumber the backlog. */
const identityOf = ({ id, title }: Task): string => `${id}\n${title}`;

export class JobSlots {
  readonly #jobs: number;
  readonly #taken: Set<string>;
  readonly #reusesIds: boolean;
  readonly #active = new Map<string, Task>();
  readonly #ended: Journey[] = [];
  #scope: RunScope;
  /**
   * The backlog as it was when it last listed every active task. Only these tasks may start: any other could
   * be an active task under a new name, and would be built twice.
   */
  #known = new Set<string>();

  /**
   * `taken` holds the ids of the tasks that the run has started. This class updates the caller's set. `reusesIds` is
   * false for a tracker, which keeps its ids for good.
   */
  constructor(jobs: number, scope: RunScope, taken: Set<string>, { reusesIds = true } = {}) {
    this.#reusesIds = reusesIds;
    this.#jobs = jobs;
    this.#scope = scope;
    this.#taken = taken;
  }

  /** Whether another task may start. Not while one waits out a usage limit, which it would hit too. */
  hasRoom(journeyOf: (task: string) => KnownJourney | undefined): boolean {
    const sleeps = (journey: KnownJourney | undefined): boolean =>
      isWhole(journey) && dueActions(journey).some(({ kind }) => kind === "sleep");
    return this.#active.size < this.#jobs && ![...this.#active.keys()].map(journeyOf).some(sleeps);
  }

  /** Marks as active as many tasks as can start now, and returns them. */
  take(statuses: readonly TaskStatus[]): StartedTasks {
    const unlisted = [...this.#active.values()].filter((task) => !this.#isListed(task, statuses));
    if (unlisted.length === 0) this.#known = new Set(statuses.map(({ task }) => identityOf(task)));
    this.#freeReusedIds(statuses);

    const start = readyTasks(statuses, this.#scope, this.#taken)
      .filter(({ task }) => !this.#active.has(task.id) && this.#known.has(identityOf(task)))
      .slice(0, this.#jobs - this.#active.size);
    for (const { task } of start) {
      this.#taken.add(task.id);
      this.#active.set(task.id, task);
    }
    return { start, unlisted };
  }

  /** Frees a task's slot. Returns a reason if the run should start no more tasks. */
  release(journey: Journey): string | undefined {
    this.#active.delete(journey.task.id);
    this.#ended.push(journey);
    return journey.held?.pausesRun ? journey.held.reason : failingStreakReason(this.#ended);
  }

  /** The task's journey has its newest wording, which may have changed since it started. */
  #isListed(active: Task, statuses: readonly TaskStatus[]): boolean {
    const status = statuses.find(({ task }) => task.id === active.id);
    if (!status) return false;
    const titles = [active.title, status.journey?.task.title ?? ""];
    return !this.#reusesIds || titles.some((title) => isTypoOf(title, status.task.title));
  }

  /**
   * Lets a new task start under the id of one that has ended, as happens when the backlog is renumbered. The
   * ended task still counts towards `maxTasks`.
   */
  #freeReusedIds(statuses: readonly TaskStatus[]): void {
    const titles = new Map(this.#ended.map(({ task }) => [task.id, task.title]));
    for (const { task, state, journey } of statuses) {
      const reused = state === "open" && !journey && (titles.get(task.id) ?? task.title) !== task.title;
      if (reused && this.#taken.delete(task.id))
        this.#scope = { ...this.#scope, maxTasks: this.#scope.maxTasks - 1 };
    }
  }
}
