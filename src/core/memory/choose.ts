/** The rule behind `memory: auto`: is the context still true, and then, is it cheaper? */
import { formatSeconds, formatShare, formatTokens, formatUsd, listed, oneLine } from "../text.ts";
import { breakEven, type FreshStart, type PriceMultiples, usualMultiples } from "./break-even.ts";

export type ReasonCode =
  | "files-changed"
  | "refuted"
  | "reversed"
  | "too-old"
  | "too-full"
  | "stuck"
  | "unavailable"
  | "cheaper-warm"
  | "cheaper-cold"
  | "dearer"
  | "cost-unknown"
  | "configured"
  | "no-source"
  | "unfinished"
  | "escalated";

export interface Reason {
  code: ReasonCode;
  text: string;
}

export interface MemoryQuestion {
  session: {
    idleSeconds: number;
    /** 0 when it is not known. */
    contextTokens: number;
    cacheTtlSeconds: number;
    windowTokens?: number;
    /** Why the cache is cold whatever its age, such as "the model changed". */
    coldBecause?: string;
  };
  /** 24 hours by default. */
  maxAgeSeconds?: number;
  flags?: {
    /** Files that the session read or wrote, and that have changed since. */
    filesChanged?: string[];
    /** Claims refuted, and decisions reversed, by someone else since the session began. */
    refuted?: string[];
    reversed?: string[];
    /** How many of the session's fixes in a row have failed. */
    failedFixes?: number;
  };
  fresh?: Partial<FreshStart>;
  /** Multiples of the input price. */
  price?: Partial<PriceMultiples>;
  /** Dollars for a million input tokens. It changes only how the reason is worded. */
  inputPrice?: number;
  /** The number of requests in each earlier visit. */
  pastVisits?: number[];
}

export interface MemoryChoice {
  use: "resume" | "brief";
  reasons: Reason[];
}

export const DEFAULT_MAX_AGE = 86_400;
export const DEFAULT_CACHE_TTL = 300;

/** Medians of public Claude Code sessions; docs/benchmarks.md has the source. */
export const USUAL_FRESH_START: FreshStart = {
  baseTokens: 36_000,
  briefTokens: 1000,
  rereadTokens: 20_000,
  rereadRequests: 10,
};
const USUAL_REQUESTS_A_VISIT = 10.7;
/** The usual figure counts as this many visits, so that one odd visit does not swing the choice. */
const WEIGHT_OF_USUAL = 5;
/** Later visits inherit the context too, until one of them starts anew. */
const VISITS_AHEAD = 1.5;
const FULL_SHARE = 0.8;
const STUCK_AFTER = 2;

/**
 * Chooses between resuming a session and starting anew from a brief. Pure.
 * Throws a RangeError for a figure that is negative or not a number.
 */
export function chooseMemory(question: MemoryQuestion): MemoryChoice {
  const { idleSeconds, cacheTtlSeconds } = question.session;
  // A caller with no types may leave these out, which must not read as a cold cache.
  assertFigures({ idleSeconds: Number(idleSeconds), cacheTtlSeconds: Number(cacheTtlSeconds) }, "session");
  assertFigures(question, "");
  const doubts = doubtsAbout(question);
  return doubts.length > 0 ? { use: "brief", reasons: doubts } : byPrice(question);
}

export function isWarm({ idleSeconds, cacheTtlSeconds, coldBecause }: MemoryQuestion["session"]): boolean {
  return coldBecause === undefined && idleSeconds <= cacheTtlSeconds;
}

function assertFigures(value: unknown, name: string): void {
  if (typeof value === "number" && !(value >= 0)) {
    throw new RangeError(`chooseMemory: ${name} must be a number of 0 or more, not ${value}`);
  }
  if (typeof value !== "object" || value === null) return;
  for (const [key, field] of Object.entries(value)) assertFigures(field, name ? `${name}.${key}` : key);
}

/** Every reason to think that the session's context is no longer true, or no longer of use. */
function doubtsAbout({ session, flags = {}, maxAgeSeconds = DEFAULT_MAX_AGE }: MemoryQuestion): Reason[] {
  const { filesChanged = [], refuted = [], reversed = [], failedFixes = 0 } = flags;
  const quoted = (texts: string[]): string =>
    listed(
      [...new Set(texts)].map((text) => `"${oneLine(text, 80)}"`),
      2,
    );
  const doubts: Reason[] = [];
  if (filesChanged.length > 0) {
    const them = filesChanged.length === 1 ? "it" : "them";
    doubts.push({
      code: "files-changed",
      text: `${listed(filesChanged)} changed since this session read ${them}`,
    });
  }
  if (refuted.length > 0)
    doubts.push({ code: "refuted", text: `refuted since this session began: ${quoted(refuted)}` });
  if (reversed.length > 0)
    doubts.push({ code: "reversed", text: `reversed since this session began: ${quoted(reversed)}` });
  if (session.idleSeconds > maxAgeSeconds) {
    const text = `idle for ${formatSeconds(session.idleSeconds)}, past the limit of ${formatSeconds(maxAgeSeconds)}`;
    doubts.push({ code: "too-old", text });
  }
  if (session.windowTokens && session.contextTokens > session.windowTokens * FULL_SHARE) {
    doubts.push({
      code: "too-full",
      text: `its context fills ${formatShare(session.contextTokens / session.windowTokens)} of the window`,
    });
  }
  if (failedFixes >= STUCK_AFTER) {
    doubts.push({ code: "stuck", text: `${failedFixes} fixes in a row by this session failed` });
  }
  return doubts;
}

function byPrice({ session, fresh, price, inputPrice, pastVisits = [] }: MemoryQuestion): MemoryChoice {
  if (!session.contextTokens) {
    return {
      use: "resume",
      reasons: [{ code: "cost-unknown", text: "the earlier session is still up to date" }],
    };
  }
  const warm = isWarm(session);
  const cost = breakEven({
    contextTokens: session.contextTokens,
    cachedShare: warm ? 1 : 0,
    requests: requestsAhead(pastVisits),
    fresh: { ...USUAL_FRESH_START, ...fresh },
    price: { ...usualMultiples(session.cacheTtlSeconds), ...price },
  });
  const cache = warm ? "cache warm" : `cache cold${session.coldBecause ? ` (${session.coldBecause})` : ""}`;
  const against = (chosen: number, other: number, otherName: string): string =>
    inputPrice
      ? `about ${formatUsd((chosen * inputPrice) / 1e6)} against ${formatUsd((other * inputPrice) / 1e6)} for ${otherName}`
      : `about ${formatShare(chosen / other)} of the cost of ${otherName}`;
  if (cost.resume <= cost.fresh) {
    const text = `${cache}, ${against(cost.resume, cost.fresh, "a brief")}`;
    return { use: "resume", reasons: [{ code: warm ? "cheaper-warm" : "cheaper-cold", text }] };
  }
  const text = `${formatTokens(session.contextTokens)} tokens of context, ${cache}, ${against(cost.fresh, cost.resume, "a resume")}`;
  return { use: "brief", reasons: [{ code: "dearer", text }] };
}

function requestsAhead(pastVisits: readonly number[]): number {
  const requests = pastVisits.reduce((sum, each) => sum + each, USUAL_REQUESTS_A_VISIT * WEIGHT_OF_USUAL);
  return Math.max(1, (VISITS_AHEAD * requests) / (pastVisits.length + WEIGHT_OF_USUAL));
}
