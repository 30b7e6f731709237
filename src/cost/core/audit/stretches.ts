/** What a brief would have cost, in place of a context that was carried on. */
import { breakEven } from "../../../core/memory/break-even.ts";
import { USUAL_FRESH_START } from "../../../core/memory/choose.ts";
import { contextTokensOf, type ModelRequest } from "../../../core/transcript/transcript.ts";
import { costOf } from "../../../core/usage.ts";
import { type Charge, writeRate } from "./charges.ts";
import type { ExpiredResume } from "./result.ts";
import { rounded } from "./tally.ts";

/** Requests in a row with no expiry between them. */
export type Stretch = [Charge, ...Charge[]];

/** Cuts a thread's charges before each one that found its cache expired. */
export function stretchesOf(charges: readonly Charge[]): Stretch[] {
  const stretches: Stretch[] = [];
  for (const charge of charges) {
    const current = stretches.at(-1);
    if (current && charge.rewrite?.cause !== "expired") current.push(charge);
    else stretches.push([charge]);
  }
  return stretches;
}

/**
 * Estimates a new session's context from this one's first request, unless that is so large that it was
 * inherited or pasted.
 */
export function baseTokensOf(first: ModelRequest | undefined): number {
  const usual = USUAL_FRESH_START.baseTokens;
  return first && contextTokensOf(first) <= 2 * usual ? contextTokensOf(first) : usual;
}

/**
 * What starting this stretch from a brief would have saved, in dollars. Below 0 when it would
 * have cost more. `baseTokens` is the context of a new session.
 */
export function savedByBrief(stretch: Stretch, baseTokens: number): number {
  const [first] = stretch;
  const { input, cache_read, output } = first.price;
  if (input === 0) return 0;
  // Only what every request carried counts, since an agent may drop old tool results on the way.
  const inherited = stretch.reduce(
    (least, { request }) => Math.min(least, contextTokensOf(request)),
    first.request.cache_read + (first.rewrite?.tokens ?? 0),
  );
  const { resume, fresh } = breakEven({
    contextTokens: inherited,
    cachedShare: Math.min(1, first.request.cache_read / Math.max(1, inherited)),
    requests: stretch.length,
    fresh: { ...USUAL_FRESH_START, baseTokens },
    price: { write: writeRate(first) / input, read: cache_read / input, output: output / input },
  });
  return ((resume - fresh) * input) / 1e6;
}

export function resumeOf(session: string, stretch: Stretch, saved: number): ExpiredResume {
  const [{ request, idleSeconds, rewrite }] = stretch;
  const spent = stretch.reduce(
    (sum, each) => sum + costOf(each.request, each.price, each.request.writtenForAnHour),
    0,
  );
  const priced = stretch.every((charge) => charge.priced);
  const usd = (amount: number): number | null => (priced ? rounded(amount) : null);
  const withBrief = Math.max(0, spent - saved);
  return {
    session,
    at: new Date(request.at).toISOString(),
    idle_seconds: Math.round(idleSeconds),
    context_tokens: contextTokensOf(request),
    rewritten_tokens: rewrite?.tokens ?? 0,
    rewrite_usd: usd(rewrite?.amount ?? 0),
    requests: stretch.length,
    usd: usd(spent),
    brief_estimate: { usd: usd(withBrief), ratio: spent > 0 ? Number((withBrief / spent).toFixed(3)) : 1 },
  };
}
