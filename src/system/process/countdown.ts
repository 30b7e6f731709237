/** Time limits that count only the time for which the machine is awake. */

export interface TimeLimits {
  seconds?: number;
  /** The longest time allowed with no activity. */
  idleSeconds?: number;
  /** While this is true, silence does not count: an agent prints nothing as it waits for its command. */
  isBusy?: () => boolean;
}

const TICK_MS = 500;
/** A longer gap between two ticks means that the machine slept. On macOS, Node's clocks run on through that. */
const MAX_GAP_MS = 1000;

/**
 * Returns a clock of the milliseconds spent awake from now on. Read it at least once a tick, or it takes the gap
 * for sleep.
 */
function startAwakeClock(): () => number {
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
    sharedClock = startAwakeClock();
    setInterval(sharedClock, TICK_MS).unref();
  }
  return sharedClock() / 1000;
}

export class Countdown {
  readonly #limits: TimeLimits;
  readonly #onExpired: (limit: "time" | "idle") => void;
  readonly #clock = startAwakeClock();
  #activeAt = 0;
  #expired = false;
  #timer: NodeJS.Timeout | undefined;

  /** Starts at once, and runs until `stop`. `onExpired` is called at most once. */
  constructor(limits: TimeLimits, onExpired: (limit: "time" | "idle") => void) {
    this.#limits = limits;
    this.#onExpired = onExpired;
    this.#scheduleTick(0);
  }

  /** The time awake since it started. */
  get seconds(): number {
    return this.#clock() / 1000;
  }

  /** Restarts the idle limit. */
  noteActivity(): void {
    this.#activeAt = this.#clock();
  }

  stop(): void {
    clearTimeout(this.#timer);
  }

  #scheduleTick(milliseconds: number): void {
    this.#timer = setTimeout(() => this.#tick(), Math.min(milliseconds, TICK_MS));
  }

  #tick(): void {
    const { seconds = Infinity, idleSeconds = Infinity, isBusy } = this.#limits;
    if (isBusy?.()) this.noteActivity();
    const now = this.#clock();
    const [time, idle] = [seconds * 1000 - now, this.#activeAt + idleSeconds * 1000 - now];
    const justExpired = !this.#expired && Math.min(time, idle) <= 0;
    this.#expired ||= justExpired;
    // Ticking goes on after expiry, because `seconds` includes the time that the program takes to stop.
    this.#scheduleTick(this.#expired ? TICK_MS : Math.min(time, idle));
    if (justExpired) this.#onExpired(time <= 0 ? "time" : "idle");
  }
}
