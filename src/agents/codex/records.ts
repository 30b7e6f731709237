/**
 * The records in Codex's session files, which it calls rollouts, for all their readers: the adapter, the audit
 * and the advice. The audit's worker threads load this, so it imports no package.
 */
import type { Usage } from "../../core/usage.ts";
import { type Fields, fields, isFields, text, tokens } from "../transcripts/fields.ts";

const RECORD_TYPES =
  /^(session_meta|turn_context|event_msg|token_usage_record|compacted|response_item|world_state)$/;

export function isCodexRecord({ type, payload }: Fields): boolean {
  return typeof type === "string" && RECORD_TYPES.test(type) && isFields(payload);
}

/**
 * From Codex's token counts, whose `input_tokens` includes the tokens read from the cache and written to it.
 * `count` reads one field. By default a damaged one gives NaN.
 */
export function usageOf(value: unknown, count: (field: unknown) => number = tokens): Usage {
  const counts = fields(value);
  const cache_read = count(counts.cached_input_tokens);
  const cache_write = count(counts.cache_write_input_tokens);
  const input = Math.max(0, count(counts.input_tokens) - cache_read - cache_write);
  return { input, cache_write, cache_read, output: count(counts.output_tokens), usd: null };
}

/** As `usageOf`, but a damaged count is 0. A running turn must always have a figure. */
export function lenientUsageOf(value: unknown): Usage {
  return usageOf(value, (field) =>
    typeof field === "number" && Number.isFinite(field) && field >= 0 ? field : 0,
  );
}

/** The code of the error in a `task_complete` event, such as "usage_limit_exceeded". */
export function errorCodeIn({ error }: Fields): string | undefined {
  const info = fields(error).codex_error_info;
  // A code that carries details is an object with that code as its one key.
  return text(info) ?? Object.keys(fields(info))[0];
}
