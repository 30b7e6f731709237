import type { Usage } from "../../core/usage.ts";

export interface Counts {
  input_tokens: number;
  cached_input_tokens: number;
  cache_write_input_tokens: number;
  output_tokens: number;
}

/** Codex's input count includes what was read from the cache and written to it. */
export function usageOfCounts(counts: Counts): Usage {
  return {
    input: Math.max(0, counts.input_tokens - counts.cached_input_tokens - counts.cache_write_input_tokens),
    cache_write: counts.cache_write_input_tokens,
    cache_read: counts.cached_input_tokens,
    output: counts.output_tokens,
    usd: null,
  };
}
