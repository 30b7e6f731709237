/** How a turn of Codex ended. It validates no report itself, and exits 0 on any last message. */
import { oneLine } from "../../core/text.ts";
import type { TurnEnd } from "../../core/turn.ts";
import type { Exit } from "../../system/process/supervise.ts";
import { cutOff } from "../agent.ts";
import { earlyExit, endFromMessage } from "../ending.ts";
import { accountFault, limited, lockedOut, soundsTemporary, UNBILLED, unlessRefused } from "../refusals.ts";
import type { SessionFile } from "./session-file.ts";
import type { Stream } from "./stream.ts";

const LOST = /no rollout found|missing source rollout/;
const BUSY_CODES = ["usage_limit_exceeded", "server_overloaded", "internal_server_error"];

export function endOf(stream: Stream, file: SessionFile, exit: Exit, garbage: string | undefined): TurnEnd {
  // A report stands even if the process then had to be stopped.
  if (stream.completed) return endFromMessage(stream.answer);
  const cut = cutOff(exit);
  const { retrying = "" } = stream;
  if (cut)
    return unlessRefused(cut, soundsTemporary(retrying) ? limited(retrying, file.resetsAt) : undefined);
  if (stream.failure !== undefined) return failureOf(oneLine(stream.failure, 300), file);
  return LOST.test(exit.stderr) ? { kind: "session-lost" } : earlyExit("Codex", exit, garbage);
}

/** The message is read too: one code can cover several causes, and the session file may be missing. */
function failureOf(detail: string, { error = "", resetsAt }: SessionFile): TurnEnd {
  if (error === "context_window_exceeded" || /ran out of room/.test(detail)) return { kind: "context-full" };
  if (error === "unauthorized" || /status 401|Missing environment variable/.test(detail)) {
    return {
      kind: "locked-out",
      detail: `Codex is not logged in (${detail}). Run \`codex login\`, or correct its API key.`,
    };
  }
  // Codex's words for an account with no money. Elsewhere they may mean a limit for the minute.
  if (/Quota exceeded/.test(detail)) return lockedOut("Codex", UNBILLED, detail);
  const fault = accountFault("Codex", { message: detail });
  if (fault) return fault;
  if (BUSY_CODES.includes(error) || soundsTemporary(detail)) return limited(detail, resetsAt);
  return { kind: "crashed", cause: `Codex failed: ${detail || "an unknown error"}` };
}
