/** The one interface behind which every agent stands. */
import type { Start } from "../core/actions.ts";
import type { Budget, StepKind } from "../core/line.ts";
import type { Access } from "../core/memory/telling.ts";
import type { Abilities, Turn, TurnEnd } from "../core/turn.ts";
import type { Price, Usage } from "../core/usage.ts";
import type { Complaint } from "../input/input-error.ts";
import type { Ledger } from "../process/ledger.ts";
import type { Exit } from "../process/supervise.ts";

export interface TurnRequest {
  task: string;
  step: string;
  kind: StepKind;
  prompt: string;
  start: Start;
  /** The id that this turn's session has, or is to be given. */
  session: string;
  /** What the agent last gave as the running total of the session that `start` names. */
  runningTotal?: Usage;
  model?: string;
  effort?: string;
  budget: Budget;
  /** The worktree. */
  directory: string;
  /** A folder outside the worktree, for this visit alone. It holds artifacts too large for the prompt. */
  scratch: string;
  access: Access;
  /** Commands and tools that it may use, beyond what its access gives. */
  allow: readonly string[];
  /** Files and folders that it may not read or edit. */
  hidden: readonly string[];
  mcp: Readonly<Record<string, unknown>>;
  env: NodeJS.ProcessEnv;
  /** The file for its raw output. */
  log: string;
  ledger: Ledger;
  signal: AbortSignal;
  prices: Prices;
  /** Called with a few words on what the agent is doing. */
  onActivity(text: string): void;
  /** Called after each answer of the model, with the turn's usage so far. */
  onResponse(usage: Usage): void;
}

export interface Prices {
  /** The configuration's price, or else the price table's. */
  of(model: string | undefined): Price | null;
  /** The configuration's price alone. It outranks the agent's own figure. */
  overrideOf(model: string | undefined): Price | null;
}

export interface Agent {
  abilities: Abilities;
  /** How the prompt must ask for the report. */
  reportsBy: "tool" | "file" | "exit-code";
  /** Says why the agent cannot be used, if it cannot. Spends no tokens. */
  probe(): Promise<Omit<Complaint, "file" | "line"> | null>;
  /** Never rejects for anything that the agent does: every way of ending is a `TurnEnd`. */
  turn(request: TurnRequest): Promise<Turn>;
}

/** The end of a turn that the harness cut off, if it did. */
export function cutOff({ stopped }: Exit): TurnEnd | undefined {
  if (stopped === null) return undefined;
  return stopped === "aborted" ? { kind: "interrupted" } : { kind: "over-budget", limit: stopped };
}
