import type { Report } from "./report.ts";
import { NO_USAGE, type Usage } from "./usage.ts";

/** What an agent can do with its sessions. What it cannot do falls back to a brief. */
export interface Abilities {
  resume: boolean;
  fork: boolean;
}

export type Limit = "time" | "idle" | "turns" | "usd" | "context";

export type TurnEnd =
  | { kind: "reported"; report: Report }
  /** The agent stopped by itself, with no valid report. */
  | { kind: "no-report"; problem: string }
  | { kind: "over-budget"; limit: Limit }
  | { kind: "crashed"; cause: string }
  | { kind: "context-full" }
  /** The session to resume or fork is not there. */
  | { kind: "session-lost" }
  /** A usage limit or an overloaded service. `until` is null when the agent names no time. */
  | { kind: "limited"; detail: string; until: string | null }
  /** Nothing will work until a person acts: an expired login, no credit. */
  | { kind: "locked-out"; detail: string }
  /** The run was stopped under it. */
  | { kind: "interrupted" };

/** What the harness saw an agent do, whatever the agent says afterwards. */
export interface Trace {
  /** The last few shell commands. `ok` is null for one that never came back. */
  commands: { command: string; ok: boolean | null }[];
  failedSubagents: { what: string; result: string }[];
  /** What the agent was refused, each in the form that `allow` takes. */
  denied: string[];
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
  /** How a cold session was sealed: in its tools, or only by what its prompt left out. */
  sealed?: "tools" | "prompt";
  /** What a read-only session changed. It has been put back. */
  touched?: string[];
}

export const NO_TRACE: Trace = { commands: [], failedSubagents: [], denied: [], lastWords: "" };

/** A turn of which nothing is known but its end. */
export function bareTurn(end: TurnEnd): Turn {
  return { end, usage: NO_USAGE, requests: 0, seconds: 0, trace: NO_TRACE, filesRead: [] };
}
