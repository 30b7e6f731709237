/** How a turn of an ACP agent ended. The protocol has no codes for a provider's errors, so their text is matched. */
import type { StopReason } from "@agentclientprotocol/sdk";
import { oneLine } from "../../core/text.ts";
import type { TurnEnd } from "../../core/turn.ts";
import { endFromMessage } from "../ending.ts";
import { accountFaultEnd, isTemporaryMessage, isTemporaryStatus, limitedEnd } from "../refusals.ts";
import type { AcpRefusal } from "./connection.ts";

const AUTH_REQUIRED = -32000;

export function isLoginRefusal({ code, message }: AcpRefusal): boolean {
  return code === AUTH_REQUIRED || code === 401 || /unauthori[sz]ed|authentication|api.?key/i.test(message);
}

export function endOfRefusal(title: string, refusal: AcpRefusal): TurnEnd {
  const detail = oneLine(refusal.message, 300);
  const resetsAt = resetIn(refusal.message);
  // An error with a reset time is a usage limit, even if it is worded as a spending cap.
  const fault = accountFaultEnd(title, { message: detail, status: refusal.code });
  if (fault && resetsAt === undefined) return fault;
  if (fault || isTemporaryStatus(refusal.code) || isTemporaryMessage(detail))
    return limitedEnd(detail, resetsAt);
  if (isLoginRefusal(refusal))
    return {
      kind: "locked-out",
      detail: `${title} is not logged in (${detail}). Start it by hand, and log in.`,
    };
  if (/context.?(length|window|overflow)|prompt is too long/i.test(detail)) return { kind: "context-full" };
  return { kind: "crashed", cause: `${title} failed: ${detail}` };
}

/** The provider's `resets_at`, in seconds since 1970, if the agent passed it on in its error. */
function resetIn(message: string): number | undefined {
  const [, seconds] = /resets_?at\W+(\d{10})\b/i.exec(message) ?? [];
  return seconds === undefined ? undefined : Number(seconds);
}

export function endOfStop(title: string, reason: StopReason, answer: string): TurnEnd {
  const end = endFromMessage(answer);
  if (end.kind === "reported" || reason === "end_turn") return end;
  if (reason === "max_tokens" || reason === "max_turn_requests")
    return {
      kind: "no-report",
      problem: `${title} stopped at a limit of its own (${reason}), with no report`,
    };
  return { kind: "crashed", cause: `${title} stopped with no report (${reason})` };
}
