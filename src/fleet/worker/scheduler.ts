/** What a worker does at once: one task's errands side by side, or else one thing alone. */
import { setMaxListeners } from "node:events";

type Work<Result> = (signal: AbortSignal) => Promise<Result>;

interface Group {
  /** Null for work that goes alone. */
  name: string | null;
  members: Set<AbortController>;
  /** Aborted once every member is. */
  all: AbortController;
  /** Settles when it may begin. */
  start: Promise<unknown>;
  done: Promise<unknown>;
}

export class ActivityScheduler {
  readonly #leaving: AbortSignal;
  readonly #onStart: (signal: AbortSignal) => void;
  /** What the run has given, and has yet to end. */
  readonly #assigned = new Set<AbortController>();
  #group: Group | undefined;

  /** `onStart` is given the signal for what the work that now begins has in common: the worktrees' commands. */
  constructor(leaving: AbortSignal, onStart: (signal: AbortSignal) => void) {
    this.#leaving = leaving;
    this.#onStart = onStart;
  }

  /** A worker is given one task at a time. So whatever it is still doing has been given up on. */
  runExclusive<Result>(cancelled: AbortSignal, work: Work<Result>): Promise<Result> {
    for (const own of this.#assigned) own.abort();
    return this.#runAssigned(this.#newGroup(null), cancelled, work);
  }

  /** Runs beside other work of this name. */
  runInGroup<Result>(name: string, cancelled: AbortSignal, work: Work<Result>): Promise<Result> {
    const group = this.#group;
    const joinable = group?.name === name && group.members.size > 0 && !group.all.signal.aborted;
    return this.#runAssigned(joinable ? group : this.#newGroup(name), cancelled, work);
  }

  /** Waits its turn. It stops nothing, and only the worker's leaving stops it. */
  enqueue<Result>(work: Work<Result>): Promise<Result> {
    return this.#join(this.#newGroup(null), new AbortController(), this.#leaving, work);
  }

  #newGroup(name: string | null): Group {
    const all = new AbortController();
    setMaxListeners(0, all.signal);
    const start = (this.#group?.done ?? Promise.resolve()).then(() => this.#onStart(all.signal));
    this.#group = { name, members: new Set(), all, start, done: start };
    return this.#group;
  }

  #runAssigned<Result>(group: Group, cancelled: AbortSignal, work: Work<Result>): Promise<Result> {
    const own = new AbortController();
    this.#assigned.add(own);
    return this.#join(group, own, cancelled, work).finally(() => this.#assigned.delete(own));
  }

  #join<Result>(
    group: Group,
    own: AbortController,
    cancelled: AbortSignal,
    work: Work<Result>,
  ): Promise<Result> {
    const { members, all } = group;
    const review = (): void => {
      if (members.size > 0 && [...members].every(({ signal }) => signal.aborted)) all.abort();
    };
    const abort = (): void => own.abort();
    const causes = [this.#leaving, cancelled];
    members.add(own);
    own.signal.addEventListener("abort", review);
    for (const cause of causes) cause.addEventListener("abort", abort);
    if (causes.some(({ aborted }) => aborted)) abort();
    const result = group.start
      .then(() => work(own.signal))
      .finally(() => {
        for (const cause of causes) cause.removeEventListener("abort", abort);
        members.delete(own);
        review();
      });
    group.done = Promise.allSettled([group.done, result]).then(() => {});
    return result;
  }
}
