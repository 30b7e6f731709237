/** What an audit finds. It is also the shape of `lineage audit --json`, so add to it and never rename. */

import type { SkippedLines, TranscriptAgent } from "../../../core/transcript/transcript.ts";
import type { Usage } from "../../../core/usage.ts";

export interface Cost {
  /** Null when any of its tokens are unpriced. */
  usd: number | null;
  /** The part that has a price. */
  priced_usd: number;
}

/** Context that had been cached, and was paid for in full again after a gap longer than the cache's life. */
export interface Rewrites extends Cost {
  count: number;
  tokens: number;
  /** Its share of the cost of all input. For shares, an unpriced model is given a typical price. */
  share: number;
}

export interface AuditFigures {
  requests: number;
  usage: Usage;
  /** The cost of the requests that have a price. */
  priced_usd: number;
  /** Tokens read from the cache for each token of output. Null with no output. */
  read_to_output: number | null;
  rewrites: Rewrites;
}

/** A session with its sub-agents. */
export interface SessionFigures extends AuditFigures {
  id: string;
  agent: TranscriptAgent;
  /** The version of the agent's program. */
  agent_version: string | null;
  directory: string | null;
  path: string;
  started: string;
  ended: string;
  models: string[];
  /** Its output, and so its cost, is too low, and its ratio too high. */
  output_under_recorded: boolean;
}

/** A session that was resumed after its cache had expired. */
export interface ExpiredResume {
  session: string;
  at: string;
  idle_seconds: number;
  context_tokens: number;
  rewritten_tokens: number;
  rewrite_usd: number | null;
  /** The requests from here to the next such resume, compaction or the end, and what they cost. */
  requests: number;
  usd: number | null;
  /** The same work in a new session with a brief. `ratio` is to what it did cost. */
  brief_estimate: { usd: number | null; ratio: number };
}

export type ChangeCode =
  "brief-after-break" | "brief-when-long" | "one-hour-cache" | "five-minute-cache" | "keep-model";

export interface SuggestedChange {
  code: ChangeCode;
  /** What to do, and what in the transcripts speaks for it. */
  what: string;
  why: string;
  /** Each is worked out alone, so they do not add up. `share` is of the whole cost. */
  saving_estimate: Cost & { share: number };
}

export const TOKEN_KINDS = ["cache_read", "cache_write", "input", "output"] as const;
export type TokenKind = (typeof TOKEN_KINDS)[number];

export interface Audit extends AuditFigures {
  /** The cost by kind of token. */
  parts: Record<TokenKind, Cost & { share: number }>;
  /** Dearest first. */
  sessions: SessionFigures[];
  models: (AuditFigures & { model: string })[];
  /** Oldest first, as YYYY-MM-DD in local time. A day with no request is left out. */
  days: (AuditFigures & { day: string })[];
  /** The dearest few, by the cost of the rewrite. */
  resumes: ExpiredResume[];
  /** The few that would save most, best first. */
  changes: SuggestedChange[];
  unpriced_models: string[];
  /** Models with no price, whose cost is the agent's own figure in some session. Parts of that cost stay unpriced. */
  agent_priced_models: string[];
  /** The number of files read. */
  transcripts: number;
  skipped: SkippedLines;
}
