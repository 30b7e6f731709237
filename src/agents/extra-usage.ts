/** Paid extra usage: what a subscription may go on to charge, once its own limit is reached. */
import type { TurnEnd } from "../core/turn.ts";
import type { TurnRequest } from "./agent.ts";
import { limitedEnd } from "./refusals.ts";

export class ExtraUsage {
  readonly #title: string;
  readonly #allowed: boolean;
  #wait: { end: TurnEnd; until: number } | undefined;

  constructor(title: string, allowed = false) {
    this.#title = title;
    this.#allowed = allowed;
  }

  /**
   * Set until the limit resets: how a turn ends without being started, since even its first request would be
   * charged.
   */
  get wait(): TurnEnd | undefined {
    return this.#wait && Date.now() < this.#wait.until ? this.#wait.end : undefined;
  }

  /**
   * Tells the user that the agent has reached extra usage. Returns how its turn must end, unless it may go on.
   * `resetsAt` is in seconds since 1970.
   */
  handleLimit({ onNotice }: TurnRequest, resetsAt: number | undefined): TurnEnd | undefined {
    const reached = `${this.#title} is at its subscription's limit`;
    if (this.#allowed) {
      onNotice?.(`${reached}, and goes on with paid extra usage, as \`extra_usage\` allows.`);
      return undefined;
    }
    const detail = `${reached}, and paid extra usage is not allowed`;
    const fix = "To allow it, set `extra_usage: true` in lineage.yaml.";
    onNotice?.(`${detail}. ${fix}`);
    const end = limitedEnd(detail, resetsAt);
    const until = Date.parse(end.until ?? "");
    // With no reset time to wait for, every retry would be charged, so the run must stop.
    if (!(until > Date.now()))
      return { kind: "locked-out", detail: `${detail}. Run again once the limit has reset. ${fix}` };
    this.#wait = { end, until };
    return end;
  }
}
