/** The user's own Codex, with its own login, run through `codex exec` for one turn at a time. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { strictReportJsonSchema } from "../../core/report-schema.ts";
import { bareTurn, limitReached, type Turn, type TurnEnd } from "../../core/turn.ts";
import { NO_USAGE } from "../../core/usage.ts";
import { parseJson } from "../../system/parse-json.ts";
import { launch } from "../../system/process/supervise.ts";
import { type Agent, supervisionOf, type TurnRequest } from "../agent.ts";
import { NO_SESSION_ID } from "../ending.ts";
import { ExtraUsage } from "../extra-usage.ts";
import { parseMcpServers } from "../mcp.ts";
import { findAgentProgram, notFoundProblem, readVersion } from "../program.ts";
import { type TurnFigures, turnFiguresOf, usageBetween, usageWithCost } from "../requests.ts";
import { findSessionStore } from "../session-store.ts";
import { argumentsFor, environmentFor } from "./arguments.ts";
import { turnEndOf } from "./ending.ts";
import { describeCall, parseCodexEvent } from "./events.ts";
import { checkLogin } from "./login.ts";
import { CODEX } from "./profile.ts";
import { CodexSessionFile } from "./session-file.ts";
import { type CodexSettings, codexFolder } from "./settings.ts";
import { CodexStream } from "./stream.ts";
import { readUserConfig } from "./user-config.ts";

export function createCodexAdapter(settings: CodexSettings, root: string): Agent {
  const program = findAgentProgram(settings, root);
  const home = codexFolder(settings.env);
  const extraUsage = new ExtraUsage(CODEX.title, settings.extraUsage);
  let payer: string | undefined;

  return {
    abilities: CODEX.abilities,
    reportsBy: "message",
    pricedBy: "table",
    payer: () => payer,

    async probe() {
      if (program.missing) return notFoundProblem(program.missing, CODEX);
      const login = await checkLogin(program, home);
      payer = login.payer;
      if (login.state) return null;
      return { cause: "Codex is not logged in.", fix: "Run `codex login`, or set CODEX_API_KEY." };
    },

    async examine() {
      const version = await readVersion(program);
      if (version === undefined)
        return {
          cause: "The program gives no version, as Codex would.",
          fix: "Check that the agent's `command` is Codex.",
        };
      return { version, login: (await checkLogin(program, home)).state ?? "not logged in" };
    },

    async recount({ session, agentSession, began, prices }) {
      const file = new CodexSessionFile(findSessionStore(session) ?? home, undefined);
      file.catchUp(agentSession);
      return turnFiguresOf(
        file.requests.filter(({ at }) => at >= began),
        prices,
      );
    },

    async turn(request) {
      const { wait } = extraUsage;
      if (wait) return bareTurn(wait);
      if (request.start.how !== "new" && !request.source?.agentSession) return bareTurn(NO_SESSION_ID);
      const mcp = parseMcpServers(request.mcp);
      if ("cause" in mcp) return bareTurn({ kind: "crashed", ...mcp });
      const schemaFile = join(request.scratch, "report.schema.json");
      writeFileSync(schemaFile, JSON.stringify(strictReportJsonSchema()));
      const command = [
        ...program.command,
        ...argumentsFor(request, settings, { schemaFile, ...mcp, user: readUserConfig(home) }),
      ];
      return runTurn(request, command, settings, { home, extraUsage });
    },
  };
}

async function runTurn(
  request: TurnRequest,
  command: string[],
  settings: CodexSettings,
  { home, extraUsage }: { home: string; extraUsage: ExtraUsage },
): Promise<Turn> {
  const resumed = request.start.how === "resume" ? request.source?.agentSession : undefined;
  const stream = new CodexStream(request.directory);
  const file = new CodexSessionFile(findSessionStore(request.session) ?? home, resumed);
  let strayLine: string | undefined;
  let stoppedAs: TurnEnd | undefined;
  const stop = (end: TurnEnd): void => {
    stoppedAs ??= end;
    void running.stop();
  };
  // For an id that it cannot read, Codex starts a new session and says nothing.
  const isInWrongThread = (): boolean => resumed !== undefined && (stream.thread ?? resumed) !== resumed;
  // Codex prints nothing while the model polls a running command. Only the session file shows that it is not idle.
  let requestsSeen = 0;
  const pollForNewRequests = (): boolean => {
    const before = requestsSeen;
    file.catchUp(stream.thread);
    requestsSeen = file.requests.length;
    return requestsSeen > before;
  };

  const running = launch({
    ...supervisionOf(request, settings),
    command,
    env: environmentFor(request, settings),
    stdin: request.prompt,
    isBusy: () => stream.isBusy || pollForNewRequests(),
    onLine(line) {
      const event = parseCodexEvent(line);
      if (!event) {
        if (line.trim() && parseJson(z.unknown(), line) === undefined) strayLine = line;
        return;
      }
      const activity = stream.take(event);
      if (isInWrongThread())
        return stop({ kind: "session-lost", why: "Codex began a new thread instead of resuming" });
      if (activity) request.onActivity(activity.replaceAll(`${request.directory}/`, ""));
      if (event.type === "thread.started") request.onKnown?.({ agentSession: event.thread_id });
      if (!("item" in event)) return;
      file.catchUp(stream.thread);
      const soFar = turnFiguresOf(file.requests, request.prices);
      if (soFar.requests > 0) request.onResponse(soFar.usage);
      request.onKnown?.({ ...soFar, trace: stream.trace() });
      const extraUsageEnd = file.onCredits && extraUsage.handleLimit(request, file.resetsAt);
      if (extraUsageEnd) stop(extraUsageEnd);
      // A tool's result is a clean place to stop: nothing is left half-written.
      const limit =
        event.type === "item.completed" && describeCall(event.item) && limitReached(request.budget, soFar);
      if (limit) stop({ kind: "over-budget", limit });
    },
  });
  const exit = await running.exit;
  await running.stop();
  file.catchUp(stream.thread);
  if (stream.completed && file.onCredits) extraUsage.handleLimit(request, file.resetsAt);

  const forcedEnd = isInWrongThread() || !stream.completed ? stoppedAs : undefined;
  return {
    end: forcedEnd ?? turnEndOf(stream, file, exit, strayLine),
    ...figuresOfTurn(stream, file, request),
    seconds: exit.seconds,
    trace: stream.trace(),
    // It reads through the shell, so the whole list of the files that it read is not known.
    filesRead: null,
    windowTokens: file.windowTokens,
    runningTotal: stream.runningTotal,
    agentSession: isInWrongThread() ? undefined : stream.thread,
    sealed: request.access === "sealed" ? CODEX.sealed : undefined,
  };
}

/** Without a session file, the turn's usage is the growth of the session's running total. */
function figuresOfTurn(
  { runningTotal }: CodexStream,
  file: CodexSessionFile,
  request: TurnRequest,
): TurnFigures {
  const { model, prices } = request;
  if (file.requests.length > 0 || !runningTotal) return turnFiguresOf(file.requests, prices);
  const usage = usageBetween(runningTotal, request.runningTotal ?? NO_USAGE);
  return { usage: usageWithCost({ model, usage }, prices), requests: 1, model };
}
