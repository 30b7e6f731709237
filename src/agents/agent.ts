/** The interface that every adapter implements, and what a turn is given. */
import type { Start } from "../core/actions.ts";
import type { Budget, StepKind } from "../core/line.ts";
import type { Access } from "../core/memory/prompt-parts.ts";
import type { CommandSeconds } from "../core/memory/test-time.ts";
import type { Abilities, Turn, TurnEnd } from "../core/turn.ts";
import type { Price, Usage } from "../core/usage.ts";
import type { Complaint } from "../system/input-error.ts";
import type { ProcessRegistry } from "../system/process/registry.ts";
import type { LaunchOptions, ProcessExit } from "../system/process/supervise.ts";

export interface TurnRequest {
  task: string;
  step: string;
  kind: StepKind;
  prompt: string;
  /** The open keeps and waits, as a list, to be repeated if the session is compacted during the turn. */
  keeps?: string;
  start: Start;
  /** The id that this turn's session has, or is to be given. */
  session: string;
  /** The usage that the agent last reported for the whole of the session that `start` names. */
  runningTotal?: Usage;
  /** The agent's own id for that session, if it picked one, and where the session last worked. */
  source?: { agentSession?: string; directory: string };
  model?: string;
  effort?: string;
  budget: Budget;
  commandSeconds?: CommandSeconds;
  /** Whether the run is capped in tokens, so that token counts are needed during the turn. */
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
  /** Whether it is an experiment's turn, which gets none of the agent's memories, and in the sandbox no other session. */
  isolated?: boolean;
  /** Whether it loses the tools that reach the web through the model's host. */
  offline?: boolean;
  /** This turn's sandbox. It takes the place of the agent's `wrap`. */
  wrap?: LaunchOptions["wrap"];
  mcp: Readonly<Record<string, unknown>>;
  env: NodeJS.ProcessEnv;
  /** The file for its raw output. */
  log: string;
  processes: ProcessRegistry;
  signal: AbortSignal;
  prices: Prices;
  /** Called with a few words on what the agent is doing. */
  onActivity(text: string): void;
  /** Called with a notice for the user. The same text may come many times. */
  onNotice?: (text: string) => void;
  /** Called after each answer of the model, with the turn's usage so far. */
  onResponse(usage: Usage): void;
  /** Called with each part of the result as soon as it is known, so that it can be saved in case the run is killed. */
  onKnown?(soFar: Partial<Turn>): void;
}

/** A turn whose run was killed. Its agent may have gone on for a while, and has now been stopped. */
export interface KilledTurn
  extends Pick<TurnRequest, "session" | "directory" | "scratch" | "model" | "processes" | "prices" | "wrap"> {
  agentSession: string | undefined;
  began: string;
}

export interface Prices {
  /** The configuration's price, or else the price table's. */
  of(model: string | undefined): Price | null;
  /** The configuration's price alone. It overrides the cost that the agent reports. */
  overrideOf(model: string | undefined): Price | null;
}

export type AgentProblem = Omit<Complaint, "file" | "line">;

/** The facts about a known agent program. The table in docs/reference/agents.md is checked against these. */
export interface AgentProfile {
  title: string;
  /** The npm package that installs it. */
  package: string;
  /** The version that it was tested at. */
  tested: string;
  abilities: Abilities;
  /** How a cold session is kept from earlier work at best: by removing tools, or only by the prompt. */
  sealed: "tools" | "prompt";
  /** What keeps a step within its access. */
  confinedBy: string;
  /** Whether it confines commands with a sandbox of its own, and so takes no notice of `allow`. */
  hasOwnSandbox?: boolean;
  /** Whether an `offline` turn loses the tools that reach the web through the model's host. */
  webSwitchesOff?: boolean;
  /** Where a turn's token counts come from. */
  usageFrom: string;
  /** What is known to differ in older versions. */
  older?: string;
}

export interface Examination {
  version: string | undefined;
  /** The state of its login, in a few words. */
  login: string;
  /** The abilities that the program itself advertises, if it does. */
  abilities?: Abilities;
}

export interface Agent {
  abilities: Abilities;
  /** Whether a fork reads its source's prompt cache, and so costs what a resume would. */
  forkKeepsCache?: boolean;
  /**
   * Whether an `isolated` turn can resume a copy of a session, which keeps the cache and leaves the original as
   * it is. Such a turn has the copy's id as its `session`, and the original's in `start`.
   */
  resumesCopies?: boolean;
  /** How the prompt must ask for the report. A `message` is the turn's last, and holds it as JSON. */
  reportsBy: "tool" | "message" | "file" | "exit-code";
  /**
   * Where a turn's cost comes from: the agent's own figure at the turn's end, or the price table. Unset if
   * it varies.
   */
  pricedBy?: "itself" | "table";
  /** Who pays, such as "your Claude subscription". Known only after `probe`, and only if the agent says. */
  payer?(): string | undefined;
  /** Says why the agent cannot be used, if it cannot. Spends no tokens. */
  probe(): Promise<AgentProblem | null>;
  /** A slower, fuller check for `doctor`, of an agent that has passed `probe`. Spends no tokens. */
  examine?(): Promise<Examination | AgentProblem>;
  /** Never rejects for anything that the agent does: every way of ending is a `TurnEnd`. */
  turn(request: TurnRequest): Promise<Turn>;
  /** Reads a killed turn's usage from the agent's own records, if it keeps any. */
  recount?(turn: KilledTurn): Promise<(Partial<Turn> & Pick<Turn, "usage">) | undefined>;
}

/** How the turn ended, if Lineage stopped the agent's process. */
export function endIfCutOff({ stopped }: ProcessExit): TurnEnd | undefined {
  if (stopped === null) return undefined;
  return stopped === "aborted" ? { kind: "interrupted" } : { kind: "over-budget", limit: stopped };
}

/** Where a turn's program runs, and within what limits. */
export function supervisionOf(
  request: TurnRequest,
  { wrap }: Pick<LaunchOptions, "wrap">,
): Omit<LaunchOptions, "command"> {
  const { directory, scratch, budget, signal, processes, log } = request;
  const { seconds, idleSeconds } = budget;
  return { directory, wrap: request.wrap ?? wrap, scratch, seconds, idleSeconds, signal, processes, log };
}

/** Puts a line before a prompt that starts with "/" or "!", which an agent would run as a command. */
export function asPlainPrompt(prompt: string): string {
  return /^\s*[/!]/.test(prompt) ? `Your instructions:\n\n${prompt}` : prompt;
}
