/** Decides whether a session that stops is asked for a handoff: would much be lost if it ended now? */
import type { HookLevel } from "../../core/hook-level.ts";

/** Work is sizeable with this many changed lines in all, or this many files in one turn. */
const SIZEABLE = { lines: 60, turnFiles: 6 };
/** Less than this is a small edit, however full the context is. */
const SMALL_LINES = 20;
/** A little short of where the agents compact a context by themselves. */
const NEARLY_FULL = 0.75;

export interface StopFacts {
  level: HookLevel;
  /** How many files this turn changed. Unless the level is strict, one that was only moved or put back does not count. */
  turnFiles: number;
  /** What the session has changed in all its turns that no handoff covers. */
  work: { lines: number } | null;
  /** Whether it has been asked about this piece of work. */
  asked: boolean;
  isContextFull: boolean;
  /** How many keeps it has changed with no decision, and has not been asked about. */
  keptEdits: number;
}

/** `edited` asks for a whole clean exit, `kept` for a decision, and the others for a handoff. */
export type AskReason = "edited" | "kept" | "sizeable" | "full";

export function reasonsToAsk(facts: StopFacts): AskReason[] {
  const { level, turnFiles, work, asked, isContextFull, keptEdits } = facts;
  if (level === "strict") return turnFiles > 0 ? ["edited"] : [];
  if (level !== "ask") return [];
  const reasons: AskReason[] = keptEdits > 0 ? ["kept"] : [];
  if (!work || asked) return reasons;
  if (work.lines >= SIZEABLE.lines || turnFiles >= SIZEABLE.turnFiles) reasons.push("sizeable");
  if (isContextFull && !isSmall(work.lines)) reasons.push("full");
  return reasons;
}

export function isSmall(lines: number): boolean {
  return lines < SMALL_LINES;
}

export function isNearlyFull(contextTokens: number, windowTokens: number): boolean {
  return contextTokens >= windowTokens * NEARLY_FULL && contextTokens <= windowTokens;
}
