/** How a turn of Codex ended. It validates no report itself, and exits 0 on any last message. */
import { oneLine } from "../../core/text.ts";
import type { TurnEnd } from "../../core/turn.ts";
import type { ProcessExit } from "../../system/process/supervise.ts";
import { endIfCutOff } from "../agent.ts";
import { earlyExitEnd, endFromMessage } from "../ending.ts";
import {
  accountFaultEnd,
  BILLING_FAULT,
  isTemporaryMessage,
  limitedEnd,
  lockedOutEnd,
  preferRefusal,
} from "../refusals.ts";
import type { CodexSessionFile } from "./session-file.ts";
import type { CodexStream } from "./stream.ts";

const LOST = /no rollout found|missing source rollout/;
const BUSY_CODES = ["usage_limit_exceeded", "server_overloaded", "internal_server_error"];

export function turnEndOf(
  stream: CodexStream,
  file: CodexSessionFile,
  exit: ProcessExit,
  strayLine: string | undefined,
): TurnEnd {
  // A report stands even if the process then had to be stopped.
  if (stream.completed) return endFromMessage(stream.answer);
  const cut = endIfCutOff(exit);
  const { retrying = "" } = stream;
  if (cut)
    return preferRefusal(cut, isTemporaryMessage(retrying) ? limitedEnd(retrying, file.resetsAt) : undefined);
  if (stream.failure !== undefined) return failureOf(oneLine(stream.failure, 300), file);
  return LOST.test(exit.stderr) ? { kind: "session-lost" } : earlyExitEnd("Codex", exit, strayLine);
}

/** The message is read too: one code can cover several causes, and the session file may be missing. */
function failureOf(detail: string, { error = "", resetsAt }: CodexSessionFile): TurnEnd {
  if (error === "context_window_exceeded" || /ran out of room/.test(detail)) return { kind: "context-full" };
  if (error === "unauthorized" || /status 401|Missing environment variable/.test(detail)) {
    return {
      kind: "locked-out",
      detail: `Codex is not logged in (${detail}). Run \`codex login\`, or correct its API key.`,
    };
  }
  // Codex's words for an account with no money. Elsewhere they may mean a limit for the minute.
  if (/Quota exceeded/.test(detail)) return lockedOutEnd("Codex", BILLING_FAULT, detail);
  const fault = accountFaultEnd("Codex", { message: detail });
  if (fault) return fault;
  if (BUSY_CODES.includes(error) || isTemporaryMessage(detail)) return limitedEnd(detail, resetsAt);
  return { kind: "crashed", cause: `Codex failed: ${detail || "an unknown error"}` };
}
