/** Refusals that are temporary: a usage limit, an overloaded or broken service, a lost network. */
import type { TurnEnd } from "../core/turn.ts";

/** For where an agent gives no status or code, but only words. */
const TEMPORARY =
  /rate.?limit|usage.?limit|hit your .*limit|too many requests|overloaded|high demand|resource.?exhausted|internal server error|bad gateway|service unavailable|gateway time.?out|\b(status|code|error|HTTP)\W{0,3}(429|5\d\d)\b/i;
const UNREACHABLE =
  /\b(ECONN(REFUSED|RESET|ABORTED)|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|E(NET|HOST)UNREACH)\b|connection (error|failed|refused|reset)|(unable to|cannot|could not) connect|fetch failed|error sending request|stream disconnected|socket (hang up|connection was closed)|request timed out|network (error|is unreachable)/i;

export function isTemporaryStatus(status: number | undefined): boolean {
  return status !== undefined && (status === 408 || status === 429 || (status >= 500 && status < 600));
}

export function soundsTemporary(message: string): boolean {
  return TEMPORARY.test(message) || UNREACHABLE.test(message);
}

/** `resetsAt` is in seconds since 1970. One that is no time of this age, such as milliseconds, is dropped. */
export function limited(detail: string, resetsAt?: number): TurnEnd {
  const known = resetsAt !== undefined && resetsAt > 0 && resetsAt < 1e10;
  return { kind: "limited", detail, until: known ? new Date(resetsAt * 1000).toISOString() : null };
}

/** A turn that ran out of time while its agent was only retrying a refused request has not failed. */
export function unlessRefused(cut: TurnEnd, refusal: TurnEnd | undefined): TurnEnd {
  return cut.kind === "over-budget" && refusal ? refusal : cut;
}
