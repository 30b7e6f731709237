/** Tracks the active tasks of a local run, at most `jobs` at a time, and picks the next ones to start. */
import { dueActions, type Journey } from "../journey/state.ts";
import { isWhole, type KnownJourney } from "../journey/summary.ts";
import { awaitsMerge } from "../proposal/proposal.ts";
import type { TaskStatus } from "../status.ts";
import type { Task } from "../task.ts";
import { canProceed, type RunScope, readyTasks } from "./schedule.ts";
import { countsInStreak, failingStreakReason, STREAK_LENGTH } from "./streak.ts";
import { isTypoOf } from "./wording.ts";

export interface StartedTasks {
  start: TaskStatus[];
  /** Active tasks that a person has removed from the backlog, or renamed past recognition. They finish with their old wording. */
  unlisted: Task[];
}

/** What a watching run adds to the choice of tasks. */
export interface WatchOrders {
  /** The waiting tasks to take up again. */
  woken: Set<string>;
  /** Whether no new task may begin. */
  onlyBegun: boolean;
}

/** An id alone does not identify a task, since a person may renumber the backlog. */
const identityOf = ({ id, title }: Task): string => `${id}\n${title}`;

export class JobSlots {
  readonly #jobs: number;
  readonly #taken: Set<string>;
  readonly #reusesIds: boolean;
  readonly #active = new Map<string, Task>();
  /** The titles of the tasks that have ended, by id. */
  readonly #ended = new Map<string, string>();
  #streak: Journey[] = [];
  readonly #offered: Set<string>;
  /** The ended tasks that have been seen as done. */
  readonly #done = new Set<string>();
  /** The active tasks that are trying what paused a run. */
  readonly #trying = new Set<string>();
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
    this.#offered = new Set(scope.offered);
  }

  /** Its `maxTasks` is what is left for the ids that are now taken. */
  get scope(): RunScope {
    return this.#scope;
  }

  /** Whether another task may start. Not while one waits out a usage limit, which it would hit too. */
  hasRoom(journeyOf: (task: string) => KnownJourney | undefined): boolean {
    const sleeps = (journey: KnownJourney | undefined): boolean =>
      isWhole(journey) && dueActions(journey).some(({ kind }) => kind === "sleep");
    return this.#active.size < this.#jobs && ![...this.#active.keys()].map(journeyOf).some(sleeps);
  }

  /** Marks as active as many tasks as can start now, and returns them. */
  take(statuses: readonly TaskStatus[], watch?: WatchOrders): StartedTasks {
    const unlisted = [...this.#active.values()].filter((task) => !this.#isListed(task, statuses));
    if (unlisted.length === 0) this.#known = new Set(statuses.map(({ task }) => identityOf(task)));

    const ready = this.listReady(statuses, watch?.woken);
    // A task that could not be pushed goes first, and alone, since any other would be paid for and meet the same.
    // A watch still follows the pull requests that are open already.
    const pauses = ({ journey }: TaskStatus): boolean =>
      Boolean(journey?.held?.pausesRun) &&
      (watch ? journey?.held?.code !== "limit" : journey?.held?.code === "host");
    const isPaused =
      this.#trying.size > 0 ||
      ready.some(pauses) ||
      statuses.some((status) => this.#taken.has(status.task.id) && canProceed(status) && pauses(status));
    const start = ready
      .filter(
        (status) =>
          this.#known.has(identityOf(status.task)) &&
          (!isPaused || pauses(status) || (watch && awaitsMerge(status.journey))),
      )
      .filter(({ journey }) => journey || !watch?.onlyBegun)
      .sort((a, b) => Number(pauses(b)) - Number(pauses(a)))
      .slice(0, this.#jobs - this.#active.size);
    for (const status of start) {
      const { task } = status;
      this.#taken.add(task.id);
      this.#active.set(task.id, task);
      if (pauses(status)) this.#trying.add(task.id);
      watch?.woken.delete(task.id);
    }
    return { start, unlisted };
  }

  listReady(statuses: readonly TaskStatus[], woken?: ReadonlySet<string>): TaskStatus[] {
    this.#freeReusedIds(statuses, woken !== undefined);
    return readyTasks(statuses, this.#scope, this.#taken, woken).filter(
      ({ task }) => !this.#active.has(task.id),
    );
  }

  /** Frees a task's slot. Returns a reason if the run should start no more tasks. */
  release(journey: Journey): string | undefined {
    const { task, held } = journey;
    this.#active.delete(task.id);
    this.#trying.delete(task.id);
    this.#ended.set(task.id, task.title);
    const wasOffered = journey.visits.some(({ offer }) => offer);
    if (wasOffered && !this.#offered.has(task.id)) this.#streak = [];
    if (wasOffered) this.#offered.add(task.id);
    // People close pull requests, and ask for more rounds than are allowed, each for a reason of its own.
    const isPeoples =
      wasOffered && ["action-failed", "max-rounds", "submission"].includes(journey.parking?.code ?? "");
    const others = this.#streak.filter((each) => each.task.id !== task.id);
    const streak = [...others, ...(isPeoples ? [] : [journey])].filter(countsInStreak).slice(-STREAK_LENGTH);
    const failing = failingStreakReason(streak);
    this.#streak = failing ? [] : streak;
    return held?.pausesRun ? held.reason : failing;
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
   * ended task still counts towards `maxTasks`. A watch also takes again a task that was done and has been unticked.
   */
  #freeReusedIds(statuses: readonly TaskStatus[], watches: boolean): void {
    for (const { task, state, journey } of statuses) {
      if (watches && state === "done" && this.#ended.has(task.id)) this.#done.add(task.id);
      if (state !== "open" || journey) continue;
      const reused = this.#done.delete(task.id) || (this.#ended.get(task.id) ?? task.title) !== task.title;
      if (reused && this.#taken.delete(task.id) && !this.#scope.offered?.has(task.id))
        this.#scope = { ...this.#scope, maxTasks: this.#scope.maxTasks - 1 };
    }
  }
}
