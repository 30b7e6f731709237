/** Reads what Claude Code gives a status line. It is read after every reply, so this loads no package. */
import { readLastClaudeRequest } from "./last-request.ts";

export interface ClaudeStatus {
  model: string;
  contextTokens: number;
  windowTokens?: number;
  cache?: Cache;
}

interface Cache {
  /** In milliseconds since 1970. */
  expiresAt: number;
  forAnHour: boolean;
}

interface StatusInput {
  transcript_path?: unknown;
  model?: { id?: unknown };
  context_window?: { context_window_size?: unknown; current_usage?: UsageFields | null };
  prompt_cache?: { expires_at?: unknown; ttl?: unknown; caching_observed?: unknown };
}

interface UsageFields {
  input_tokens?: unknown;
  cache_creation_input_tokens?: unknown;
  cache_read_input_tokens?: unknown;
}

const amount = (value: unknown): number => (typeof value === "number" && value > 0 ? value : 0);

/** Throws if `input` is not a JSON object. */
export function readClaudeStatus(input: string): ClaudeStatus {
  const { model, context_window: window, prompt_cache, transcript_path } = JSON.parse(input) as StatusInput;
  const usage = window?.current_usage;
  const contextTokens = amount(usage?.input_tokens) + cachedTokens(usage);
  return {
    model: typeof model?.id === "string" ? model.id : "",
    contextTokens,
    windowTokens: amount(window?.context_window_size),
    // Claude Code says nothing of the cache from a resume until the next reply, which is when it matters most.
    cache: prompt_cache
      ? givenCache(prompt_cache)
      : contextTokens
        ? readLastCache(transcript_path)
        : undefined,
  };
}

function cachedTokens(usage: UsageFields | null | undefined): number {
  return amount(usage?.cache_creation_input_tokens) + amount(usage?.cache_read_input_tokens);
}

function givenCache(given: NonNullable<StatusInput["prompt_cache"]>): Cache | undefined {
  if (!amount(given.expires_at) || given.caching_observed === false) return undefined;
  return { expiresAt: amount(given.expires_at) * 1000, forAnHour: given.ttl === "1h" };
}

/** The cache as the transcript's last reply left it. */
function readLastCache(path: unknown): Cache | undefined {
  const last = readLastClaudeRequest(String(path));
  if (!last?.cacheSeconds) return undefined;
  return { expiresAt: last.at + last.cacheSeconds * 1000, forAnHour: last.cacheSeconds === 3600 };
}
