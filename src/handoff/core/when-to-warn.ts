/** Decides when the user is warned against going on with a session, given the advice that `lineage advise` gives. */
import type { MemoryChoice } from "../../core/memory/choose.ts";
import type { ModelRequest } from "../../core/transcript/transcript.ts";

/** Below this, a context costs about as much to send again as a new session costs to start. */
const CHEAP_TOKENS = 60_000;
const DEAR_TOKENS = 100_000;
const [SHORT_CACHE_MS, LONG_CACHE_MS, DAY_MS] = [300_000, 3_600_000, 86_400_000];
const UNTRUE = new Set(["too-old", "refuted", "reversed"]);

/** A session is told of changed files itself, so in a cheap one they are no reason to warn. */
export function deservesWarning({ use, reasons }: MemoryChoice, isWarm: boolean, tokens: number): boolean {
  if (use === "resume" || isWarm) return false;
  return tokens >= CHEAP_TOKENS || reasons.some(({ code }) => UNTRUE.has(code));
}

/** Whether a prompt is worth holding back. */
export function isDear(contextTokens: number): boolean {
  return contextTokens >= DEAR_TOKENS;
}

/**
 * Whether to get the advice before a prompt in an open session, which is slow. A user who has been warned and has gone
 * on is left alone until the context has doubled, or a day has passed.
 */
export function mayNeedWarning(
  {
    request,
    contextTokens,
  }: { request: Pick<ModelRequest, "at" | "writtenForAnHour">; contextTokens: number },
  warned: { at: number; contextTokens: number } | null,
  now: number,
): boolean {
  const idle = now - request.at;
  if (idle <= (request.writtenForAnHour > 0 ? LONG_CACHE_MS : SHORT_CACHE_MS)) return false;
  if (warned && now - warned.at < DAY_MS && contextTokens < 2 * warned.contextTokens) return false;
  return isDear(contextTokens) || idle > DAY_MS;
}
