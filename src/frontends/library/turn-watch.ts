/** Keeps a turn in this process within its time. A function cannot be killed, so it is asked, and then given up on. */
import type { TurnRequest } from "../../agents/agent.ts";
import type { Limit } from "../../core/turn.ts";
import { Countdown } from "../../system/process/countdown.ts";

export type Cut = Limit | "aborted";

/** How long a program's own code has to answer, once it is no longer wanted. */
export const GRACE_MS = 5000;

export class TurnWatch {
  /** Why the turn was asked to end, if it was. */
  cut: Cut | undefined;
  /** Resolves when it has not ended in time after that. */
  readonly givenUp: Promise<undefined>;
  readonly #ending = new AbortController();
  readonly #closed = new AbortController();
  readonly #countdown: Countdown;
  #grace: NodeJS.Timeout | undefined;

  constructor({ budget, signal }: Pick<TurnRequest, "budget" | "signal">) {
    this.#countdown = new Countdown(budget, (limit) => this.cutOff(limit));
    this.givenUp = new Promise((resolve) =>
      this.signal.addEventListener("abort", () => {
        this.#grace = setTimeout(() => resolve(undefined), GRACE_MS);
      }),
    );
    if (signal.aborted) this.cutOff("aborted");
    else signal.addEventListener("abort", () => this.cutOff("aborted"), { signal: this.#closed.signal });
  }

  get signal(): AbortSignal {
    return this.#ending.signal;
  }

  /** For how long the turn has run while the machine was awake. */
  get seconds(): number {
    return this.#countdown.seconds;
  }

  /** Notes a sign of life. False when the turn is over, and nothing more from it counts. */
  hear(): boolean {
    if (this.#closed.signal.aborted) return false;
    this.#countdown.hear();
    return true;
  }

  cutOff(cut: Cut): void {
    this.cut ??= cut;
    this.#ending.abort();
  }

  close(): void {
    this.#closed.abort();
    this.#countdown.stop();
    clearTimeout(this.#grace);
  }
}
