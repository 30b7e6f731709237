/** Opening the user's own agent: for them to work in, or for one question to a throwaway fork. */
import { once } from "node:events";
import { constants } from "node:os";
import spawn from "cross-spawn";
import type { AgentProblem } from "../../agents/agent.ts";
import { WITHOUT_OUTER_SESSION } from "../../agents/claude/records.ts";
import type { ForkReply, SessionToOpen } from "../../agents/definition.ts";
import { type AgentProgram, findAgentProgram, notFoundProblem } from "../../agents/program.ts";
import { PROFILES, TRANSCRIPT_AGENTS, transcriptSourceOf } from "../../agents/registry.ts";
import { suggest } from "../../core/nearest.ts";
import { formatTokens, oneLine } from "../../core/text.ts";
import type { TranscriptAgent } from "../../core/transcript/transcript.ts";
import { render } from "../../project/prompts/templates.ts";
import { InputError } from "../../system/input-error.ts";
import { isWithin } from "../../system/paths.ts";
import { childEnvironment } from "../../system/process/environment.ts";
import { describeExit, succeeded, supervise } from "../../system/process/supervise.ts";
import type { Advice } from "./advise.ts";
import type { AdviceContext } from "./context.ts";

const ASK_SECONDS = 600;

/** An agent's program, set to start in the session's folder. */
export interface UserAgent extends AgentProgram {
  type: TranscriptAgent;
  /** The name that was looked for, if there is no such program. */
  missing?: string;
}

/** The configuration's agent of the session's type, or else the program of that name. */
export function findProgramFor(
  { config, root }: AdviceContext,
  { transcript: { agent }, directory }: Advice,
): UserAgent {
  const ofType = Object.entries(config.agents).filter(([, { type }]) => type === agent);
  // The built-in agent is always there, so prefer one with a command that the user set.
  const [, settings] = ofType.find(([, { command }]) => command.join() !== agent) ?? ofType[0] ?? [];
  return { ...findAgentProgram(settings ?? { command: [agent], env: {} }, root), directory, type: agent };
}

/** The configuration's agent of this name. Throws an InputError unless it is one that a person can be given. */
export function findNamedProgram(
  { config, root }: AdviceContext,
  { directory }: Advice,
  name: string,
): UserAgent {
  const usable = Object.entries(config.agents).flatMap(([each, settings]) =>
    TRANSCRIPT_AGENTS.filter((type) => type === settings.type).map((type) => ({
      name: each,
      type,
      settings,
    })),
  );
  const found = usable.find((each) => each.name === name);
  if (found)
    return { ...findAgentProgram({ ...found.settings, wrap: null }, root), directory, type: found.type };
  const [names, shown] = [usable.map((each) => each.name), oneLine(name, 80)];
  throw new InputError(
    Object.hasOwn(config.agents, name)
      ? {
          cause: `Lineage cannot open agent "${shown}" for you.`,
          fix: `Use one of: ${names.join(", ")}. Or paste in the brief that --brief --print shows.`,
        }
      : { cause: `There is no agent "${shown}".`, fix: suggest(name, names) },
  );
}

export function requireProgram({ missing, type }: UserAgent): void {
  if (missing) throw new InputError(notFoundProblem(missing, PROFILES.get(type)));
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

/**
 * The arguments that resume or fork the session. Its own model and effort are passed to keep its cache, so
 * they are left out when `flags`, the user's own, choose the model.
 */
export async function reopenArguments(
  { notice }: AdviceContext,
  advice: Advice,
  handle: string,
  { fork, flags }: { fork: boolean; flags: readonly string[] },
): Promise<string[]> {
  const { agent } = advice.transcript;
  const interactive = await transcriptSourceOf(agent).loadInteractive();
  const session = sessionToOpen(advice, handle);
  const choosesModel = interactive.choosesModel(flags);
  const again = `so its ${formatTokens(advice.figures.contextTokens)} tokens of context are paid for again.`;
  if (fork && interactive.forkLosesCache)
    notice(`${PROFILES.get(agent)?.title} gives a fork a cache of its own, ${again}`);
  else if (choosesModel && session.model)
    notice(`A model other than ${oneLine(session.model, 60)} has no cache of this session, ${again}`);
  return interactive[fork ? "fork" : "resume"](
    choosesModel ? { handle, directory: session.directory } : session,
  );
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

export interface CommandParts {
  /** The agent's configured command. */
  program: readonly string[];
  /** The arguments that resume or fork a session. None for a new one. */
  reopen: readonly string[];
  prompt: string | undefined;
  /** The user's own, which come after Lineage's so that they win. */
  flags: readonly string[];
}

/**
 * A flag such as `--add-dir` takes every word that follows it. So the prompt goes before the user's flags, or
 * behind `--` when the configured command has flags of its own.
 */
export function commandLineOf({ program, reopen, prompt, flags }: CommandParts): string[] {
  if (prompt === undefined) return [...program, ...reopen, ...flags];
  const followsFlags = reopen.length === 0 && program.some((word) => word.startsWith("-"));
  return [...program, ...reopen, ...(followsFlags ? [...flags, "--", prompt] : [prompt, ...flags])];
}
