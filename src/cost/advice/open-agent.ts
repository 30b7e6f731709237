/** Opening the user's own agent: for them to work in, or for one question to a throwaway fork. */
import { once } from "node:events";
import { constants } from "node:os";
import spawn from "cross-spawn";
import { WITHOUT_OUTER_SESSION } from "../../agents/claude/conventions.ts";
import { parseCodexEvent } from "../../agents/codex/events.ts";
import { PROFILES } from "../../agents/profiles.ts";
import { locate, notFound, type Program } from "../../agents/program.ts";
import { parseFields, text } from "../../agents/transcripts/fields.ts";
import { oneLine } from "../../core/text.ts";
import { render } from "../../project/prompts/templates.ts";
import { InputError } from "../../system/input-error.ts";
import { isWithin } from "../../system/paths.ts";
import { childEnvironment } from "../../system/process/environment.ts";
import { describeExit, succeeded, supervise } from "../../system/process/supervise.ts";
import { sessionFolders } from "../audit/files.ts";
import type { Advice } from "./advise.ts";
import type { Place } from "./place.ts";

const ASK_SECONDS = 600;

/** The configuration's agent of the session's type, or else the program of that name. */
export function programFor(
  { config, root }: Place,
  { transcript: { agent }, directory }: Advice,
): Program & { missing?: string } {
  const ofType = Object.entries(config.agents).filter(([, { type }]) => type === agent);
  // The built-in agent is always there, so one that the user added outranks it.
  const [, settings] = ofType.find(([, { command }]) => command.join() !== agent) ?? ofType[0] ?? [];
  const usual = { type: "command", command: [agent], env: {}, sessions: false, reports: false } as const;
  return { ...locate(settings ?? usual, root), directory };
}

export function requireProgram({ missing }: { missing?: string }, { transcript }: Advice): void {
  if (missing) throw new InputError(notFound(missing, PROFILES.get(transcript.agent)));
}

/** How the agent is told which session. Undefined when it could not find it: only Claude Code takes a path. */
export function handleOf({ transcript: { agent, path, session } }: Advice): string | undefined {
  const [live = ""] = sessionFolders(agent);
  // An id comes from a file, and must not pass for a flag.
  if (isWithin(live, path) && /^\w[\w-]*$/.test(session)) return session;
  return agent === "claude" ? path : undefined;
}

/** Another model or effort would find the cache cold, and neither agent is sure to remember them. */
function sameAssignee({ transcript, sources: { story } }: Advice): string[] {
  const effort = `model_reasoning_effort=${JSON.stringify(story.effort)}`;
  return [
    ...(story.model ? [`--model=${story.model}`] : []),
    ...(story.effort && transcript.agent === "codex" ? ["-c", effort] : []),
  ];
}

export function resumeArguments(advice: Advice, handle: string): string[] {
  return [advice.transcript.agent === "claude" ? "--resume" : "resume", handle, ...sameAssignee(advice)];
}

/** Claude Code would put a file's content in place of "@path", and a brief quotes commands' output. */
export function briefPrompt({ config }: Place, brief: string): string {
  return render(config.templates["take-over"], { brief }).replace(/(^|\s)@/g, "$1\\@");
}

/** Leaves the session as it was, and saves no new one. Throws an InputError when no answer comes. */
export async function askFork(
  place: Place,
  advice: Advice,
  program: Program,
  handle: string,
): Promise<string> {
  const claude = advice.transcript.agent === "claude";
  const heard: { answer?: string; problem?: string } = {};
  const exit = await supervise({
    ...program,
    command: [...program.command, ...(claude ? claudeFork(advice, handle) : codexFork(advice, handle))],
    env: { ...program.env, ...WITHOUT_OUTER_SESSION },
    stdin: render(place.config.templates["ask-brief"], {}),
    seconds: ASK_SECONDS,
    signal: place.signal,
    onLine(line) {
      const { type, is_error, result } = parseFields(line) ?? {};
      if (type === "result") heard[is_error ? "problem" : "answer"] = text(result);
      const event = claude ? undefined : parseCodexEvent(line);
      if (event?.type === "item.completed" && event.item.type === "agent_message")
        heard.answer = event.item.text;
      if (event?.type === "turn.failed") heard.problem = event.error.message;
    },
  });
  place.signal?.throwIfAborted();
  const answer = heard.answer?.trim();
  if (succeeded(exit) && answer) return place.secrets.mask(answer);
  const said = oneLine(await place.secrets.mask(heard.problem ?? exit.output), 300);
  throw new InputError({
    cause: `The fork wrote no brief: ${succeeded(exit) ? "its answer was empty" : `it ${describeExit(exit)}. ${said}`}`,
    fix: "The session is untouched. Use --brief in place of --ask, for a brief from its transcript.",
  });
}

/** No schema is given and no tool taken away, since either would cost the fork its cache. */
function claudeFork(advice: Advice, handle: string): string[] {
  const settings = { disableAllHooks: true, permissions: { deny: ["Edit(//**)"] } };
  return [
    "--print",
    "--verbose",
    "--output-format=stream-json",
    "--max-turns=8",
    "--resume",
    handle,
    "--fork-session",
    "--no-session-persistence",
    ...sameAssignee(advice),
    "--permission-mode=dontAsk",
    "--settings",
    JSON.stringify(settings),
  ];
}

/** An ephemeral fork keeps its parent's cache key. */
function codexFork(advice: Advice, handle: string): string[] {
  const overrides = [
    'approval_policy="never"',
    "features.hooks=false",
    "features.unbounded_connection_retries=false",
  ];
  return [
    "exec",
    "--json",
    "--ephemeral",
    "--ignore-rules",
    "--skip-git-repo-check",
    "--sandbox=read-only",
    `--cd=${advice.directory}`,
    ...sameAssignee(advice),
    ...overrides.flatMap((each) => ["-c", each]),
    "fork",
    handle,
    "-",
  ];
}

/** Gives the agent the terminal until it exits. Returns its exit code, as a shell would. */
export async function handOver({ command: [name = "", ...args], directory, env }: Program): Promise<number> {
  const child = spawn(name, args, { cwd: directory, env: childEnvironment(env), stdio: "inherit" });
  // The terminal sends Ctrl-C to the agent too, and it is the agent's to answer.
  const handlers = { SIGINT() {}, SIGTERM: () => child.kill("SIGTERM"), SIGHUP: () => child.kill("SIGHUP") };
  for (const [signal, handler] of Object.entries(handlers)) process.on(signal, handler);
  try {
    await once(child, "exit");
    return child.exitCode ?? 128 + constants.signals[child.signalCode ?? "SIGTERM"];
  } finally {
    for (const [signal, handler] of Object.entries(handlers)) process.off(signal, handler);
  }
}
