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
import { parseServers } from "../mcp.ts";
import { locate, notFound, versionOf } from "../program.ts";
import { difference, type Figures, figuresOf, priced } from "../requests.ts";
import { argumentsFor, environmentFor } from "./arguments.ts";
import { endOf } from "./ending.ts";
import { callOf, parseCodexEvent } from "./events.ts";
import { askLogin } from "./login.ts";
import { CODEX } from "./profile.ts";
import { SessionFile } from "./session-file.ts";
import { type CodexSettings, codexFolder } from "./settings.ts";
import { Stream } from "./stream.ts";
import { userConfig } from "./user-config.ts";

export function createCodexAdapter(settings: CodexSettings, root: string): Agent {
  const program = locate(settings, root);
  const home = codexFolder(settings.env);
  const extraUsage = new ExtraUsage(CODEX.title, settings.extraUsage);
  let payer: string | undefined;

  return {
    abilities: CODEX.abilities,
    reportsBy: "message",
    pricedBy: "table",
    payer: () => payer,

    async probe() {
      if (program.missing) return notFound(program.missing, CODEX);
      const login = await askLogin(program, home);
      payer = login.payer;
      if (login.state) return null;
      return { cause: "Codex is not logged in.", fix: "Run `codex login`, or set CODEX_API_KEY." };
    },

    async examine() {
      const version = await versionOf(program);
      if (version === undefined)
        return {
          cause: "The program gives no version, as Codex would.",
          fix: "Check that the agent's `command` is Codex.",
        };
      return { version, login: (await askLogin(program, home)).state ?? "not logged in" };
    },

    async recount({ agentSession, began, prices }) {
      const file = new SessionFile(home, undefined);
      file.catchUp(agentSession);
      return figuresOf(
        file.requests.filter(({ at }) => at >= began),
        prices,
      );
    },

    async turn(request) {
      const { wait } = extraUsage;
      if (wait) return bareTurn(wait);
      if (request.start.how !== "new" && !request.source?.agentSession) return bareTurn(NO_SESSION_ID);
      const mcp = parseServers(request.mcp);
      if ("cause" in mcp) return bareTurn({ kind: "crashed", ...mcp });
      const schemaFile = join(request.scratch, "report.schema.json");
      writeFileSync(schemaFile, JSON.stringify(strictReportJsonSchema()));
      const command = [
        ...program.command,
        ...argumentsFor(request, settings, { schemaFile, ...mcp, user: userConfig(home) }),
      ];
      return codexTurn(request, command, settings, { home, extraUsage });
    },
  };
}

async function codexTurn(
  request: TurnRequest,
  command: string[],
  settings: CodexSettings,
  { home, extraUsage }: { home: string; extraUsage: ExtraUsage },
): Promise<Turn> {
  const resumed = request.start.how === "resume" ? request.source?.agentSession : undefined;
  const [stream, file] = [new Stream(), new SessionFile(home, resumed)];
  let garbage: string | undefined;
  let stoppedAs: TurnEnd | undefined;
  const stop = (end: TurnEnd): void => {
    stoppedAs ??= end;
    void running.stop();
  };
  // For an id that it cannot read, Codex starts a new thread and says nothing.
  const strayed = (): boolean => resumed !== undefined && (stream.thread ?? resumed) !== resumed;
  // Codex prints nothing as the model polls a command that it left running. Only its file shows those requests.
  let asked = 0;
  const askedAgain = (): boolean => {
    const before = asked;
    file.catchUp(stream.thread);
    asked = file.requests.length;
    return asked > before;
  };

  const running = launch({
    ...supervisionOf(request, settings),
    command,
    env: environmentFor(request, settings),
    stdin: request.prompt,
    isBusy: () => stream.isBusy || askedAgain(),
    onLine(line) {
      const event = parseCodexEvent(line);
      if (!event) {
        if (line.trim() && parseJson(z.unknown(), line) === undefined) garbage = line;
        return;
      }
      const activity = stream.take(event);
      if (strayed())
        return stop({ kind: "session-lost", why: "Codex began a new thread instead of resuming" });
      if (activity) request.onActivity(activity.replaceAll(`${request.directory}/`, ""));
      if (event.type === "thread.started") request.onKnown?.({ agentSession: event.thread_id });
      if (!("item" in event)) return;
      file.catchUp(stream.thread);
      const soFar = figuresOf(file.requests, request.prices);
      if (soFar.requests > 0) request.onResponse(soFar.usage);
      request.onKnown?.({ ...soFar, trace: stream.trace() });
      const unpaid = file.onCredits && extraUsage.reach(request, file.resetsAt);
      if (unpaid) stop(unpaid);
      // A tool's result is a clean place to stop: nothing is left half-written.
      const limit =
        event.type === "item.completed" && callOf(event.item) && limitReached(request.budget, soFar);
      if (limit) stop({ kind: "over-budget", limit });
    },
  });
  const exit = await running.exit;
  await running.stop();
  file.catchUp(stream.thread);
  if (stream.completed && file.onCredits) extraUsage.reach(request, file.resetsAt);

  const overruled = strayed() || !stream.completed ? stoppedAs : undefined;
  return {
    end: overruled ?? endOf(stream, file, exit, garbage),
    ...measure(stream, file, request),
    seconds: exit.seconds,
    trace: stream.trace(),
    // It reads through the shell, so its reads cannot be told.
    filesRead: null,
    windowTokens: file.windowTokens,
    runningTotal: stream.runningTotal,
    agentSession: strayed() ? undefined : stream.thread,
    sealed: request.access === "sealed" ? CODEX.sealed : undefined,
  };
}

/** Without a session file, the turn's usage is the growth of the thread's running total. */
function measure({ runningTotal }: Stream, file: SessionFile, request: TurnRequest): Figures {
  const { model, prices } = request;
  if (file.requests.length > 0 || !runningTotal) return figuresOf(file.requests, prices);
  const usage = difference(runningTotal, request.runningTotal ?? NO_USAGE);
  return { usage: priced({ model, usage }, prices), requests: 1, model };
}
