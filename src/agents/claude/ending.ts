/** How a turn of Claude Code ended. Neither its exit code nor a "success" subtype means success. */
import { parseReport } from "../../core/report-schema.ts";
import { oneLine } from "../../core/text.ts";
import type { TurnEnd } from "../../core/turn.ts";
import { describeExit, type Exit } from "../../system/process/supervise.ts";
import { cutOff } from "../agent.ts";
import {
  accountFault,
  isTemporaryStatus,
  limited,
  lockedOut,
  MODEL_REFUSED,
  soundsTemporary,
  unlessRefused,
} from "../refusals.ts";
import type { Result } from "./messages.ts";
import type { Stream } from "./stream.ts";

const TEMPORARY_CODES: unknown[] = ["rate_limit", "server_error", "overloaded"];
const LOST = /No conversation found with session ID/;

export function endOf(stream: Stream, exit: Exit): TurnEnd {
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
  // A limit's notice can come as a success, in place of any answer.
  if (completed && (refusal || (stream.requests.size === 0 && soundsTemporary(result.result ?? ""))))
    return limited(oneLine(result.result ?? "A usage limit", 300), stream.resetsAt);
  if (completed)
    return {
      kind: "no-report",
      problem: "The agent ended its turn without calling StructuredOutput, so there is no report",
    };
  const cut = cutOff(exit);
  if (cut) return unlessRefused(cut, refusal);
  // A turn that is stopped to wait for a reset gives the result of an aborted one.
  if (refusal && result?.subtype !== "success") return refusal;
  if (result) return failureOf(result, stream);
  if (LOST.test(exit.stderr)) return { kind: "session-lost" };
  const said = oneLine(exit.stderr, 300);
  return {
    kind: "crashed",
    cause: `Claude Code ${describeExit(exit)} with no result${said ? `: ${said}` : ""}`,
  };
}

/** The refusal that Claude Code was still retrying when it ended. No status means that nothing answered. */
function refusalOf({ refused, resetsAt }: Stream): TurnEnd | undefined {
  if (!refused) return undefined;
  if (refused.status === 401) return loggedOut(refused.why);
  const fault = accountFault("Claude Code", { message: refused.why });
  if (fault) return fault;
  const temporary = refused.status === undefined || isTemporaryStatus(refused.status);
  return temporary ? limited(`Claude Code's requests are failing (${refused.why})`, resetsAt) : undefined;
}

function loggedOut(detail: string): TurnEnd {
  return {
    kind: "locked-out",
    detail: `Claude Code is not logged in (${detail}). Run \`claude auth login\`, or correct its API key.`,
  };
}

function failureOf(result: Result, { error, resetsAt, refused }: Stream): TurnEnd {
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
  if (error === "authentication_failed" || status === 401) return loggedOut(detail);
  // A subscription's limit may be worded as one of spending, and lifts by itself.
  const fault =
    resetsAt === undefined && accountFault("Claude Code", { message: detail, status, code: error });
  if (fault) return fault;
  // Anthropic refuses an account or a model with these. Other providers also refuse one task's content so.
  if (resetsAt === undefined && (status === 403 || status === 404))
    return lockedOut("Claude Code", MODEL_REFUSED, detail);
  const temporary = status === undefined ? soundsTemporary(detail) : isTemporaryStatus(status);
  if (temporary || TEMPORARY_CODES.includes(error) || refused?.status === 429)
    return limited(detail, resetsAt);
  return { kind: "crashed", cause: `Claude Code failed: ${detail}` };
}
