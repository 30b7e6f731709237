/** Decides what a worker runs at once: either one task's actions side by side, or one other piece of work alone. */
import { setMaxListeners } from "node:events";

type Work<Result> = (signal: AbortSignal) => Promise<Result>;

/** Work that may run side by side. Groups run one after another. */
interface Group {
  /** Null for work that runs alone. */
  name: string | null;
  members: Set<AbortController>;
  /** Aborted once every member is. */
  all: AbortController;
  /** Settles when the group may begin. */
  start: Promise<unknown>;
  done: Promise<unknown>;
}

export class ActivityScheduler {
  readonly #leaving: AbortSignal;
  readonly #onStart: (signal: AbortSignal) => void;
  /** The unfinished work that the run has assigned. */
  readonly #assigned = new Set<AbortController>();
  #group: Group | undefined;

  /** `onStart` is called as each group begins, with the signal for what its members share: the worktrees' commands. */
  constructor(leaving: AbortSignal, onStart: (signal: AbortSignal) => void) {
    this.#leaving = leaving;
    this.#onStart = onStart;
  }

  /**
   * Aborts all assigned work, and then runs alone. A worker gets one task at a time, so the run has given up on the
   * rest.
   */
  runExclusive<Result>(cancelled: AbortSignal, work: Work<Result>): Promise<Result> {
    for (const own of this.#assigned) own.abort();
    return this.#runAssigned(this.#newGroup(null), cancelled, work);
  }

  /** Runs side by side with other work of the same name. */
  runInGroup<Result>(name: string, cancelled: AbortSignal, work: Work<Result>): Promise<Result> {
    const group = this.#group;
    const joinable = group?.name === name && group.members.size > 0 && !group.all.signal.aborted;
    return this.#runAssigned(joinable ? group : this.#newGroup(name), cancelled, work);
  }

  /** Runs alone, after all earlier work. It aborts nothing, and is aborted only when the worker leaves. */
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
