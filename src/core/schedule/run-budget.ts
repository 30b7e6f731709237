/** Counts what a run has spent against `--budget` and `--budget-tokens`, including running turns. */
import type { Assignee } from "../line.ts";
import { formatTokens, formatUsd } from "../text.ts";
import type { TurnEnd } from "../turn.ts";
import { totalTokens, type Usage } from "../usage.ts";

export const STOP_ASKED = "The run was asked to stop. Run again to go on.";

export interface BudgetCaps {
  /** Caps what this run spends, in dollars. */
  budget?: number | null;
  /** Caps it in tokens of every kind, cached ones included. */
  budgetTokens?: number | null;
}

export class RunBudget {
  /** Null for no cap. */
  readonly cap: number | null;
  readonly tokenCap: number | null;
  /** Why the run must pause, once an agent has spent tokens whose price is unknown. */
  uncountedReason: string | undefined;
  readonly #finished = { usd: 0, tokens: 0 };
  readonly #running = new Map<string, Usage>();

  constructor({ budget = null, budgetTokens = null }: BudgetCaps) {
    this.cap = budget;
    this.tokenCap = budgetTokens;
  }

  get isCapped(): boolean {
    return this.cap !== null || this.tokenCap !== null;
  }

  get spent(): number {
    return [...this.#running.values()].reduce((sum, { usd }) => sum + (usd ?? 0), this.#finished.usd);
  }

  get tokens(): number {
    return [...this.#running.values()].reduce((sum, each) => sum + totalTokens(each), this.#finished.tokens);
  }

  /** Why the run must stop spending, or undefined while it may go on. */
  get stopReason(): string | undefined {
    const spent = (amount: string, cap: string): string =>
      `The run has spent ${amount}, and its budget is ${cap}. Run again to go on.`;
    if (this.cap !== null && this.spent >= this.cap - 1e-9)
      return spent(formatUsd(this.spent), formatUsd(this.cap));
    if (this.tokenCap !== null && this.tokens >= this.tokenCap)
      return spent(`${formatTokens(this.tokens)} tokens`, formatTokens(this.tokenCap));
    return this.uncountedReason;
  }

  /**
   * The dollars left for one more turn, and at least a cent. An agent that is given this limit may be able to
   * enforce it even when Lineage does not know the model's price.
   */
  get allowance(): number {
    return Math.max(0.01, (this.cap ?? Infinity) - this.spent);
  }

  /** Records a running turn. `usage` is its total so far, and replaces the previous figure. */
  recordRunning(turn: string, usage: Usage): void {
    this.#running.set(turn, usage);
  }

  /** Records a turn's final usage, in place of its running figure. */
  recordFinal(turn: string, usage: Usage): void {
    this.#running.delete(turn);
    this.add(usage.usd ?? 0, totalTokens(usage));
  }

  add(usd: number, tokens: number): void {
    this.#finished.usd += usd;
    this.#finished.tokens += tokens;
  }

  /**
   * Whether a turn has used tokens of unknown price, with no token cap to limit them. An agent that
   * `pricesItself` gives its cost only at the end of a turn, so for it this holds only once the turn has
   * ended with a report: not while it runs, and not after a crash.
   */
  cannotCount({ usage, end }: { usage: Usage; end?: TurnEnd }, pricesItself: boolean): boolean {
    if (totalTokens(usage) === 0 || usage.usd !== null || this.tokenCap !== null) return false;
    return end?.kind === "reported" || !pricesItself;
  }

  /** The warning for a finished turn that a cap could not count, when that is not enough to pause the run. */
  uncountedWarning(
    agent: string | undefined,
    { usage, requests }: { usage: Usage; requests: number },
  ): string | undefined {
    const hasTokens = totalTokens(usage) > 0;
    // A turn that made requests may have cost money even though it reported no tokens.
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

  /** Whether a turn of unknown cost is running beside another, so each could spend the whole `allowance`. */
  mayOverspend(soFar: Usage): boolean {
    return this.cap !== null && this.#running.size > 1 && soFar.usd === null && totalTokens(soFar) > 0;
  }
}

export function describeMissingPrice({ agent, model }: Partial<Assignee>): { cause: string; fix: string } {
  return {
    cause: `The run's budget cannot count agent "${agent}": no price is known for ${model ?? "its model"}.`,
    fix: "Give the step's `model` a price under `prices` in lineage.yaml, or cap the run in tokens with --budget-tokens.",
  };
}

/** The reason for pausing the run when `cannotCount` is true. */
export function describeUncounted(assignee: Partial<Assignee>): string {
  const { cause, fix } = describeMissingPrice(assignee);
  return `${cause} ${fix}`;
}
