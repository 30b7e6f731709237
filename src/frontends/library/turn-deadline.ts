/**
 * Enforces the time limits of a turn that runs in this process. A function cannot be killed, so its signal is
 * aborted, and after a grace period it is abandoned.
 */
import type { TurnRequest } from "../../agents/agent.ts";
import type { Limit } from "../../core/turn.ts";
import { Countdown } from "../../system/process/countdown.ts";

export type CutOffReason = Limit | "aborted";

/** How long a program's own code has to return after it is told to stop. */
export const GRACE_MS = 5000;

export class TurnDeadline {
  /** Why the turn was asked to end, if it was. */
  cutOffReason: CutOffReason | undefined;
  /** Resolves if the turn is still running `GRACE_MS` after it was cut off. */
  readonly abandoned: Promise<undefined>;
  readonly #ending = new AbortController();
  readonly #closed = new AbortController();
  readonly #countdown: Countdown;
  #grace: NodeJS.Timeout | undefined;

  constructor({ budget, signal }: Pick<TurnRequest, "budget" | "signal">) {
    this.#countdown = new Countdown(budget, (limit) => this.cutOff(limit));
    this.abandoned = new Promise((resolve) =>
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

  /** Restarts the idle limit. Returns false once the turn is over, when the caller must ignore the activity. */
  noteActivity(): boolean {
    if (this.#closed.signal.aborted) return false;
    this.#countdown.noteActivity();
    return true;
  }

  cutOff(cut: CutOffReason): void {
    this.cutOffReason ??= cut;
    this.#ending.abort();
  }

  close(): void {
    this.#closed.abort();
    this.#countdown.stop();
    clearTimeout(this.#grace);
  }
}
