/** Refusals that are no task's fault: temporary ones, such as a usage limit, and those that a person must lift. */
import { sentence } from "../core/text.ts";
import type { TurnEnd } from "../core/turn.ts";

/** For where an agent gives no status or code, but only words. */
const TEMPORARY =
  /rate.?limit|usage.?limit|hit your .*limit|too many requests|overloaded|high demand|resource.?exhausted|internal server error|bad gateway|service unavailable|gateway time.?out|\b(status|code|error|HTTP)\W{0,3}(429|5\d\d)\b/i;
const UNREACHABLE =
  /\b(ECONN(REFUSED|RESET|ABORTED)|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|E(NET|HOST)UNREACH)\b|connection (error|failed|refused|reset)|(unable to|cannot|could not) connect|fetch failed|error sending request|stream disconnected|socket (hang up|connection was closed)|request timed out|network (error|is unreachable)/i;

export const UNBILLED = {
  what: "cannot be billed",
  fix: "Add credit or raise the account's limit, and run again.",
};
export const MODEL_REFUSED = { what: "is refused", fix: "Check the step's `model`, and your access to it." };

/** What no wait will lift. Some of these come with a usage limit's status, or its words. */
const ACCOUNT_FAULTS = [
  {
    statuses: [402],
    words:
      /billing_error|payment required|specified \w* ?API usage limits|spend(ing)? (cap|limit)|out of credits|credit balance is too low|insufficient.(quota|credits|balance)/i,
    ...UNBILLED,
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
    // The sandbox's proxy answers so. The advice that names the host is added where the sandbox is known.
    statuses: [],
    words: /blocked by network allowlist/i,
    what: "cannot reach its model",
    fix: "Allow its host, and run again.",
  },
];

/** The end of a turn whose account cannot be used, if that is what a refusal says. `code` is the agent's own. */
export function accountFault(
  title: string,
  { message, status, code = "" }: { message: string; status?: number; code?: string },
): TurnEnd | undefined {
  const given = status ?? Number(/\bstatus (\d{3})\b/.exec(message)?.[1]);
  const fault = ACCOUNT_FAULTS.find(
    ({ statuses, words }) => statuses.includes(given) || words.test(`${code} ${message}`),
  );
  return fault && lockedOut(title, fault, message);
}

export function lockedOut(title: string, { what, fix }: typeof UNBILLED, message: string): TurnEnd {
  return { kind: "locked-out", detail: `${title} ${what}: ${sentence(message)} ${fix}` };
}

export function isTemporaryStatus(status: number | undefined): boolean {
  return status !== undefined && (status === 408 || status === 429 || (status >= 500 && status < 600));
}

export function soundsTemporary(message: string): boolean {
  return TEMPORARY.test(message) || UNREACHABLE.test(message);
}

/** `resetsAt` is in seconds since 1970. One that is no time of this age, such as milliseconds, is dropped. */
export function limited(detail: string, resetsAt?: number): TurnEnd & { kind: "limited" } {
  const known = resetsAt !== undefined && resetsAt > 0 && resetsAt < 1e10;
  return { kind: "limited", detail, until: known ? new Date(resetsAt * 1000).toISOString() : null };
}

/** A turn that ran out of time while its agent was only retrying a refused request has not failed. */
export function unlessRefused(cut: TurnEnd, refusal: TurnEnd | undefined): TurnEnd {
  return cut.kind === "over-budget" && refusal ? refusal : cut;
}
