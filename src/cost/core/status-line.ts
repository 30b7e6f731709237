/** The status line: how large a session's context is, and until when it is cached. */
import { formatTokens, formatUsd } from "../../core/text.ts";

export interface SessionStatus {
  contextTokens: number;
  windowTokens?: number;
  /** When the cache expires, in milliseconds since 1970. Unset when that is not known. */
  expiresAt?: number;
  /** The price of writing the context to the cache again. Unset for a model with no known price. */
  rewriteUsd?: number;
}

/**
 * The expiry is a time of day, since the agent does not redraw an idle line, and a countdown would go stale.
 * `clockTime` words a moment in the user's time zone.
 */
export function statusLine(
  { contextTokens, windowTokens, expiresAt, rewriteUsd }: SessionStatus,
  now: number,
  clockTime: (moment: number) => string,
): string {
  if (contextTokens === 0) return "";
  const context = `context ${formatTokens(contextTokens)}${windowTokens ? ` of ${formatTokens(windowTokens)}` : ""}`;
  if (expiresAt === undefined) return context;
  if (expiresAt > now) return `${context} · cache expires at ${clockTime(expiresAt)}`;
  const price = rewriteUsd === undefined ? "pays for it all again" : `costs about ${formatUsd(rewriteUsd)}`;
  return `${context} · cache expired: the next prompt ${price} · lineage advise`;
}
