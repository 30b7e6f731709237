/** The user's own Claude Code, with its own login, run headless for one turn at a time. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { DEFAULT_CACHE_TTL } from "../../core/memory/choose.ts";
import { oneLine } from "../../core/text.ts";
import { bareTurn, contextFigures, type Turn, type TurnEnd } from "../../core/turn.ts";
import { inputTokens, NO_USAGE, ONE_HOUR_CACHE } from "../../core/usage.ts";
import { childEnvironment } from "../../system/process/environment.ts";
import { describeExit, launch, succeeded } from "../../system/process/supervise.ts";
import { type Agent, asText, supervisionOf, type TurnRequest } from "../agent.ts";
import { ExtraUsage } from "../extra-usage.ts";
import { withinWorktree } from "../paths.ts";
import { ask, locate, notFound, type Program, versionOf } from "../program.ts";
import { argumentsFor, environmentFor } from "./arguments.ts";
import { endOf } from "./ending.ts";
import { parseMessage } from "./messages.ts";
import { claudePayer, settingsEnvironment } from "./payer.ts";
import { CLAUDE } from "./profile.ts";
import { memoryOf } from "./sandbox-home.ts";
import { SessionFile } from "./session-file.ts";
import { type ClaudeSettings, claudeFolder } from "./settings.ts";
import { Stream } from "./stream.ts";
import { usageOfTurn, usageSoFar } from "./usage.ts";

/** Claude Code is known to print its result and then fail to exit. */
const EXIT_GRACE_MS = 5000;
/** An answer reaches the transcript a moment after it reaches the output. */
const RECOUNT_MS = 250;
/** The pieces of an answer. Without them, Claude Code is silent for as long as it takes to write a large file. */
const PARTIAL = { flag: "--include-partial-messages", line: /^\{"type":"stream_event"/ };

export function createClaudeAdapter(settings: ClaudeSettings, root: string): Agent {
  const program = locate(settings, root);
  const home = claudeFolder(settings.env);
  const extraUsage = new ExtraUsage(CLAUDE.title, settings.extraUsage);
  let payer: string | undefined;

  return {
    abilities: CLAUDE.abilities,
    forkKeepsCache: true,
    reportsBy: "tool",
    pricedBy: "itself",
    payer: () => payer,

    async probe() {
      if (program.missing) return notFound(program.missing, CLAUDE);
      const status = await ask(program, ["auth", "status"]);
      payer = claudePayer(status.output, { ...childEnvironment(program.env), ...settingsEnvironment(home) });
      if (/"loggedIn":\s*false/.test(status.output)) {
        return {
          cause: "Claude Code is not logged in.",
          fix: "Run `claude auth login`, or set ANTHROPIC_API_KEY.",
        };
      }
      // A version with no `auth status` is taken on trust, as long as it starts.
      const version = succeeded(status) ? status : await ask(program, ["--version"]);
      if (succeeded(version)) return null;
      return {
        cause: `Claude Code ${describeExit(version)}: ${oneLine(version.output, 200)}`,
        fix: "Check that `claude --version` works.",
      };
    },

    async examine() {
      const { output } = await ask(program, ["auth", "status"]);
      const login = /"loggedIn":\s*true/.test(output) ? "logged in" : "login unknown";
      return { version: await versionOf(program), login };
    },

    async recount({ session, began, prices }) {
      const stream = new SessionFile(home, session, began).read();
      return {
        usage: usageSoFar(stream, prices),
        requests: stream.ownRequests().length,
        trace: stream.trace(),
      };
    },

    async turn(request) {
      const { wait } = extraUsage;
      return wait
        ? bareTurn(wait)
        : claudeTurn(request, { ...program, command: [...program.command, PARTIAL.flag] }, settings, {
            home,
            memory: memoryOf(home, root),
            extraUsage,
          });
    },
  };
}

async function claudeTurn(
  request: TurnRequest,
  program: Program,
  settings: ClaudeSettings,
  { home, memory, extraUsage }: { home: string; memory?: string; extraUsage: ExtraUsage },
): Promise<Turn> {
  const stream = new Stream();
  const { contextTokens: contextLimit } = request.budget;
  let overfull = false;
  let unpaid: TurnEnd | undefined;
  let lingering: NodeJS.Timeout | undefined;
  const file = new SessionFile(home, request.session, new Date().toISOString());
  const tellSpending = (): void => {
    if (stream.requests.size === 0) return;
    const usage = usageSoFar(stream, request.prices);
    request.onKnown?.({ usage, requests: stream.ownRequests().length, trace: stream.trace() });
    request.onResponse(usage);
  };
  const running = launch({
    command: [...program.command, ...argumentsFor(request, settings, { home, memory })],
    ...supervisionOf(request, settings),
    env: { ...settings.env, ...request.env, ...environmentFor(request, settings) },
    stdin: asText(request.prompt),
    isBusy: () => stream.isBusy,
    noise: PARTIAL.line,
    onLine(line) {
      const message = parseMessage(line);
      if (!message) return;
      const activity = stream.take(message);
      if (activity) request.onActivity(activity.replaceAll(`${request.directory}/`, ""));
      if (message.type === "assistant") {
        clearTimeout(lingering);
        lingering = undefined;
        tellSpending();
      }
      if (message.type === "result")
        lingering ??= setTimeout(() => void running.stop(), EXIT_GRACE_MS).unref();
      // It would wait for the reset itself, on the visit's time and with no countdown.
      if (message.type === "system" && message.usage_limit) void running.stop();
      if (message.type === "rate_limit_event" && message.rate_limit_info.isUsingOverage) {
        unpaid ??= extraUsage.reach(request, message.rate_limit_info.resetsAt);
        if (unpaid) void running.stop();
      }
      // A tool's result is a clean place to stop: nothing is left half-written.
      if (message.type === "user" && contextLimit && contextOf(stream) >= contextLimit) {
        overfull = true;
        void running.stop();
      }
    },
  });
  const recounting = setInterval(() => stream.correctBy(file.read()) && tellSpending(), RECOUNT_MS);
  const exit = await running.exit.finally(() => clearInterval(recounting));
  clearTimeout(lingering);
  await running.stop();
  stream.correctBy(file.read());
  const own = endOf(stream, exit);
  const end = own.kind === "reported" ? own : (unpaid ?? own);
  return {
    end: overfull && end.kind === "crashed" ? { kind: "over-budget", limit: "context" } : end,
    seconds: exit.seconds,
    ...measure(stream, request),
  };
}

function contextOf(stream: Stream): number {
  return inputTokens(stream.ownRequests().at(-1)?.usage ?? NO_USAGE);
}

function measure(stream: Stream, request: TurnRequest): Omit<Turn, "end" | "seconds"> {
  const requests = stream.ownRequests();
  const last = requests.at(-1);
  const lastWrite = requests.findLast(({ usage }) => usage.cache_write > 0);
  const windows = Object.entries(stream.results.at(-1)?.modelUsage ?? {});
  const widened = request.allow.length > 0 || Object.keys(request.mcp).length > 0;
  return {
    ...usageOfTurn(stream, request.runningTotal, request.prices),
    requests: requests.length,
    trace: stream.trace(),
    filesRead: withinWorktree(request.directory, stream.paths).filter((path) =>
      existsSync(join(request.directory, path)),
    ),
    model: last?.model,
    ...contextFigures(requests.map(({ usage }) => usage)),
    windowTokens: windows.find(([model]) => last?.model && model.startsWith(last.model))?.[1].contextWindow,
    cacheTtlSeconds: lastWrite && (lastWrite.writtenForAnHour > 0 ? ONE_HOUR_CACHE : DEFAULT_CACHE_TTL),
    commandSeconds: request.commandSeconds?.usual,
    sealed: request.access === "sealed" ? (widened ? "prompt" : "tools") : undefined,
  };
}
