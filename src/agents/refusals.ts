/**
 * Recognises a provider's errors that are not the task's fault: temporary ones, and account faults that a
 * person must fix.
 */
import { sentence } from "../core/text.ts";
import type { TurnEnd } from "../core/turn.ts";

/** For errors that come as text alone, with no status or code. */
const TEMPORARY =
  /rate.?limit|usage.?limit|hit your .*limit|too many requests|overloaded|high demand|resource.?exhausted|internal server error|bad gateway|service unavailable|gateway time.?out|\b(status|code|error|HTTP)\W{0,3}(429|5\d\d)\b/i;
const UNREACHABLE =
  /\b(ECONN(REFUSED|RESET|ABORTED)|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|E(NET|HOST)UNREACH)\b|connection (error|failed|refused|reset)|(unable to|cannot|could not) connect|fetch failed|error sending request|stream disconnected|socket (hang up|connection was closed)|request timed out|network (error|is unreachable)/i;

export const BILLING_FAULT = {
  what: "cannot be billed",
  fix: "Add credit or raise the account's limit, and run again.",
};
export const MODEL_REFUSED = { what: "is refused", fix: "Check the step's `model`, and your access to it." };

/** Errors that waiting does not fix. Some have the status or the wording of a usage limit, so check for these first. */
const ACCOUNT_FAULTS = [
  {
    statuses: [402],
    words:
      /billing_error|payment required|specified \w* ?API usage limits|spend(ing)? (cap|limit)|out of credits|credit balance is too low|insufficient.(quota|credits|balance)/i,
    ...BILLING_FAULT,
  },
  {
    statuses: [],
    words: /cloud_credential_error|could not load (the default |AWS |Google Cloud )?credentials/i,
    what: "has no cloud credentials",
    fix: "Log in to the cloud provider, and run again.",
  },
  {
    statuses: [],
    words:
      /model is not supported|model_not_found|\bmodel(s\/\S+| \S+)? (does not exist|(is )?not found)|not have access to (the )?model/i,
    ...MODEL_REFUSED,
  },
  {
    // This comes from the sandbox's proxy. `withSandbox` adds advice that names the host.
    statuses: [],
    words: /blocked by network allowlist/i,
    what: "cannot reach its model",
    fix: "Allow its host, and run again.",
  },
];

/** A "locked-out" end, if the error is one of `ACCOUNT_FAULTS`. `code` is the agent's own error code. */
export function accountFaultEnd(
  title: string,
  { message, status, code = "" }: { message: string; status?: number; code?: string },
): TurnEnd | undefined {
  const given = status ?? Number(/\bstatus (\d{3})\b/.exec(message)?.[1]);
  const fault = ACCOUNT_FAULTS.find(
    ({ statuses, words }) => statuses.includes(given) || words.test(`${code} ${message}`),
  );
  return fault && lockedOutEnd(title, fault, message);
}

export function lockedOutEnd(title: string, { what, fix }: typeof BILLING_FAULT, message: string): TurnEnd {
  return { kind: "locked-out", detail: `${title} ${what}: ${sentence(message)} ${fix}` };
}

export function isTemporaryStatus(status: number | undefined): boolean {
  return status !== undefined && (status === 408 || status === 429 || (status >= 500 && status < 600));
}

export function isTemporaryMessage(message: string): boolean {
  return TEMPORARY.test(message) || UNREACHABLE.test(message);
}

/** `resetsAt` is in seconds since 1970. An implausible value, such as one in milliseconds, is dropped. */
export function limitedEnd(detail: string, resetsAt?: number): TurnEnd & { kind: "limited" } {
  const known = resetsAt !== undefined && resetsAt > 0 && resetsAt < 1e10;
  return { kind: "limited", detail, until: known ? new Date(resetsAt * 1000).toISOString() : null };
}

/**
 * A turn that went over budget while its agent was retrying a refused request ends as that refusal, not as a
 * failure.
 */
export function preferRefusal(cut: TurnEnd, refusal: TurnEnd | undefined): TurnEnd {
  return cut.kind === "over-budget" && refusal ? refusal : cut;
}
