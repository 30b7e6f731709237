/** A thread's requests, each with its cost and with what became of the cache before it. */
import { DEFAULT_CACHE_TTL } from "../../../core/memory/choose.ts";
import {
  contextTokensOf,
  type ModelRequest,
  type Thread,
  type TranscriptAgent,
} from "../../../core/transcript/transcript.ts";
import { ONE_HOUR_CACHE, type Price, usualPrice } from "../../../core/usage.ts";

/** Null for a model with no known price. Some models charge more for a long context. */
export type PriceOf = (model: string, contextTokens: number) => Price | null;

export interface Charge {
  request: ModelRequest;
  /** False when `price` is `FALLBACK_PRICE`. Its amounts are then used for shares, and never shown as dollars. */
  priced: boolean;
  price: Price;
  /** The time since the previous answer began, from which a cache's lifetime runs. 0 for a thread's first request. */
  idleSeconds: number;
  /** The life of the cache as this request left it. */
  cacheSeconds: number;
  /** Earlier context that it paid for in full again. */
  rewrite: Rewrite | null;
}

export interface Rewrite {
  cause: "expired" | "model-changed" | "other";
  tokens: number;
  amount: number;
}

export const FALLBACK_PRICE = usualPrice(3);
/** A smaller rewrite is ignored: one happens whenever the agent edits the end of its history. */
const LEAST_REWRITE = { tokens: 1000, share: 0.1 };
const HALF_HOUR_CACHE = 1800;

/** How the prompt cache behind an agent works. */
interface CacheRules {
  /** The cache's lifetime after this request. */
  secondsAfter(request: ModelRequest, before: Charge | undefined): number;
  /** Whether tokens that are billed as plain input are cached too. */
  cachesAllInput: boolean;
  /** Whether the user can choose between a five-minute and a one-hour cache. */
  isLifetimeSettable: boolean;
}

export const CACHE_RULES: Record<TranscriptAgent, CacheRules> = {
  claude: {
    // A transcript says which cache each request wrote to.
    secondsAfter(request, before) {
      if (request.cache_write === 0) return before?.cacheSeconds ?? DEFAULT_CACHE_TTL;
      return request.writtenForAnHour > 0 ? ONE_HOUR_CACHE : DEFAULT_CACHE_TTL;
    },
    cachesAllInput: false,
    isLifetimeSettable: true,
  },
  codex: {
    // OpenAI promises half an hour from GPT-5.6 on.
    secondsAfter: ({ model }) =>
      Number(/gpt-(\d+(?:\.\d)?)/.exec(model)?.[1]) >= 5.6 ? HALF_HOUR_CACHE : DEFAULT_CACHE_TTL,
    // Its older models bill a cache miss as plain input.
    cachesAllInput: true,
    isLifetimeSettable: false,
  },
};

export function chargesOf(thread: Thread, agent: TranscriptAgent, priceOf: PriceOf): Charge[] {
  let before: Charge | undefined;
  return thread.requests.map((request) => {
    const known = priceOf(request.model, contextTokensOf(request));
    const price = known ?? FALLBACK_PRICE;
    const charge: Charge = {
      request,
      priced: known !== null,
      price,
      idleSeconds: before ? Math.max(0, request.at - before.request.at) / 1000 : 0,
      cacheSeconds: CACHE_RULES[agent].secondsAfter(request, before),
      rewrite: null,
    };
    if (before) charge.rewrite = rewriteBy(charge, before, agent);
    if (thread.continuous) before = charge;
    return charge;
  });
}

function rewriteBy(charge: Charge, before: Charge, agent: TranscriptAgent): Rewrite | null {
  const { request, idleSeconds } = charge;
  const carried = Math.min(cachedTokensOf(before.request, agent), cachedTokensOf(request, agent));
  const tokens = carried - request.cache_read;
  if (tokens < Math.max(LEAST_REWRITE.tokens, carried * LEAST_REWRITE.share)) return null;
  const amount = (tokens * writeRate(charge)) / 1e6;
  if (idleSeconds > before.cacheSeconds) return { cause: "expired", tokens, amount };
  return { cause: request.model === before.request.model ? "other" : "model-changed", tokens, amount };
}

/** The tokens of this request's context that are in the cache after it. */
function cachedTokensOf(request: ModelRequest, agent: TranscriptAgent): number {
  return contextTokensOf(request) - (CACHE_RULES[agent].cachesAllInput ? 0 : request.input);
}

/** What this request paid for a million tokens that went into the cache. */
export function writeRate({ request, price }: Charge): number {
  if (request.cache_write === 0) return price.input;
  const forAnHour = request.writtenForAnHour / request.cache_write;
  return forAnHour * price.cache_write_1h + (1 - forAnHour) * price.cache_write;
}
