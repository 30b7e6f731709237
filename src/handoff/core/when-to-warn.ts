/** Decides when the user is warned against going on with a session, given the advice that `lineage advise` gives. */
import type { MemoryChoice } from "../../core/memory/choose.ts";

/** Below this, a context costs about as much to send again as a new session costs to start. */
const CHEAP_TOKENS = 60_000;
const DEAR_TOKENS = 100_000;
const HOUR_MS = 3_600_000;
const DAY_MS = 86_400_000;
const UNTRUE = new Set(["too-old", "refuted", "reversed"]);

/** A session's size at some time, in milliseconds since 1970. */
export interface ContextAt {
  at: number;
  contextTokens: number;
}

export interface LastRequest extends ContextAt {
  cacheSeconds: number;
  windowTokens?: number;
}

/** A session is told of changed files itself, so in a cheap one they are no reason to warn. */
export function deservesWarning({ use, reasons }: MemoryChoice, isWarm: boolean, tokens: number): boolean {
  if (use === "resume" || isWarm) return false;
  return tokens >= CHEAP_TOKENS || reasons.some(({ code }) => UNTRUE.has(code));
}

export function isDear(contextTokens: number): boolean {
  return contextTokens >= DEAR_TOKENS;
}

/** Whether a prompt is worth holding back. A command or a skill is not: it may be the very handoff that is advised. */
export function isWorthHolding({ at, contextTokens }: ContextAt, prompt: string, now: number): boolean {
  // The agent's own notifications come as prompts in tags.
  return isDear(contextTokens) && now - at >= HOUR_MS && !/^\s*[/$<]/.test(prompt);
}

/**
 * Whether to get the advice before a prompt in an open session, which is slow. A user who has been warned and has gone
 * on is left alone until the context has doubled, or a day has passed.
 */
export function mayNeedWarning(
  { at, contextTokens, cacheSeconds }: LastRequest,
  warned: ContextAt | null,
  now: number,
): boolean {
  const idle = now - at;
  if (idle <= cacheSeconds * 1000) return false;
  if (warned && now - warned.at < DAY_MS && contextTokens < 2 * warned.contextTokens) return false;
  return isDear(contextTokens) || idle > DAY_MS;
}
