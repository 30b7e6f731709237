/** What a run has spent against `--budget`, turns that are under way included. */
import { formatUsd } from "../text.ts";
import { totalTokens, type Usage } from "../usage.ts";

export const STOP_ASKED = "The run was asked to stop. Run again to go on.";

export class Purse {
  /** Null for no cap. */
  readonly cap: number | null;
  #settled = 0;
  readonly #underWay = new Map<string, number>();

  constructor(cap: number | null) {
    this.cap = cap;
  }

  get spent(): number {
    return [...this.#underWay.values()].reduce((sum, usd) => sum + usd, this.#settled);
  }

  get empty(): boolean {
    return this.cap !== null && this.spent >= this.cap - 1e-9;
  }

  /** What one more turn may spend, and never under a cent. An agent may know a price that Lineage does not. */
  get allowance(): number {
    return Math.max(0.01, (this.cap ?? Infinity) - this.spent);
  }

  /** `usage` is all that the turn has spent so far. */
  note(turn: string, usage: Usage): void {
    this.#underWay.set(turn, usage.usd ?? 0);
  }

  settle(turn: string, usage: Usage): void {
    this.#underWay.delete(turn);
    this.#settled += usage.usd ?? 0;
  }

  /** Whether a turn spent what the cap cannot see. An agent that tells nothing has still been paid. */
  misses({ usage, requests }: { usage: Usage; requests: number }): boolean {
    return this.cap !== null && usage.usd === null && (requests > 0 || totalTokens(usage) > 0);
  }

  /** Whether a turn is spending unseen beside another, so that each may use up the allowance. */
  overlooks(soFar: Usage): boolean {
    return this.#underWay.size > 1 && soFar.usd === null && totalTokens(soFar) > 0;
  }

  get reason(): string {
    return `The run has spent ${formatUsd(this.spent)}, and its budget is ${formatUsd(this.cap ?? 0)}. Run again to go on.`;
  }
}
