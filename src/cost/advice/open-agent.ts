/** Opening the user's own agent: for them to work in, or for one question to a throwaway fork. */
import { once } from "node:events";
import { constants } from "node:os";
import spawn from "cross-spawn";
import type { AgentProblem } from "../../agents/agent.ts";
import { WITHOUT_OUTER_SESSION } from "../../agents/claude/records.ts";
import type { ForkReply, SessionToOpen } from "../../agents/definition.ts";
import { type AgentProgram, findAgentProgram, notFoundProblem } from "../../agents/program.ts";
import { PROFILES, transcriptSourceOf } from "../../agents/registry.ts";
import { oneLine } from "../../core/text.ts";
import { render } from "../../project/prompts/templates.ts";
import { InputError } from "../../system/input-error.ts";
import { isWithin } from "../../system/paths.ts";
import { childEnvironment } from "../../system/process/environment.ts";
import { describeExit, succeeded, supervise } from "../../system/process/supervise.ts";
import type { Advice } from "./advise.ts";
import type { AdviceContext } from "./context.ts";

const ASK_SECONDS = 600;

/** The configuration's agent of the session's type, or else the program of that name. */
export function findProgramFor(
  { config, root }: AdviceContext,
  { transcript: { agent }, directory }: Advice,
): AgentProgram & { missing?: string } {
  const ofType = Object.entries(config.agents).filter(([, { type }]) => type === agent);
  // The built-in agent is always there, so prefer one with a command that the user set.
  const [, settings] = ofType.find(([, { command }]) => command.join() !== agent) ?? ofType[0] ?? [];
  return { ...findAgentProgram(settings ?? { command: [agent], env: {} }, root), directory };
}

export function requireProgram({ missing }: { missing?: string }, { transcript }: Advice): void {
  if (missing) throw new InputError(notFoundProblem(missing, PROFILES.get(transcript.agent)));
}

/** How to name the session to the agent: by its id, or else by its transcript's path, if the agent takes one. */
export function sessionHandleOf({
  transcript: { agent, path, session },
}: Pick<Advice, "transcript">): string | undefined {
  const source = transcriptSourceOf(agent);
  // The id was read from a file, and must not be mistaken for a flag.
  if (isWithin(source.folders()[0], path) && /^\w[\w-]*$/.test(session)) return session;
  return source.cannotResumeByPath ? undefined : path;
}

/** Why the agent cannot open this session, if it cannot. */
export function obstacleToResuming(advice: Advice): AgentProblem | undefined {
  return sessionHandleOf(advice) === undefined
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

/** The first prompt of a new session. */
export function briefPrompt({ config }: Pick<AdviceContext, "config">, brief: string): string {
  return withoutFileMentions(render(config.templates["take-over"], { brief }));
}

/** Escapes each "@", or Claude Code would replace a quoted "@path" with that file. */
export function withoutFileMentions(prompt: string): string {
  return prompt.replace(/(^|\s)@/g, "$1\\@");
}

/**
 * Asks a throwaway fork of the session to write the brief. The session is unchanged. Throws an InputError
 * when no answer comes.
 */
export async function askFork(
  context: AdviceContext,
  advice: Advice,
  program: AgentProgram,
  handle: string,
): Promise<string> {
  const interactive = await transcriptSourceOf(advice.transcript.agent).loadInteractive();
  const reply: ForkReply = {};
  const exit = await supervise({
    ...program,
    command: [...program.command, ...interactive.askFork(sessionToOpen(advice, handle))],
    env: { ...program.env, ...WITHOUT_OUTER_SESSION },
    stdin: render(context.config.templates["ask-brief"], {}),
    seconds: ASK_SECONDS,
    signal: context.signal,
    onLine: (line) => Object.assign(reply, interactive.forkReplyIn(line)),
  });
  context.signal?.throwIfAborted();
  const answer = reply.answer?.trim();
  if (succeeded(exit) && answer) return answer;
  const reason = oneLine(reply.problem ?? exit.output, 300);
  throw new InputError({
    cause: `The fork wrote no brief: ${succeeded(exit) ? "its answer was empty" : `it ${describeExit(exit)}. ${reason}`}`,
    fix: "The session is untouched. Use --brief in place of --ask, for a brief from its transcript.",
  });
}

/** Gives the agent the terminal until it exits. Returns its exit code, as a shell would. */
export async function runInTerminal({
  command: [name = "", ...args],
  directory,
  env,
}: AgentProgram): Promise<number> {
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
