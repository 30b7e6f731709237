/** One prompt and its answer: how it ended, what it cost, and what the harness saw of it. */
import type { Budget } from "./line.ts";
import type { Report } from "./report.ts";
import { listed } from "./text.ts";
import { inputTokens, NO_USAGE, type Usage } from "./usage.ts";

/** What an agent can do with its sessions. What it cannot do falls back to a brief. */
export interface Abilities {
  resume: boolean;
  fork: boolean;
  /** Whether a session can be resumed or forked in another directory than its own. */
  move: boolean;
}

export type Limit = "time" | "idle" | "turns" | "usd" | "context";

export type TurnEnd =
  | { kind: "reported"; report: Report }
  /** The agent stopped by itself, with no valid report. */
  | { kind: "no-report"; problem: string }
  | { kind: "over-budget"; limit: Limit }
  | { kind: "crashed"; cause: string }
  | { kind: "context-full" }
  /** The session to resume or fork is not there. With `why`, it may be, but cannot be used in this way. */
  | { kind: "session-lost"; why?: string }
  /** A usage limit or an overloaded service. `until` is null when the agent names no time. */
  | { kind: "limited"; detail: string; until: string | null }
  /** Nothing will work until a person acts: an expired login, no credit. */
  | { kind: "locked-out"; detail: string }
  /** The run was stopped under it. `report` is what the agent made of that, if it said. */
  | { kind: "interrupted"; report?: Report };

/** What the harness saw an agent do, whatever the agent says afterwards. */
export interface Trace {
  /** The last few shell commands. `ok` is null for one that never came back. */
  commands: { command: string; ok: boolean | null }[];
  failedSubagents: { what: string; result: string }[];
  /** What the agent was refused, each in the form that `allow` takes. */
  denied: string[];
  /** The entries under `allow` that would let them through, when it was Lineage's own policy that refused. */
  cures?: string[];
  /**
   * The last files that it read or named in a command, the newest at the end. Unlike a turn's `filesRead`,
   * it need not be complete.
   */
  read?: string[];
  lastWords: string;
}

/** One prompt and its answer. Every figure is this turn's alone. */
export interface Turn {
  end: TurnEnd;
  usage: Usage;
  requests: number;
  seconds: number;
  trace: Trace;
  /** Null when the agent does not tell its reads. */
  filesRead: string[] | null;
  model?: string;
  contextTokens?: number;
  windowTokens?: number;
  cacheTtlSeconds?: number;
  firstRequest?: { tokens: number; cacheRead: number };
  /** The growth of the context over the first ten requests. */
  orientationTokens?: number;
  /** The session's running total, for an agent that counts that way. */
  runningTotal?: Usage;
  /** The id of the session, for an agent that picks its own. */
  agentSession?: string;
  /** How long its shell commands could run when the model named no limit. */
  commandSeconds?: number;
  /** How a cold session was sealed: in its tools, or only by what its prompt left out. */
  sealed?: "tools" | "prompt";
  /** What a read-only session changed. It has been put back. */
  touched?: string[];
  /** Why the run's budget could not count it. A fleet pauses on hearing this. */
  uncounted?: string;
  /** What the sandbox kept it from, with the setting that would allow that. */
  blocked?: string;
  /** Files that changed in the user's own checkout while it worked, with no sandbox. */
  inCheckout?: string[];
}

export function checkoutWarning(files: readonly string[]): string {
  return `While the agent worked, ${listed(files, 10)} changed in your own checkout. If that was not you, the agent wrote there, which \`sandbox: true\` prevents`;
}

export const NO_TRACE: Trace = { commands: [], failedSubagents: [], denied: [], lastWords: "" };

/** A turn of which nothing is known but its end. */
export function bareTurn(end: TurnEnd): Turn {
  return { end, usage: NO_USAGE, requests: 0, seconds: 0, trace: NO_TRACE, filesRead: [] };
}

/** What a turn's requests, oldest first, show of its context. */
export function contextFigures(
  requests: readonly Usage[],
): Pick<Turn, "contextTokens" | "firstRequest" | "orientationTokens"> {
  const [first, eleventh, last] = [requests[0], requests[10], requests.at(-1)];
  return {
    contextTokens: last && inputTokens(last),
    firstRequest: first && { tokens: inputTokens(first), cacheRead: first.cache_read },
    orientationTokens: first && eleventh && Math.max(0, inputTokens(eleventh) - inputTokens(first)),
  };
}

/** The limit that a turn has reached while it runs, for an agent that enforces none itself. */
export function limitReached(
  budget: Budget,
  { requests, usage, contextTokens }: Pick<Turn, "requests" | "usage" | "contextTokens">,
): Limit | undefined {
  if (requests >= (budget.turns ?? Number.POSITIVE_INFINITY)) return "turns";
  if ((usage.usd ?? 0) >= (budget.usd ?? Number.POSITIVE_INFINITY)) return "usd";
  return (contextTokens ?? 0) >= (budget.contextTokens ?? Number.POSITIVE_INFINITY) ? "context" : undefined;
}
