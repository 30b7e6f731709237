/** What an agent is doing, passed on no faster than a person can read it. An agent may print without end. */

const INTERVAL_MS = 100;

export class ActivityThrottle {
  readonly #show: (text: string) => void;
  #timer: NodeJS.Timeout | undefined;
  #waiting: string | undefined;

  constructor(show: (text: string) => void) {
    this.#show = show;
  }

  take(text: string): void {
    this.#waiting = text;
    if (!this.#timer) this.#pass();
  }

  close(): void {
    clearTimeout(this.#timer);
  }

  #pass(): void {
    const text = this.#waiting;
    this.#waiting = undefined;
    this.#timer = text === undefined ? undefined : setTimeout(() => this.#pass(), INTERVAL_MS);
    if (text !== undefined) this.#show(text);
  }
}
