/** `lineage continue`: opens the user's agent, resumed or with a brief, as `advise` would recommend. */
import type { AgentProgram } from "../../../agents/program.ts";
import { PROFILES } from "../../../agents/registry.ts";
import { oneLine, quoted } from "../../../core/text.ts";
import { type Advice, adviseOn } from "../../../cost/advice/advise.ts";
import { type AdviceContext, openAdviceContext } from "../../../cost/advice/context.ts";
import { readCorrections, saveCorrections } from "../../../cost/advice/corrections.ts";
import {
  askFork,
  briefPrompt,
  commandLineOf,
  findNamedProgram,
  findProgramFor,
  obstacleToResuming,
  reopenArguments,
  requireProgram,
  runInTerminal,
  sessionHandleOf,
  type UserAgent,
  withoutFileMentions,
} from "../../../cost/advice/open-agent.ts";
import { sessionBrief } from "../../../cost/core/advice/brief.ts";
import { type CorrectionItems, correctionsPrompt } from "../../../cost/core/advice/corrections-prompt.ts";
import { choiceForNamedAgent, finalChoice } from "../../../cost/core/advice/final-choice.ts";
import { InputError } from "../../../system/input-error.ts";
import { mask } from "../../../system/secrets/mask.ts";
import { adviceJson } from "../../library/advice.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { runInterruptibly } from "../interruptible.ts";
import { paint, print, printJson, printStderr, warn } from "../terminal.ts";
import { adviceText } from "../views/advice.ts";
import type { AdviceFlags } from "./advise.ts";

interface Flags extends AdviceFlags {
  resume?: boolean;
  fork?: boolean;
  brief?: boolean;
  ask?: boolean;
  agent?: string;
  print?: boolean;
}

/** How the work is to go on, once the user's flags have had their say. */
interface Continuation {
  advice: Advice;
  program: UserAgent;
  /** The user's own flags for the agent. */
  passed: readonly string[];
  corrections: CorrectionItems;
  /** The entry that the corrections were saved in. */
  saved: string | null;
}

/** `args` are all the words that are no option of Lineage's: the session, and the agent's flags. */
export async function continueSession(
  _first: string | undefined,
  flags: Flags,
  { args }: { args: readonly string[] },
): Promise<ExitCode> {
  const { session, passed } = splitWords(args);
  refuseReopeningElsewhere(flags);
  let toOpen: AgentProgram | undefined;
  const code = await runInterruptibly(async (signal) => {
    const place = await openAdviceContext(process.cwd(), { notice: warn, signal });
    const { corrections, items } = await readCorrections(place, flags);
    const advised = await adviseOn(place, session, corrections);
    const program =
      flags.agent === undefined
        ? findProgramFor(place, advised)
        : findNamedProgram(place, advised, flags.agent);
    const advice = withFlags(advised, program, flags);
    const saved = await saveCorrections(place, advice, items, flags);
    if (saved && place.checkout) advice.sources.entries = await place.checkout.log.readCurrent();
    toOpen = await prepareProgram(place, { advice, program, passed, corrections: items, saved }, flags);
    return EXIT.ok;
  });
  if (!toOpen) return code;
  const exitCode = await runInTerminal(toOpen);
  return exitCode === EXIT.ok || exitCode === EXIT.interrupted ? exitCode : EXIT.failed;
}

/** The parser drops the `--`, but only after one can a word start with a dash. */
function splitWords(words: readonly string[]): { session: string | undefined; passed: string[] } {
  const session = words[0]?.startsWith("-") ? undefined : words[0];
  const passed = words.slice(session === undefined ? 0 : 1);
  if (passed[0] === undefined || passed[0].startsWith("-")) return { session, passed };
  throw new InputError({
    cause: `"${oneLine(passed[0], 80)}" is neither the session nor a flag for the agent.`,
    fix: "Give one session, and then the agent's flags after --, as in `lineage continue SESSION -- --model opus`.",
  });
}

function refuseReopeningElsewhere({ agent, resume, fork }: Flags): void {
  if (agent === undefined || !(resume || fork)) return;
  const flag = fork ? "--fork" : "--resume";
  throw new InputError({
    cause: `--agent cannot go with ${flag}: only the agent that made a session can open it.`,
    fix: `Leave out ${flag} to start that agent from a brief, or leave out --agent.`,
  });
}

/** Lets --resume, --fork, --brief, --ask and --agent override the advice. */
function withFlags(advice: Advice, program: UserAgent, { resume, fork, brief, ask, agent }: Flags): Advice {
  const obstacle = obstacleToResuming(advice);
  if (obstacle && (resume || fork || ask)) throw new InputError({ ...obstacle, cause: `${obstacle.cause}.` });
  if (agent !== undefined) {
    const titleOf = (type: string): string => PROFILES.get(type)?.title ?? type;
    return { ...advice, ...choiceForNamedAgent(titleOf(advice.transcript.agent), titleOf(program.type)) };
  }
  const asked = resume || fork ? "resume" : brief || ask ? "brief" : undefined;
  return { ...advice, ...finalChoice(advice, asked, obstacle?.cause) };
}

/** Prints the advice, and returns the program to open. Returns undefined when a flag asks only to show it. */
async function prepareProgram(
  place: AdviceContext,
  continuation: Continuation,
  flags: Flags,
): Promise<AgentProgram | undefined> {
  const { advice, program, passed, saved } = continuation;
  const onlyShown = flags.print || flags.dryRun || flags.json;
  const fork = flags.fork ?? false;
  if (!onlyShown) {
    requireProgram(program);
    printStderr(`${adviceText(advice, flags, process.stderr)}\n`);
  }
  const handle = sessionHandleOf(advice) ?? "";
  const answer = flags.ask ? await askForBrief(place, advice, handle, flags) : undefined;
  const brief = advice.use === "brief" ? sessionBrief({ ...advice.sources, answer }) : undefined;
  const command = commandLineOf({
    program: program.command,
    reopen: brief ? [] : await reopenArguments(place, advice, handle, { fork, flags: passed }),
    prompt: mask(brief ? briefPrompt(place, brief.text) : reopeningPrompt(continuation)),
    flags: passed,
  });
  if (!onlyShown) return { ...program, command };

  const { directory } = program;
  if (flags.json)
    printJson({
      ...adviceJson(advice),
      saved,
      agent: program.type,
      fork,
      command,
      directory,
      brief: brief?.text ?? null,
      brief_from: brief?.from ?? null,
    });
  else
    print(
      `${adviceText(advice, flags)}\n\n${paint("dim", `In ${directory}:`)}\n${command.map(quoted).join(" ")}`,
    );
  return undefined;
}

/** It is the session's own agent that is asked, whichever agent the brief is for. */
async function askForBrief(
  place: AdviceContext,
  advice: Advice,
  handle: string,
  { dryRun }: Flags,
): Promise<string | undefined> {
  if (dryRun) {
    warn("A dry run spends nothing, so no fork was asked. --print asks, and opens nothing.");
    return undefined;
  }
  const program = findProgramFor(place, advice);
  requireProgram(program);
  printStderr("Asking a throwaway fork of the session for the brief.");
  return askFork(place, advice, program, handle);
}

function reopeningPrompt({ advice: { transcript, sources }, corrections }: Continuation): string | undefined {
  const session = { id: transcript.session, endedAt: sources.story.endedAt };
  const prompt = correctionsPrompt(corrections, sources.entries, session);
  return prompt && withoutFileMentions(prompt);
}
