/** How a turn of an ACP agent ended. The protocol has no codes for a provider's errors, so their words are read. */
import type { StopReason } from "@agentclientprotocol/sdk";
import { oneLine } from "../../core/text.ts";
import type { TurnEnd } from "../../core/turn.ts";
import { endFromMessage } from "../ending.ts";
import { accountFault, isTemporaryStatus, limited, soundsTemporary } from "../refusals.ts";
import type { Refusal } from "./connection.ts";

const AUTH_REQUIRED = -32000;

export function isLoginRefusal({ code, message }: Refusal): boolean {
  return code === AUTH_REQUIRED || code === 401 || /unauthori[sz]ed|authentication|api.?key/i.test(message);
}

export function endOfRefusal(title: string, refusal: Refusal): TurnEnd {
  const detail = oneLine(refusal.message, 300);
  const resetsAt = resetIn(refusal.message);
  // A limit may be worded as one of spending, and lift by itself.
  const fault = accountFault(title, { message: detail, status: refusal.code });
  if (fault && resetsAt === undefined) return fault;
  if (fault || isTemporaryStatus(refusal.code) || soundsTemporary(detail)) return limited(detail, resetsAt);
  if (isLoginRefusal(refusal))
    return {
      kind: "locked-out",
      detail: `${title} is not logged in (${detail}). Start it by hand, and log in.`,
    };
  if (/context.?(length|window|overflow)|prompt is too long/i.test(detail)) return { kind: "context-full" };
  return { kind: "crashed", cause: `${title} failed: ${detail}` };
}

/** An error's data may pass on the provider's own field. */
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
