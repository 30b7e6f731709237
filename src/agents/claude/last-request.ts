/** Reads a session's last request from the end of its transcript. */
import { fields, list, time, tokens } from "../transcripts/fields.ts";
import { readUsageBackwards } from "../transcripts/tail.ts";

interface ClaudeRequest {
  /** In milliseconds since 1970. */
  at: number;
  contextTokens: number;
  /** Unset when no request near the end wrote to the cache, since only such a one says how long it lasts. */
  cacheSeconds?: number;
}

/** Nearly every request writes to the cache, unless none does. */
const MAX_RECORDS = 6;
const COUNTS = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"];

/** Null when the transcript is missing, or has no request of the session's own near its end. */
export function readLastClaudeRequest(transcript: string): ClaudeRequest | null {
  let last: ClaudeRequest | null = null;
  let seen = 0;
  for (const { type, isSidechain, message, timestamp } of readUsageBackwards(transcript)) {
    const whole = fields(fields(message).usage);
    // An answer that took several calls adds them all up.
    const usage =
      list(whole.iterations)
        .map(fields)
        .findLast((call) => call.type === "message") ?? whole;
    const contextTokens = COUNTS.reduce((sum, count) => sum + tokens(usage[count]), 0);
    const at = time(timestamp);
    if (type !== "assistant" || isSidechain || !at || !contextTokens) continue;
    last ??= { at, contextTokens };
    const forAnHour = tokens(fields(whole.cache_creation).ephemeral_1h_input_tokens) > 0;
    if (tokens(whole.cache_creation_input_tokens) > 0)
      return { ...last, cacheSeconds: forAnHour ? 3600 : 300 };
    if (++seen === MAX_RECORDS) break;
  }
  return last;
}
