/** An agent's own session file, reduced to its requests. It holds none of the conversation's text. */

/** The agents whose definitions have `transcripts`. */
export type TranscriptAgent = "claude" | "codex";

/** One call of a model. The four counts do not overlap. */
export interface ModelRequest {
  /** The same wherever this request is recorded: on each line of a split answer, or in a fork's copy. */
  id: string;
  /** When its answer began, in milliseconds since 1970. */
  at: number;
  model: string;
  input: number;
  cache_write: number;
  cache_read: number;
  output: number;
  /** The part of `cache_write` that went to a one-hour cache. */
  writtenForAnHour: number;
  /** Whether the record says that another session made it. */
  copied: boolean;
}

/** A run of requests by the session, or by a sub-agent. */
export interface Thread {
  /** Also set for the calls that the server made on the side, such as an advisor's. */
  subagent: boolean;
  /** Whether each request carried the context of the one before. Old files mix their sub-agents together. */
  continuous: boolean;
  /** Oldest first. A compaction ends a thread, and begins another. */
  requests: ModelRequest[];
}

/** How many lines were skipped, by cause. */
export interface SkippedLines {
  /** Cut off, or not a JSON object. */
  corrupt: number;
  /** A kind of record that Lineage does not know. */
  unknown: number;
  oversized: number;
}

/** The agent's own figure for a session's cost, from when it last exited. A fork's includes its parent's. */
export interface OwnCost {
  /** The time of the last request that it covers. */
  until: number;
  /** Only models with both tokens and a cost. */
  models: (Omit<ModelRequest, "id" | "at" | "copied"> & { usd: number })[];
}

export interface Transcript {
  path: string;
  /** Null for a file in which no record is an agent's. */
  agent: TranscriptAgent | null;
  /** A sub-agent's file has the id of the session that it worked for. */
  session: string;
  /** The folder in which the session began. */
  directory: string | null;
  version: string | null;
  windowTokens?: number;
  ownCost?: OwnCost;
  /**
   * The rough length of its answers, to check the recorded output against. A non-ASCII letter may count as
   * its bytes.
   */
  visibleCharacters: number;
  threads: Thread[];
  skipped: SkippedLines;
}

export type AgentTranscript = Transcript & { agent: TranscriptAgent };

export function isAgentTranscript(transcript: Transcript): transcript is AgentTranscript {
  return transcript.agent !== null;
}

export const UNNAMED_MODEL = "unknown";

export function contextTokensOf(request: ModelRequest): number {
  return request.input + request.cache_write + request.cache_read;
}

/** The requests of the session itself, without its sub-agents'. */
export function ownRequests({ threads }: Transcript): ModelRequest[] {
  return threads.filter(({ subagent }) => !subagent).flatMap(({ requests }) => requests);
}

const CHARACTERS_A_TOKEN_AT_MOST = 8;

/**
 * Claude Code 2.1.12 to 2.1.51 mostly recorded the output count from the start of an answer.
 * Any other version is caught by having far fewer tokens than its answers have characters.
 */
export function underRecordsOutput({ agent, version, threads, visibleCharacters }: Transcript): boolean {
  if (agent !== "claude") return false;
  const patch = Number(/^2\.1\.(\d+)/.exec(version ?? "")?.[1]);
  if (patch >= 12 && patch <= 51) return true;
  let output = 0;
  for (const { requests } of threads) for (const request of requests) output += request.output;
  return output * CHARACTERS_A_TOKEN_AT_MOST < visibleCharacters;
}
