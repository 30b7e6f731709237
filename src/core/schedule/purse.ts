/** What a run has spent against `--budget` and `--budget-tokens`, turns that are under way included. */
import type { Assignee } from "../line.ts";
import { formatTokens, formatUsd } from "../text.ts";
import type { TurnEnd } from "../turn.ts";
import { totalTokens, type Usage } from "../usage.ts";

export const STOP_ASKED = "The run was asked to stop. Run again to go on.";

export interface Caps {
  /** Caps what this run spends, in dollars. */
  budget?: number | null;
  /** Caps it in tokens of every kind, cached ones included. */
  budgetTokens?: number | null;
}

export class RunBudget {
  /** Null for no cap. */
  readonly cap: number | null;
  readonly tokenCap: number | null;
  /** Set once an agent has spent what no cap can count. It says so, and the run pauses. */
  uncounted: string | undefined;
  readonly #settled = { usd: 0, tokens: 0 };
  readonly #underWay = new Map<string, Usage>();

  constructor({ budget = null, budgetTokens = null }: Caps) {
    this.cap = budget;
    this.tokenCap = budgetTokens;
  }

  get capped(): boolean {
    return this.cap !== null || this.tokenCap !== null;
  }

  get spent(): number {
    return [...this.#underWay.values()].reduce((sum, { usd }) => sum + (usd ?? 0), this.#settled.usd);
  }

  get tokens(): number {
    return [...this.#underWay.values()].reduce((sum, each) => sum + totalTokens(each), this.#settled.tokens);
  }

  /** Why nothing more may be spent, if nothing may. */
  get reason(): string | undefined {
    const spent = (amount: string, cap: string): string =>
      `The run has spent ${amount}, and its budget is ${cap}. Run again to go on.`;
    if (this.cap !== null && this.spent >= this.cap - 1e-9)
      return spent(formatUsd(this.spent), formatUsd(this.cap));
    if (this.tokenCap !== null && this.tokens >= this.tokenCap)
      return spent(`${formatTokens(this.tokens)} tokens`, formatTokens(this.tokenCap));
    return this.uncounted;
  }

  /** What one more turn may spend, and never under a cent. An agent may know a price that Lineage does not. */
  get allowance(): number {
    return Math.max(0.01, (this.cap ?? Infinity) - this.spent);
  }

  /** `usage` is all that the turn has spent so far. */
  note(turn: string, usage: Usage): void {
    this.#underWay.set(turn, usage);
  }

  settle(turn: string, usage: Usage): void {
    this.#underWay.delete(turn);
    this.add(usage.usd ?? 0, totalTokens(usage));
  }

  add(usd: number, tokens: number): void {
    this.#settled.usd += usd;
    this.#settled.tokens += tokens;
  }

  /**
   * Whether a turn, ended or not, has spent tokens that no cap can count. One that `pricesItself` tells its cost
   * only as the turn ends, and any agent may crash before it has told.
   */
  cannotCount({ usage, end }: { usage: Usage; end?: TurnEnd }, pricesItself: boolean): boolean {
    if (totalTokens(usage) === 0 || usage.usd !== null || this.tokenCap !== null) return false;
    return end?.kind === "reported" || !pricesItself;
  }

  /** The warning for a turn that a cap cannot see, but that does not pause the run. */
  missed(
    agent: string | undefined,
    { usage, requests }: { usage: Usage; requests: number },
  ): string | undefined {
    const hasTokens = totalTokens(usage) > 0;
    // An agent that tells nothing may still have been paid.
    if (!hasTokens && requests === 0) return undefined;
    const cannot = `The run's budget cannot count agent "${agent}"`;
    if (this.cap !== null && usage.usd === null) {
      return hasTokens
        ? `The run's budget in dollars leaves out turns of agent "${agent}" whose cost is unknown.`
        : `${cannot}: its cost is unknown, so the run may spend more. Have it report its \`usage\`.`;
    }
    return this.tokenCap !== null && !hasTokens
      ? `${cannot} in tokens: it tells none, so the run may use more. Have it report its \`usage\`.`
      : undefined;
  }

  /** Whether a turn is spending unseen beside another, so that each may use up the allowance. */
  overlooks(soFar: Usage): boolean {
    return this.cap !== null && this.#underWay.size > 1 && soFar.usd === null && totalTokens(soFar) > 0;
  }
}

export function askForPrice({ agent, model }: Partial<Assignee>): { cause: string; fix: string } {
  return {
    cause: `The run's budget cannot count agent "${agent}": no price is known for ${model ?? "its model"}.`,
    fix: "Give the step's `model` a price under `prices` in lineage.yaml, or cap the run in tokens with --budget-tokens.",
  };
}

/** Why the run pauses, for usage that `cannotCount`. */
export function describeUncounted(assignee: Partial<Assignee>): string {
  const { cause, fix } = askForPrice(assignee);
  return `${cause} ${fix}`;
}
