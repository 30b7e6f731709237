/** What a worker does at once: one task's errands side by side, or else one thing alone. */
import { setMaxListeners } from "node:events";

type Work<Result> = (signal: AbortSignal) => Promise<Result>;

interface Crew {
  /** Null for work that goes alone. */
  name: string | null;
  members: Set<AbortController>;
  /** Aborted once every member is. */
  all: AbortController;
  /** Settles when it may begin. */
  start: Promise<unknown>;
  done: Promise<unknown>;
}

export class Shift {
  readonly #leaving: AbortSignal;
  readonly #onStart: (signal: AbortSignal) => void;
  /** What the run has given, and has yet to end. */
  readonly #given = new Set<AbortController>();
  #crew: Crew | undefined;

  /** `onStart` is given the signal for what the work that now begins has in common: the worktrees' commands. */
  constructor(leaving: AbortSignal, onStart: (signal: AbortSignal) => void) {
    this.#leaving = leaving;
    this.#onStart = onStart;
  }

  /** A worker is given one task at a time. So whatever it is still doing has been given up on. */
  alone<Result>(cancelled: AbortSignal, work: Work<Result>): Promise<Result> {
    for (const own of this.#given) own.abort();
    return this.#give(this.#muster(null), cancelled, work);
  }

  /** Runs beside other work of this name. */
  beside<Result>(name: string, cancelled: AbortSignal, work: Work<Result>): Promise<Result> {
    const crew = this.#crew;
    const joinable = crew?.name === name && crew.members.size > 0 && !crew.all.signal.aborted;
    return this.#give(joinable ? crew : this.#muster(name), cancelled, work);
  }

  /** Waits its turn. It stops nothing, and only the worker's leaving stops it. */
  inTurn<Result>(work: Work<Result>): Promise<Result> {
    return this.#join(this.#muster(null), new AbortController(), this.#leaving, work);
  }

  #muster(name: string | null): Crew {
    const all = new AbortController();
    setMaxListeners(0, all.signal);
    const start = (this.#crew?.done ?? Promise.resolve()).then(() => this.#onStart(all.signal));
    this.#crew = { name, members: new Set(), all, start, done: start };
    return this.#crew;
  }

  #give<Result>(crew: Crew, cancelled: AbortSignal, work: Work<Result>): Promise<Result> {
    const own = new AbortController();
    this.#given.add(own);
    return this.#join(crew, own, cancelled, work).finally(() => this.#given.delete(own));
  }

  #join<Result>(
    crew: Crew,
    own: AbortController,
    cancelled: AbortSignal,
    work: Work<Result>,
  ): Promise<Result> {
    const { members, all } = crew;
    const review = (): void => {
      if (members.size > 0 && [...members].every(({ signal }) => signal.aborted)) all.abort();
    };
    const abort = (): void => own.abort();
    const causes = [this.#leaving, cancelled];
    members.add(own);
    own.signal.addEventListener("abort", review);
    for (const cause of causes) cause.addEventListener("abort", abort);
    if (causes.some(({ aborted }) => aborted)) abort();
    const result = crew.start
      .then(() => work(own.signal))
      .finally(() => {
        for (const cause of causes) cause.removeEventListener("abort", abort);
        members.delete(own);
        review();
      });
    crew.done = Promise.allSettled([crew.done, result]).then(() => {});
    return result;
  }
}
