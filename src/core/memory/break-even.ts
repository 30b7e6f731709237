/** What resuming and starting anew each cost. Every figure is in multiples of one input token's price. */
import { ONE_HOUR_CACHE, type Price, usualPrice } from "../usage.ts";

export interface PriceMultiples {
  write: number;
  read: number;
  output: number;
}

export function multiplesOf(
  price: Price | null | undefined,
  cacheTtlSeconds: number,
): PriceMultiples | undefined {
  return price?.input ? perInputToken(price, cacheTtlSeconds) : undefined;
}

export function usualMultiples(cacheTtlSeconds: number): PriceMultiples {
  return perInputToken(usualPrice(1), cacheTtlSeconds);
}

function perInputToken(price: Price, cacheTtlSeconds: number): PriceMultiples {
  const write = cacheTtlSeconds >= ONE_HOUR_CACHE ? price.cache_write_1h : price.cache_write;
  return {
    write: write / price.input,
    read: price.cache_read / price.input,
    output: price.output / price.input,
  };
}

/** What a new session pays before it is as well informed as the old one. */
export interface FreshStart {
  baseTokens: number;
  briefTokens: number;
  rereadTokens: number;
  rereadRequests: number;
}

export interface BreakEvenInput {
  contextTokens: number;
  /** The share of the context that is expected to come from the cache. */
  cachedShare: number;
  /** The requests that will carry this context. */
  requests: number;
  fresh: FreshStart;
  price: PriceMultiples;
}

export interface BreakEven {
  resume: number;
  fresh: number;
  /** Resuming is cheaper below this many tokens of context. */
  contextTokens: number;
}

/** The work itself costs the same either way. These only make the totals realistic. */
const GROWTH_PER_REQUEST = 1500;
const OUTPUT_PER_REQUEST = 500;
const OUTPUT_PER_REREAD = 150;

/** Each token is written to the cache once, and then read by every later request. */
export function breakEven({ contextTokens, cachedShare, requests, fresh, price }: BreakEvenInput): BreakEven {
  const { write, read, output } = price;
  const later = requests - 1;
  const perInheritedToken = cachedShare * read + (1 - cachedShare) * write + later * read;
  const catchingUp =
    (fresh.baseTokens + fresh.briefTokens) * (write + (later + fresh.rereadRequests) * read) +
    fresh.rereadTokens * (write + read * (Math.max(0, fresh.rereadRequests - 1) / 2 + later)) +
    fresh.rereadRequests * OUTPUT_PER_REREAD * output;
  const work =
    later * GROWTH_PER_REQUEST * (write + (read * (later - 1)) / 2) + requests * OUTPUT_PER_REQUEST * output;
  return {
    resume: contextTokens * perInheritedToken + work,
    fresh: catchingUp + work,
    contextTokens: catchingUp / perInheritedToken,
  };
}
