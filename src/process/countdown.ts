/** Time limits that count only the time for which the machine is awake. */

export interface TimeLimits {
  seconds?: number;
  /** The longest silence. */
  idleSeconds?: number;
  /** While this is true, silence does not count: an agent prints nothing as it waits for its command. */
  isBusy?: () => boolean;
}

const TICK_MS = 500;
/** A longer gap between two ticks means that the machine slept. On macOS, Node's clocks run on through that. */
const MAX_GAP_MS = 1000;

export class Countdown {
  readonly #limits: TimeLimits;
  readonly #onSpent: (limit: "time" | "idle") => void;
  #awakeMs = 0;
  #readAt = performance.now();
  #heardAt = 0;
  #spent = false;
  #timer: NodeJS.Timeout | undefined;

  /** Starts at once, and runs until `stop`. `onSpent` is called at most once. */
  constructor(limits: TimeLimits, onSpent: (limit: "time" | "idle") => void) {
    this.#limits = limits;
    this.#onSpent = onSpent;
    this.#wait(0);
  }

  /** The time awake since it started. */
  get seconds(): number {
    return this.#read() / 1000;
  }

  /** Notes a sign of life, which starts the idle limit again. */
  hear(): void {
    this.#heardAt = this.#read();
  }

  stop(): void {
    clearTimeout(this.#timer);
  }

  #read(): number {
    const now = performance.now();
    this.#awakeMs += Math.min(now - this.#readAt, MAX_GAP_MS);
    this.#readAt = now;
    return this.#awakeMs;
  }

  #wait(milliseconds: number): void {
    this.#timer = setTimeout(() => this.#tick(), Math.min(milliseconds, TICK_MS));
  }

  #tick(): void {
    const { seconds = Infinity, idleSeconds = Infinity, isBusy } = this.#limits;
    if (isBusy?.()) this.hear();
    const now = this.#read();
    const [time, idle] = [seconds * 1000 - now, this.#heardAt + idleSeconds * 1000 - now];
    const justSpent = !this.#spent && Math.min(time, idle) <= 0;
    this.#spent ||= justSpent;
    // It ticks on, since `seconds` includes the time that it takes to stop.
    this.#wait(this.#spent ? TICK_MS : Math.min(time, idle));
    if (justSpent) this.#onSpent(time <= 0 ? "time" : "idle");
  }
}
