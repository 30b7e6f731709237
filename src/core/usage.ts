/** Tokens and their price. */
import { formatTokens, formatUsd } from "./text.ts";

/** Four token counts that do not overlap, and their price. `usd` is null when unpriced, and 0 only when known to be free. */
export interface Usage {
  input: number;
  cache_write: number;
  cache_read: number;
  output: number;
  usd: number | null;
}

/** Dollars for a million tokens. */
export interface Price {
  input: number;
  output: number;
  cache_read: number;
  cache_write: number;
  cache_write_1h: number;
}

export const NO_USAGE: Usage = { input: 0, cache_write: 0, cache_read: 0, output: 0, usd: null };

export const ONE_HOUR_CACHE = 3600;

export function inputTokens(usage: Usage): number {
  return usage.input + usage.cache_write + usage.cache_read;
}

export function totalTokens(usage: Usage): number {
  return inputTokens(usage) + usage.output;
}

/** Tokens with no price make the sum unpriced: a part of the bill must not pass for the whole. */
export function sumUsage(parts: readonly Usage[]): Usage {
  const sum = { ...NO_USAGE };
  let unpriced = false;
  for (const part of parts) {
    sum.input += part.input;
    sum.cache_write += part.cache_write;
    sum.cache_read += part.cache_read;
    sum.output += part.output;
    if (part.usd !== null) sum.usd = (sum.usd ?? 0) + part.usd;
    else if (totalTokens(part) > 0) unpriced = true;
  }
  return { ...sum, usd: unpriced || sum.usd === null ? null : Number(sum.usd.toFixed(9)) };
}

/** `writtenForAnHour` is the part of `cache_write` that went to a one-hour cache. */
export function costOf(usage: Omit<Usage, "usd">, price: Price, writtenForAnHour = 0): number {
  const perMillion =
    usage.input * price.input +
    usage.output * price.output +
    usage.cache_read * price.cache_read +
    (usage.cache_write - writtenForAnHour) * price.cache_write +
    writtenForAnHour * price.cache_write_1h;
  return perMillion / 1_000_000;
}

/** A whole price from its input rate, by the multiples that most vendors charge. */
export function usualPrice(input: number): Price {
  return {
    input,
    output: input * 5,
    cache_read: input * 0.1,
    cache_write: input * 1.25,
    cache_write_1h: input * 2,
  };
}

/** "12k tokens, $0.31". Empty when nothing is known. */
export function usageText(usage: Usage): string {
  const tokens = totalTokens(usage);
  const cost = usage.usd === null ? tokens > 0 && "unpriced" : formatUsd(usage.usd);
  return [tokens > 0 && `${formatTokens(tokens)} tokens`, cost].filter(Boolean).join(", ");
}

/** Dollars for a million input tokens, which an estimate assumes of a model with no known price. */
export const ASSUMED_PRICE = 3;
