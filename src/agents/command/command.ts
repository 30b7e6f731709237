/** Any program as an agent: the prompt on stdin, the report in the file that LINEAGE_REPORT names. */
import { existsSync, rmSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { z } from "zod";
import { reportOf } from "../../core/report.ts";
import { parseReport } from "../../core/report-schema.ts";
import { oneLine } from "../../core/text.ts";
import { NO_TRACE, type TurnEnd } from "../../core/turn.ts";
import { costOf, NO_USAGE, totalTokens } from "../../core/usage.ts";
import { messageOf } from "../../input/input-error.ts";
import { readText } from "../../input/text-file.ts";
import { findProgram } from "../../process/environment.ts";
import { describeExit, type Exit, succeeded, supervise } from "../../process/supervise.ts";
import { type Agent, cutOff, type TurnRequest } from "../agent.ts";
import { withinWorktree } from "../paths.ts";
import type { CommandSettings } from "../settings.ts";

const MAX_REPORT_BYTES = 1_000_000;
/** A program does not say when its model first answers. The rest of a race waits this long at most. */
const FIRST_ANSWER_MS = 5000;

const tokens = z.number().nonnegative().catch(0);

/** What a report may add. A malformed figure is dropped, and does not cost the report its validity. */
const extrasSchema = z
  .object({
    usage: z
      .object({
        input: tokens,
        cache_write: tokens,
        cache_read: tokens,
        output: tokens,
        usd: z.number().positive().nullable().catch(null),
      })
      .catch(NO_USAGE),
    context_tokens: z.number().positive().optional().catch(undefined),
    files_read: z.array(z.string()).optional().catch(undefined),
  })
  .catch({ usage: NO_USAGE });

type Written = { value: unknown } | { problem: string } | null;

export function commandAgent(settings: CommandSettings, root: string): Agent {
  return {
    abilities: { resume: settings.sessions, fork: settings.sessions, move: settings.sessions },
    forkKeepsCache: settings.sessions,
    reportsBy: settings.reports ? "file" : "exit-code",

    async probe() {
      const [program = "", script] = settings.command;
      if (!findProgram(program, root, settings.env.PATH)) {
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

    async turn(request) {
      const reportFile = join(request.scratch, "report.json");
      rmSync(reportFile, { force: true, recursive: true });
      const answered = setTimeout(() => request.onResponse(NO_USAGE), FIRST_ANSWER_MS);
      const exit = await supervise({
        command: settings.command.map((word) => located(word, request.directory, root)),
        directory: request.directory,
        env: { ...settings.env, ...request.env, ...contract(request, reportFile) },
        stdin: request.prompt,
        seconds: request.budget.seconds,
        idleSeconds: request.budget.idleSeconds,
        signal: request.signal,
        ledger: request.ledger,
        log: request.log,
        onLine: (line) => request.onActivity(line.slice(0, 200)),
      });
      clearTimeout(answered);
      const written = readReport(reportFile);
      const extras = extrasSchema.parse(written && "value" in written ? written.value : undefined);
      const price =
        extras.usage.usd === null
          ? request.prices.of(request.model)
          : request.prices.overrideOf(request.model);
      return {
        end: endOf(exit, written, !settings.reports && request.access === "edit"),
        usage:
          price && totalTokens(extras.usage) > 0
            ? { ...extras.usage, usd: costOf(extras.usage, price) }
            : extras.usage,
        requests: 1,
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

function contract(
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

/** A script that is not committed yet is only in the user's checkout. */
function located(word: string, worktree: string, root: string): string {
  const onlyInCheckout =
    /[./]/.test(word) &&
    !isAbsolute(word) &&
    !existsSync(join(worktree, word)) &&
    existsSync(join(root, word));
  return onlyInCheckout ? join(root, word) : word;
}

function readReport(path: string): Written {
  try {
    const text = readText(path, "LINEAGE_REPORT", MAX_REPORT_BYTES);
    return text === null ? null : { value: JSON.parse(text) };
  } catch (error) {
    return { problem: `The report is not valid JSON: ${oneLine(messageOf(error), 200)}` };
  }
}

function endOf(exit: Exit, written: Written, exitCodeReports: boolean): TurnEnd {
  const parsed = written && "value" in written ? parseReport(written.value) : written;
  const report = parsed && "report" in parsed ? parsed.report : undefined;
  // A "done" from a program that then fails is not believed. Its account of a failure is.
  if (report && (succeeded(exit) || report.outcome !== "done")) return { kind: "reported", report };
  const cut = cutOff(exit);
  if (cut) return cut;
  if (!succeeded(exit)) {
    const lines = exit.stderr.split("\n");
    const said = oneLine(
      lines.find((line) => /^\s*\w*(error|exception|fatal)\b/i.test(line)) ?? lines.at(-1) ?? "",
      200,
    );
    return { kind: "crashed", cause: `The agent ${describeExit(exit)}${said ? `: ${said}` : ""}` };
  }
  if (exitCodeReports) {
    const state = "The agent exited with code 0. It gives no reports, so Lineage wrote this one.";
    return { kind: "reported", report: reportOf({ outcome: "done", state }) };
  }
  const problem =
    parsed && "problem" in parsed
      ? parsed.problem
      : "The agent ended without writing a report to LINEAGE_REPORT";
  return { kind: "no-report", problem };
}
