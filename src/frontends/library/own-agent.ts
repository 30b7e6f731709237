/** Adapts an agent that a program passes to the library to the interface that the built-in agents have. */
import { inspect } from "node:util";
import type { Agent, TurnRequest } from "../../agents/agent.ts";
import { FIRST_ANSWER_MS, MAX_REPORT_BYTES } from "../../agents/command/adapter.ts";
import { extrasOf, type ReportExtras, refusalIn } from "../../agents/command/extras.ts";
import { endFromMessage } from "../../agents/ending.ts";
import { withinWorktree } from "../../agents/paths.ts";
import { type BilledRequest, turnFiguresOf, usageWithCost } from "../../agents/requests.ts";
import type { Report } from "../../core/report.ts";
import { parseReport } from "../../core/report-schema.ts";
import { oneLine } from "../../core/text.ts";
import { limitReached, NO_TRACE, type Turn, type TurnEnd } from "../../core/turn.ts";
import { NO_USAGE } from "../../core/usage.ts";
import { messageOf } from "../../system/input-error.ts";
import { LogFile } from "../../system/process/output.ts";
import { checkArgument, OPTIONS } from "./arguments.ts";
import { type CutOffReason, TurnDeadline } from "./turn-deadline.ts";
import type { Agent as OwnAgent, Turn as OwnTurn } from "./types/agent.ts";
import type { Report as PublicReport } from "./types/report.ts";

type Assignable<From extends To, To> = From;

/** The public `Report` is written by hand. This compiles only while it has the core's fields and types. */
export type PublicReportAgrees = [
  Assignable<keyof Report, keyof PublicReport>,
  Assignable<Required<Report>, Required<PublicReport>>,
];

export function ownAgent(own: OwnAgent): Agent {
  const { resume = false, fork = false } = own.abilities ?? {};
  return {
    abilities: { resume, fork, move: resume || fork },
    reportsBy: "message",
    probe: () => Promise.resolve(null),
    turn: (request) => takeTurn(own, request),
  };
}

async function takeTurn(own: OwnAgent, request: TurnRequest): Promise<Turn> {
  const deadline = new TurnDeadline(request);
  const file = new LogFile(request.log);
  const requests: BilledRequest[] = [];
  // `spend` prices each request once. These prices skip the table, so that summing does not search it again.
  const pricesWithoutTable = { ...request.prices, of: () => null };
  let lastWords = "";
  const firstAnswerTimer = setTimeout(
    () => requests.length === 0 && request.onResponse(NO_USAGE),
    FIRST_ANSWER_MS,
  );

  const turn: OwnTurn = {
    ...turnFieldsOf(request),
    signal: deadline.signal,
    log(given: unknown) {
      if (!deadline.noteActivity()) return;
      const text = String(given);
      lastWords = text.slice(-300);
      file.add(Buffer.from(`${text}\n`));
      request.onActivity(text);
    },
    spend(given) {
      if (!deadline.noteActivity()) return;
      checkArgument("spend", OPTIONS.spend, given);
      const { model = request.model, ...usage } = given;
      requests.push({
        model,
        usage: usageWithCost({ model, usage: extrasOf({ usage }).usage }, request.prices),
      });
      const figures = turnFiguresOf(requests, pricesWithoutTable);
      request.onKnown?.(figures);
      request.onResponse(figures.usage);
      const limit = limitReached(request.budget, figures);
      if (limit) deadline.cutOff(limit);
    },
  };
  const answer = async (): Promise<ParsedAnswer> => {
    try {
      deadline.signal.throwIfAborted();
      return parseAnswer(await own.turn(turn));
    } catch (error) {
      file.add(Buffer.from(`${inspect(error)}\n`));
      const message = error instanceof Error ? error.message : inspect(error);
      return { end: { kind: "crashed", cause: `The agent threw an error: ${oneLine(message, 200)}` } };
    }
  };

  const ending = await Promise.race([answer(), deadline.abandoned]);
  clearTimeout(firstAnswerTimer);
  deadline.close();
  file.close();
  const figures = turnFiguresOf(requests, pricesWithoutTable);
  const filesRead = ending?.extras?.files_read;
  const end = finalEndOf(deadline.cutOffReason, ending?.end);
  return {
    ...figures,
    end,
    // An agent that never calls `spend` has still made a request, at an unknown cost.
    requests: Math.max(figures.requests, end.kind === "reported" ? 1 : 0),
    model: figures.model ?? request.model,
    seconds: deadline.seconds,
    trace: { ...NO_TRACE, lastWords },
    filesRead: filesRead ? withinWorktree(request.directory, filesRead) : null,
    sealed: request.access === "sealed" ? "prompt" : undefined,
  };
}

function turnFieldsOf(request: TurnRequest): Omit<OwnTurn, "signal" | "log" | "spend"> {
  const { task, step, kind, prompt, directory, access, start, session: id, model, effort, env } = request;
  return {
    task,
    step,
    kind: kind as OwnTurn["kind"],
    prompt,
    directory,
    readOnly: access !== "edit",
    session: start.how === "fork" ? { id, start: "fork", parent: start.session } : { id, start: start.how },
    model,
    effort,
    slot: Number(env.LINEAGE_SLOT),
  };
}

interface ParsedAnswer {
  end: TurnEnd;
  extras?: ReportExtras;
}

function parseAnswer(answer: unknown): ParsedAnswer {
  const invalid = (problem: string): ParsedAnswer => ({ end: { kind: "no-report", problem } });
  if (answer === undefined || answer === null)
    return invalid("The agent ended its turn without returning a report");
  try {
    const text = typeof answer === "string" ? answer : JSON.stringify(answer);
    if (Buffer.byteLength(text) > MAX_REPORT_BYTES)
      return invalid(`The report is over ${MAX_REPORT_BYTES / 1e6} MB`);
    if (typeof answer === "string") return { end: endFromMessage(answer) };
    const value = JSON.parse(text) as { session_lost?: unknown };
    if (value.session_lost === true) return { end: { kind: "session-lost" } };
    const [extras, parsed] = [extrasOf(value), parseReport(value)];
    const end: TurnEnd =
      "report" in parsed ? { kind: "reported", ...parsed } : { kind: "no-report", ...parsed };
    return { end: refusalIn(extras) ?? end, extras };
  } catch (error) {
    return invalid(`The report is not valid JSON: ${oneLine(messageOf(error), 200)}`);
  }
}

/**
 * How the turn ended, given why it was cut off and what the agent returned. An aborted turn is interrupted,
 * not failed. A report still counts if it comes after a limit was reached.
 */
function finalEndOf(cut: CutOffReason | undefined, end: TurnEnd | undefined): TurnEnd {
  const report = end?.kind === "reported" ? end.report : undefined;
  if (end && (cut === undefined || (report && cut !== "aborted"))) return end;
  if (cut === undefined || cut === "aborted")
    return { kind: "interrupted", report: report && { ...report, outcome: "partial" } };
  return { kind: "over-budget", limit: cut };
}
