/** The user's own Claude Code, with its own login, run headless for one turn at a time. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { DEFAULT_CACHE_TTL } from "../../core/memory/choose.ts";
import { oneLine } from "../../core/text.ts";
import { bareTurn, contextFigures, type Turn, type TurnEnd } from "../../core/turn.ts";
import { inputTokens, NO_USAGE, ONE_HOUR_CACHE } from "../../core/usage.ts";
import { childEnvironment } from "../../system/process/environment.ts";
import { describeExit, launch, succeeded } from "../../system/process/supervise.ts";
import { type Agent, asPlainPrompt, supervisionOf, type TurnRequest } from "../agent.ts";
import { ExtraUsage } from "../extra-usage.ts";
import { withinWorktree } from "../paths.ts";
import {
  type AgentProgram,
  findAgentProgram,
  notFoundProblem,
  queryProgram,
  readVersion,
} from "../program.ts";
import { argumentsFor, environmentFor } from "./arguments.ts";
import { writeCompactionHooks } from "./compaction-hooks.ts";
import { turnEndOf } from "./ending.ts";
import { parseMessage } from "./messages.ts";
import { claudePayer, readSettingsEnvironment } from "./payer.ts";
import { CLAUDE } from "./profile.ts";
import { findMemoryFolder } from "./sandbox-home.ts";
import { ClaudeSessionFile } from "./session-file.ts";
import { type ClaudeSettings, claudeFolder } from "./settings.ts";
import { ClaudeStream } from "./stream.ts";
import { usageOfTurn, usageSoFar } from "./usage.ts";

/** Claude Code is known to print its result and then fail to exit. */
const EXIT_GRACE_MS = 5000;
/** An answer reaches the transcript a moment after it reaches the output. */
const RECOUNT_MS = 250;
/** Streams each answer in pieces. Without that, Claude Code would look idle while it writes a large file. */
const PARTIAL = { flag: "--include-partial-messages", line: /^\{"type":"stream_event"/ };

export function createClaudeAdapter(settings: ClaudeSettings, root: string): Agent {
  const program = findAgentProgram(settings, root);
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
      if (program.missing) return notFoundProblem(program.missing, CLAUDE);
      const status = await queryProgram(program, ["auth", "status"]);
      payer = claudePayer(status.output, {
        ...childEnvironment(program.env),
        ...readSettingsEnvironment(home),
      });
      if (/"loggedIn":\s*false/.test(status.output)) {
        return {
          cause: "Claude Code is not logged in.",
          fix: "Run `claude auth login`, or set ANTHROPIC_API_KEY.",
        };
      }
      // A version with no `auth status` is taken on trust, as long as it starts.
      const version = succeeded(status) ? status : await queryProgram(program, ["--version"]);
      if (succeeded(version)) return null;
      return {
        cause: `Claude Code ${describeExit(version)}: ${oneLine(version.output, 200)}`,
        fix: "Check that `claude --version` works.",
      };
    },

    async examine() {
      const { output } = await queryProgram(program, ["auth", "status"]);
      const login = /"loggedIn":\s*true/.test(output) ? "logged in" : "login unknown";
      return { version: await readVersion(program), login };
    },

    async recount({ session, began, directory, prices }) {
      const stream = new ClaudeSessionFile(home, session, began, directory).read();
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
        : runTurn(request, { ...program, command: [...program.command, PARTIAL.flag] }, settings, {
            home,
            memory: request.isolated ? undefined : findMemoryFolder(home, root),
            extraUsage,
          });
    },
  };
}

async function runTurn(
  request: TurnRequest,
  program: AgentProgram,
  settings: ClaudeSettings,
  { home, memory, extraUsage }: { home: string; memory?: string; extraUsage: ExtraUsage },
): Promise<Turn> {
  const stream = new ClaudeStream(request.directory);
  const { contextTokens: contextLimit } = request.budget;
  let isContextFull = false;
  let extraUsageEnd: TurnEnd | undefined;
  let exitTimer: NodeJS.Timeout | undefined;
  const file = new ClaudeSessionFile(home, request.session, new Date().toISOString());
  const reportUsage = (): void => {
    if (stream.requests.size === 0) return;
    const usage = usageSoFar(stream, request.prices);
    request.onKnown?.({ usage, requests: stream.ownRequests().length, trace: stream.trace() });
    request.onResponse(usage);
  };
  const hooks = writeCompactionHooks(request);
  const running = launch({
    command: [...program.command, ...argumentsFor(request, settings, { home, memory, hooks })],
    ...supervisionOf(request, settings),
    env: { ...settings.env, ...request.env, ...environmentFor(request, settings) },
    stdin: asPlainPrompt(request.prompt),
    isBusy: () => stream.isBusy,
    noise: PARTIAL.line,
    onLine(line) {
      const message = parseMessage(line);
      if (!message) return;
      const activity = stream.take(message);
      if (activity) request.onActivity(activity.replaceAll(`${request.directory}/`, ""));
      if (message.type === "assistant") {
        clearTimeout(exitTimer);
        exitTimer = undefined;
        reportUsage();
      }
      if (message.type === "result")
        exitTimer ??= setTimeout(() => void running.stop(), EXIT_GRACE_MS).unref();
      // Claude Code would wait for the limit to reset, using up the visit's time with no countdown shown.
      if (message.type === "system" && message.usage_limit) void running.stop();
      if (message.type === "rate_limit_event" && message.rate_limit_info.isUsingOverage) {
        extraUsageEnd ??= extraUsage.handleLimit(request, message.rate_limit_info.resetsAt);
        if (extraUsageEnd) void running.stop();
      }
      // A tool's result is a clean place to stop: nothing is left half-written.
      if (message.type === "user" && contextLimit && contextTokensOf(stream) >= contextLimit) {
        isContextFull = true;
        void running.stop();
      }
    },
  });
  const recounting = setInterval(() => stream.correctBy(file.read()) && reportUsage(), RECOUNT_MS);
  const exit = await running.exit.finally(() => clearInterval(recounting));
  clearTimeout(exitTimer);
  await running.stop();
  stream.correctBy(file.read());
  const own = turnEndOf(stream, exit);
  const end = own.kind === "reported" ? own : (extraUsageEnd ?? own);
  return {
    end: isContextFull && end.kind === "crashed" ? { kind: "over-budget", limit: "context" } : end,
    seconds: exit.seconds,
    ...resultOf(stream, request, settings),
  };
}

function contextTokensOf(stream: ClaudeStream): number {
  return inputTokens(stream.ownRequests().at(-1)?.usage ?? NO_USAGE);
}

function resultOf(
  stream: ClaudeStream,
  request: TurnRequest,
  { sandboxed }: ClaudeSettings,
): Omit<Turn, "end" | "seconds"> {
  const requests = stream.ownRequests();
  const last = requests.at(-1);
  const lastWrite = requests.findLast(({ usage }) => usage.cache_write > 0);
  const windows = Object.entries(stream.results.at(-1)?.modelUsage ?? {});
  // In the sandbox, even a cold session has a shell.
  const hasExtraTools = sandboxed || request.allow.length > 0 || Object.keys(request.mcp).length > 0;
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
    sealed: request.access === "sealed" ? (hasExtraTools ? "prompt" : "tools") : undefined,
  };
}
