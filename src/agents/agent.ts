/** The one interface behind which every agent stands. */
import type { Start } from "../core/actions.ts";
import type { Budget, StepKind } from "../core/line.ts";
import type { Access } from "../core/memory/telling.ts";
import type { CommandSeconds } from "../core/memory/test-time.ts";
import type { Abilities, Turn, TurnEnd } from "../core/turn.ts";
import type { Price, Usage } from "../core/usage.ts";
import type { Complaint } from "../system/input-error.ts";
import type { Ledger } from "../system/process/ledger.ts";
import type { Exit, Launch } from "../system/process/supervise.ts";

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
  /** The agent's own id for that session, if it picked one, and where the session last worked. */
  source?: { agentSession?: string; directory: string };
  model?: string;
  effort?: string;
  budget: Budget;
  commandSeconds?: CommandSeconds;
  /** Whether the run is capped in tokens, and so must hear of them during the turn. */
  tokensCapped?: boolean;
  /** The worktree. */
  directory: string;
  /** A folder outside the worktree, for this visit alone. It holds artifacts too large for the prompt. */
  scratch: string;
  access: Access;
  /** Commands and tools that it may use, beyond what its access gives. */
  allow: readonly string[];
  /** Files and folders that it may not read or edit. */
  hidden: readonly string[];
  /** This turn's sandbox. It takes the place of the agent's `wrap`. */
  wrap?: Launch["wrap"];
  mcp: Readonly<Record<string, unknown>>;
  env: NodeJS.ProcessEnv;
  /** The file for its raw output. */
  log: string;
  ledger: Ledger;
  signal: AbortSignal;
  prices: Prices;
  /** Called with a few words on what the agent is doing. */
  onActivity(text: string): void;
  /** Called with what the user should be told, perhaps many times with one text. */
  onNotice?: (text: string) => void;
  /** Called after each answer of the model, with the turn's usage so far. */
  onResponse(usage: Usage): void;
  /** Called with whatever should outlive a kill of the run, as soon as it is known. */
  onKnown?(soFar: Partial<Turn>): void;
}

/** A turn whose run was killed. Its agent may have gone on for a while, and has now been stopped. */
export interface KilledTurn
  extends Pick<TurnRequest, "session" | "directory" | "scratch" | "model" | "ledger" | "prices" | "wrap"> {
  agentSession: string | undefined;
  began: string;
}

export interface Prices {
  /** The configuration's price, or else the price table's. */
  of(model: string | undefined): Price | null;
  /** The configuration's price alone. It outranks the agent's own figure. */
  overrideOf(model: string | undefined): Price | null;
}

export type Problem = Omit<Complaint, "file" | "line">;

/** What an adapter declares of a program that it knows. The table in the docs is made from these. */
export interface Profile {
  title: string;
  /** The npm package that installs it. */
  package: string;
  /** The version that it was tested at. */
  tested: string;
  abilities: Abilities;
  /** The best seal that a cold session gets. */
  sealed: "tools" | "prompt";
  /** What keeps a step within its access. */
  confinedBy: string;
  /** Whether it confines commands with a sandbox of its own, and so takes no notice of `allow`. */
  hasOwnSandbox?: boolean;
  /** Where a turn's token counts come from. */
  usageFrom: string;
  /** What is known to differ in older versions. */
  older?: string;
}

export interface Examination {
  version: string | undefined;
  /** What is known of its login, in a few words. */
  login: string;
  /** What it says that it can do, if it says. */
  abilities?: Abilities;
}

export interface Agent {
  abilities: Abilities;
  /** Whether a fork reads its source's prompt cache, and so costs what a resume would. */
  forkKeepsCache?: boolean;
  /** How the prompt must ask for the report. A `message` is the turn's last, and holds it as JSON. */
  reportsBy: "tool" | "message" | "file" | "exit-code";
  /** Where its cost comes from, if that is fixed: its own figure as a turn ends, or the price table alone. */
  pricedBy?: "itself" | "table";
  /** Who pays, to follow "is paid for by", as `probe` found it. Undefined when the agent does not say. */
  payer?(): string | undefined;
  /** Says why the agent cannot be used, if it cannot. Spends no tokens. */
  probe(): Promise<Problem | null>;
  /** A closer and slower look at an agent that has passed `probe`. Spends no tokens. */
  examine?(): Promise<Examination | Problem>;
  /** Never rejects for anything that the agent does: every way of ending is a `TurnEnd`. */
  turn(request: TurnRequest): Promise<Turn>;
  /** The turn's figures as the agent's own records have them, if it keeps any. */
  recount?(turn: KilledTurn): Promise<(Partial<Turn> & Pick<Turn, "usage">) | undefined>;
}

/** The end of a turn that the harness cut off, if it did. */
export function cutOff({ stopped }: Exit): TurnEnd | undefined {
  if (stopped === null) return undefined;
  return stopped === "aborted" ? { kind: "interrupted" } : { kind: "over-budget", limit: stopped };
}

/** Where a turn's program runs, and within what limits. */
export function supervisionOf(request: TurnRequest, { wrap }: Pick<Launch, "wrap">): Omit<Launch, "command"> {
  const { directory, scratch, budget, signal, ledger, log } = request;
  const { seconds, idleSeconds } = budget;
  return { directory, wrap: request.wrap ?? wrap, scratch, seconds, idleSeconds, signal, ledger, log };
}

/** A prompt that opened with a slash would run as a command. */
export function asText(prompt: string): string {
  return /^\s*[/!]/.test(prompt) ? `Your instructions:\n\n${prompt}` : prompt;
}
