/** How a turn of Claude Code ended. Neither its exit code nor a "success" subtype means success. */
import { parseReport } from "../../core/report-schema.ts";
import { oneLine } from "../../core/text.ts";
import type { TurnEnd } from "../../core/turn.ts";
import { describeExit, type ProcessExit } from "../../system/process/supervise.ts";
import { endIfCutOff } from "../agent.ts";
import {
  accountFaultEnd,
  isTemporaryMessage,
  isTemporaryStatus,
  limitedEnd,
  lockedOutEnd,
  MODEL_REFUSED,
  preferRefusal,
} from "../refusals.ts";
import type { ResultMessage } from "./messages.ts";
import type { ClaudeStream } from "./stream.ts";

const TEMPORARY_CODES: unknown[] = ["rate_limit", "server_error", "overloaded"];
const LOST = /No conversation found with session ID/;

export function turnEndOf(stream: ClaudeStream, exit: ProcessExit): TurnEnd {
  const result = stream.results.at(-1);
  const completed = result && !result.is_error && (result.terminal_reason ?? "completed") === "completed";
  // A report stands even if the process then had to be stopped.
  if (completed && result.structured_output !== undefined) {
    const parsed = parseReport(result.structured_output);
    return "report" in parsed
      ? { kind: "reported", report: parsed.report }
      : { kind: "no-report", problem: parsed.problem };
  }
  const refusal = refusalOf(stream);
  // A usage limit can be reported as a successful result, with no answer.
  if (completed && (refusal || (stream.requests.size === 0 && isTemporaryMessage(result.result ?? ""))))
    return limitedEnd(oneLine(result.result ?? "A usage limit", 300), stream.resetsAt);
  if (completed)
    return {
      kind: "no-report",
      problem: "The agent ended its turn without calling StructuredOutput, so there is no report",
    };
  const cut = endIfCutOff(exit);
  if (cut) return preferRefusal(cut, refusal);
  // When Lineage stops Claude Code at a usage limit, the result only says that the turn was aborted.
  if (refusal && result?.subtype !== "success") return refusal;
  if (result) return failureOf(result, stream);
  if (LOST.test(exit.stderr)) return { kind: "session-lost" };
  const stderr = oneLine(exit.stderr, 300);
  return {
    kind: "crashed",
    cause: `Claude Code ${describeExit(exit)} with no result${stderr ? `: ${stderr}` : ""}`,
  };
}

/** The refusal that Claude Code was still retrying when it ended. No status means that nothing answered. */
function refusalOf({ refused, resetsAt }: ClaudeStream): TurnEnd | undefined {
  if (!refused) return undefined;
  if (refused.status === 401) return loggedOutEnd(refused.why);
  const fault = accountFaultEnd("Claude Code", { message: refused.why });
  if (fault) return fault;
  const temporary = refused.status === undefined || isTemporaryStatus(refused.status);
  return temporary ? limitedEnd(`Claude Code's requests are failing (${refused.why})`, resetsAt) : undefined;
}

function loggedOutEnd(detail: string): TurnEnd {
  return {
    kind: "locked-out",
    detail: `Claude Code is not logged in (${detail}). Run \`claude auth login\`, or correct its API key.`,
  };
}

function failureOf(result: ResultMessage, { error, resetsAt, refused }: ClaudeStream): TurnEnd {
  const detail =
    oneLine(result.result ?? result.errors.join("; "), 300) || (result.terminal_reason ?? "an unknown error");
  const status = result.api_error_status;
  if (result.startup_failure_reason === "resume_target_not_found" || LOST.test(detail))
    return { kind: "session-lost" };
  if (result.subtype === "error_max_turns") return { kind: "over-budget", limit: "turns" };
  if (result.subtype === "error_max_budget_usd") return { kind: "over-budget", limit: "usd" };
  if (result.subtype === "error_max_structured_output_retries")
    return { kind: "no-report", problem: `The report was never valid: ${detail}` };
  if (result.terminal_reason === "prompt_too_long") return { kind: "context-full" };
  if (error === "authentication_failed" || status === 401) return loggedOutEnd(detail);
  // An error with a reset time is a subscription's limit, even if it is worded as a spending cap.
  const fault =
    resetsAt === undefined && accountFaultEnd("Claude Code", { message: detail, status, code: error });
  if (fault) return fault;
  // From Anthropic these mean a refused account or model. Other providers also use them for one task's content,
  // so `accountFaultEnd` does not.
  if (resetsAt === undefined && (status === 403 || status === 404))
    return lockedOutEnd("Claude Code", MODEL_REFUSED, detail);
  const temporary = status === undefined ? isTemporaryMessage(detail) : isTemporaryStatus(status);
  if (temporary || TEMPORARY_CODES.includes(error) || refused?.status === 429)
    return limitedEnd(detail, resetsAt);
  return { kind: "crashed", cause: `Claude Code failed: ${detail}` };
}
