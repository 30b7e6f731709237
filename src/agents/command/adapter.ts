/** Any program as an agent: the prompt on stdin, the report in the file that LINEAGE_REPORT names. */
import { existsSync, rmSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { reportOf, UNREPORTED_STATE } from "../../core/report.ts";
import { parseReport } from "../../core/report-schema.ts";
import { oneLine } from "../../core/text.ts";
import { NO_TRACE, type TurnEnd } from "../../core/turn.ts";
import { NO_USAGE, totalTokens } from "../../core/usage.ts";
import { messageOf } from "../../system/input-error.ts";
import { describeExit, type ProcessExit, succeeded, supervise } from "../../system/process/supervise.ts";
import { readText } from "../../system/text-file.ts";
import { type Agent, endIfCutOff, supervisionOf, type TurnRequest } from "../agent.ts";
import type { CommonSettings } from "../definition.ts";
import { withinWorktree } from "../paths.ts";
import { findAgentProgram } from "../program.ts";
import { extrasOf, pricedUsage, type ReportExtras, refusalIn } from "./extras.ts";

export const MAX_REPORT_BYTES = 1_000_000;
/**
 * A program does not say when its model first answers. Other approaches in a race wait for that, so assume
 * it after this long.
 */
export const FIRST_ANSWER_MS = 5000;

export interface CommandSettings extends CommonSettings {
  sessions: boolean;
  reports: boolean;
}

type ReportFile = { value: unknown } | { problem: string } | null;

export function createCommandAdapter(settings: CommandSettings, root: string): Agent {
  return {
    abilities: { resume: settings.sessions, fork: settings.sessions, move: settings.sessions },
    forkKeepsCache: settings.sessions,
    reportsBy: settings.reports ? "file" : "exit-code",

    async probe() {
      const [program = "", script] = settings.command;
      if (findAgentProgram(settings, root).missing) {
        return {
          cause: `The program "${program}" was not found, or is not executable.`,
          fix: "Install it, or correct the agent's `command`.",
        };
      }
      const isScript = script !== undefined && /^[^-\s]\S*\.(m?[jt]s|cjs|py|sh|rb)$/.test(script);
      if (!isScript || existsSync(isAbsolute(script) ? script : join(root, script))) return null;
      return {
        cause: `The script "${script}" was not found.`,
        fix: "Correct the agent's `command`. Paths start at the repository's root.",
      };
    },

    async recount(turn) {
      return { usage: pricedUsage(extrasIn(readReport(reportFileIn(turn.scratch))), turn), requests: 1 };
    },

    async turn(request) {
      const reportFile = reportFileIn(request.scratch);
      rmSync(reportFile, { force: true, recursive: true });
      const answered = setTimeout(() => request.onResponse(NO_USAGE), FIRST_ANSWER_MS);
      const exit = await supervise({
        command: settings.command.map((word) => resolveScript(word, request.directory, root)),
        ...supervisionOf(request, settings),
        env: { ...settings.env, ...request.env, ...turnVariables(request, reportFile) },
        stdin: request.prompt,
        onLine: (line) => request.onActivity(line),
      });
      clearTimeout(answered);
      const written = readReport(reportFile);
      const extras = extrasIn(written);
      const usage = pricedUsage(extras, request);
      const refusal = refusalIn(extras);
      return {
        end: refusal ?? endOf(exit, written, !settings.reports && request.access === "edit"),
        usage,
        requests: refusal && totalTokens(usage) === 0 ? 0 : 1,
        seconds: exit.seconds,
        trace: { ...NO_TRACE, lastWords: exit.output.slice(-300) },
        filesRead: extras.files_read ? withinWorktree(request.directory, extras.files_read) : null,
        model: request.model,
        contextTokens: extras.context_tokens,
        sealed: request.access === "sealed" ? "prompt" : undefined,
      };
    },
  };
}

function reportFileIn(scratch: string): string {
  return join(scratch, "report.json");
}

function extrasIn(written: ReportFile): ReportExtras {
  return extrasOf(written && "value" in written ? written.value : undefined);
}

function turnVariables(
  { task, step, session, start, model, effort }: TurnRequest,
  reportFile: string,
): NodeJS.ProcessEnv {
  return {
    LINEAGE_REPORT: reportFile,
    LINEAGE_TASK: task,
    LINEAGE_STEP: step,
    LINEAGE_SESSION: session,
    LINEAGE_START: start.how,
    LINEAGE_PARENT: start.how === "fork" ? start.session : undefined,
    LINEAGE_MODEL: model,
    LINEAGE_EFFORT: effort,
  };
}

/**
 * Points a word of the command at the user's checkout if it names a file that is only there, such as an
 * uncommitted script.
 */
function resolveScript(word: string, worktree: string, root: string): string {
  const onlyInCheckout =
    /[./]/.test(word) &&
    !isAbsolute(word) &&
    !existsSync(join(worktree, word)) &&
    existsSync(join(root, word));
  return onlyInCheckout ? join(root, word) : word;
}

function readReport(path: string): ReportFile {
  try {
    const text = readText(path, "LINEAGE_REPORT", MAX_REPORT_BYTES);
    return text === null ? null : { value: JSON.parse(text) };
  } catch (error) {
    return { problem: `The report is not valid JSON: ${oneLine(messageOf(error), 200)}` };
  }
}

function endOf(exit: ProcessExit, written: ReportFile, exitCodeReports: boolean): TurnEnd {
  const parsed = written && "value" in written ? parseReport(written.value) : written;
  const report = parsed && "report" in parsed ? parsed.report : undefined;
  // An interrupted turn is not a failed task, whatever the program reported.
  if (exit.stopped === "aborted")
    return { kind: "interrupted", report: report && { ...report, outcome: "partial" } };
  // A report of "done" counts only with exit code 0. Any other outcome counts whatever the exit code.
  if (report && (succeeded(exit) || report.outcome !== "done")) return { kind: "reported", report };
  const cut = endIfCutOff(exit);
  if (cut) return cut;
  if (!succeeded(exit)) {
    const lines = exit.stderr.split("\n");
    const stderr = oneLine(
      lines.find((line) => /^\s*\w*(error|exception|fatal)\b/i.test(line)) ?? lines.at(-1) ?? "",
      200,
    );
    return { kind: "crashed", cause: `The agent ${describeExit(exit)}${stderr ? `: ${stderr}` : ""}` };
  }
  if (exitCodeReports) {
    return { kind: "reported", report: reportOf({ outcome: "done", state: UNREPORTED_STATE }) };
  }
  const problem =
    parsed && "problem" in parsed
      ? parsed.problem
      : "The agent ended without writing a report to LINEAGE_REPORT";
  return { kind: "no-report", problem };
}
