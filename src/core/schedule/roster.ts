/** Which tasks a local run has in hand, and which it starts next. */
import { dueActions, type Journey } from "../journey/state.ts";
import type { TaskStatus } from "../status.ts";
import type { Task } from "../task.ts";
import { queueOf, type Scope } from "./schedule.ts";
import { failingStreak } from "./streak.ts";

export interface Intake {
  start: TaskStatus[];
  /** Tasks in hand that a person has renamed or removed. They are finished as they were worded. */
  unlisted: Task[];
}

/** An id alone does not name a task: a person may renumber the list. */
const identityOf = ({ id, title }: Task): string => `${id}\n${title}`;

export class Roster {
  readonly #jobs: number;
  readonly #taken: Set<string>;
  readonly #inHand = new Map<string, Task>();
  readonly #ended: Journey[] = [];
  #scope: Scope;
  /** What was listed when all the tasks in hand last were. Any other may be one of them, renamed. */
  #known = new Set<string>();

  /** `taken` are the tasks that the run has had in hand. The roster adds to it. */
  constructor(jobs: number, scope: Scope, taken: Set<string>) {
    this.#jobs = jobs;
    this.#scope = scope;
    this.#taken = taken;
  }

  /** While a task in hand waits out a usage limit, a new one would only meet the same limit. */
  hasRoom(journeyOf: (task: string) => Journey | undefined): boolean {
    const sleeps = (journey: Journey | undefined): boolean =>
      journey !== undefined && dueActions(journey).some(({ kind }) => kind === "sleep");
    return this.#inHand.size < this.#jobs && ![...this.#inHand.keys()].map(journeyOf).some(sleeps);
  }

  /** Takes in hand as many of the tasks as can start now. */
  take(statuses: readonly TaskStatus[]): Intake {
    const listed = new Set(statuses.map(({ task }) => identityOf(task)));
    const unlisted = [...this.#inHand.values()].filter((task) => !listed.has(identityOf(task)));
    if (unlisted.length === 0) this.#known = listed;
    this.#freeReusedIds(statuses);

    const start = queueOf(statuses, this.#scope, this.#taken)
      .filter(({ task }) => !this.#inHand.has(task.id) && this.#known.has(identityOf(task)))
      .slice(0, this.#jobs - this.#inHand.size);
    for (const { task } of start) {
      this.#taken.add(task.id);
      this.#inHand.set(task.id, task);
    }
    return { start, unlisted };
  }

  /** Lets a task go. Returns why there is no sense in starting another, if there is none. */
  release(journey: Journey): string | undefined {
    this.#inHand.delete(journey.task.id);
    this.#ended.push(journey);
    return journey.held?.pausesRun ? journey.held.reason : failingStreak(this.#ended);
  }

  /** An ended task's id may now name another task. The earlier one keeps its place among `maxTasks`. */
  #freeReusedIds(statuses: readonly TaskStatus[]): void {
    const titles = new Map(this.#ended.map(({ task }) => [task.id, task.title]));
    for (const { task, state, journey } of statuses) {
      const reused = state === "open" && !journey && (titles.get(task.id) ?? task.title) !== task.title;
      if (reused && this.#taken.delete(task.id))
        this.#scope = { ...this.#scope, maxTasks: this.#scope.maxTasks - 1 };
    }
  }
}
