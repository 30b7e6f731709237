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

/** Returns a function that gives the milliseconds awake since now. It must be called at least once a tick. */
function awakeClock(): () => number {
  let [awakeMs, readAt] = [0, performance.now()];
  return () => {
    const now = performance.now();
    awakeMs += Math.min(now - readAt, MAX_GAP_MS);
    readAt = now;
    return awakeMs;
  };
}

let sharedClock: (() => number) | undefined;

/** A clock that stands still while the machine sleeps. Only the difference of two readings means anything. */
export function awakeSeconds(): number {
  if (!sharedClock) {
    sharedClock = awakeClock();
    setInterval(sharedClock, TICK_MS).unref();
  }
  return sharedClock() / 1000;
}

export class Countdown {
  readonly #limits: TimeLimits;
  readonly #onSpent: (limit: "time" | "idle") => void;
  readonly #read = awakeClock();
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
