/** Opening the user's own agent: for them to work in, or for one question to a throwaway fork. */
import { once } from "node:events";
import { constants } from "node:os";
import spawn from "cross-spawn";
import type { Problem } from "../../agents/agent.ts";
import { WITHOUT_OUTER_SESSION } from "../../agents/claude/records.ts";
import type { ForkReply, SessionToOpen } from "../../agents/definition.ts";
import { locate, notFound, type Program } from "../../agents/program.ts";
import { PROFILES, transcriptSourceOf } from "../../agents/registry.ts";
import { oneLine } from "../../core/text.ts";
import { render } from "../../project/prompts/templates.ts";
import { InputError } from "../../system/input-error.ts";
import { isWithin } from "../../system/paths.ts";
import { childEnvironment } from "../../system/process/environment.ts";
import { describeExit, succeeded, supervise } from "../../system/process/supervise.ts";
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
  return { ...locate(settings ?? { command: [agent], env: {} }, root), directory };
}

export function requireProgram({ missing }: { missing?: string }, { transcript }: Advice): void {
  if (missing) throw new InputError(notFound(missing, PROFILES.get(transcript.agent)));
}

/** How to name the session to the agent: by its id, or else by its transcript's path, if the agent takes one. */
export function handleOf({ transcript: { agent, path, session } }: Advice): string | undefined {
  const source = transcriptSourceOf(agent);
  // The id was read from a file, and must not be mistaken for a flag.
  if (isWithin(source.folders()[0], path) && /^\w[\w-]*$/.test(session)) return session;
  return source.cannotResumeByPath ? undefined : path;
}

/** Why the agent cannot open this session, if it cannot. */
export function obstacleToResuming(advice: Advice): Problem | undefined {
  return handleOf(advice) === undefined
    ? transcriptSourceOf(advice.transcript.agent).cannotResumeByPath
    : undefined;
}

export async function resumeArguments(advice: Advice, handle: string): Promise<string[]> {
  const interactive = await transcriptSourceOf(advice.transcript.agent).loadInteractive();
  return interactive.resume(sessionToOpen(advice, handle));
}

function sessionToOpen({ directory, sources: { story } }: Advice, handle: string): SessionToOpen {
  return { handle, directory, model: story.model, effort: story.effort };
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
  const interactive = await transcriptSourceOf(advice.transcript.agent).loadInteractive();
  const reply: ForkReply = {};
  const exit = await supervise({
    ...program,
    command: [...program.command, ...interactive.askFork(sessionToOpen(advice, handle))],
    env: { ...program.env, ...WITHOUT_OUTER_SESSION },
    stdin: render(place.config.templates["ask-brief"], {}),
    seconds: ASK_SECONDS,
    signal: place.signal,
    onLine: (line) => Object.assign(reply, interactive.forkReplyIn(line)),
  });
  place.signal?.throwIfAborted();
  const answer = reply.answer?.trim();
  if (succeeded(exit) && answer) return place.secrets.mask(answer);
  const said = oneLine(await place.secrets.mask(reply.problem ?? exit.output), 300);
  throw new InputError({
    cause: `The fork wrote no brief: ${succeeded(exit) ? "its answer was empty" : `it ${describeExit(exit)}. ${said}`}`,
    fix: "The session is untouched. Use --brief in place of --ask, for a brief from its transcript.",
  });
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
