/** Keeps a turn in this process within its time. A function cannot be killed, so it is asked, and then given up on. */
import type { TurnRequest } from "../agents/agent.ts";
import type { Limit } from "../core/turn.ts";

export type Cut = Limit | "aborted";

/** How long a program's own code has to answer, once it is no longer wanted. */
export const GRACE_MS = 5000;
/** A timer that is set for longer fires at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

export class TurnWatch {
  /** Why the turn was asked to end, if it was. */
  cut: Cut | undefined;
  /** Resolves when it has not ended in time after that. */
  readonly givenUp: Promise<undefined>;
  readonly #ending = new AbortController();
  readonly #closed = new AbortController();
  readonly #timers: NodeJS.Timeout[];
  readonly #idle: NodeJS.Timeout;

  constructor({ budget, signal }: Pick<TurnRequest, "budget" | "signal">) {
    const after = (seconds: number, limit: Limit): NodeJS.Timeout =>
      setTimeout(() => this.cutOff(limit), Math.min(seconds * 1000, MAX_TIMER_MS));
    this.#idle = after(budget.idleSeconds, "idle");
    this.#timers = [this.#idle, after(budget.seconds, "time")];
    this.givenUp = new Promise((resolve) =>
      this.signal.addEventListener("abort", () =>
        this.#timers.push(setTimeout(() => resolve(undefined), GRACE_MS)),
      ),
    );
    if (signal.aborted) this.cutOff("aborted");
    else signal.addEventListener("abort", () => this.cutOff("aborted"), { signal: this.#closed.signal });
  }

  get signal(): AbortSignal {
    return this.#ending.signal;
  }

  /** Notes a sign of life. False when the turn is over, and nothing more from it counts. */
  hear(): boolean {
    if (this.#closed.signal.aborted) return false;
    this.#idle.refresh();
    return true;
  }

  cutOff(cut: Cut): void {
    this.cut ??= cut;
    this.#ending.abort();
  }

  close(): void {
    this.#closed.abort();
    for (const timer of this.#timers) clearTimeout(timer);
  }
}
