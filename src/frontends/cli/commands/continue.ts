/** `lineage continue`: opens the user's agent, resumed or with a brief, as `advise` would recommend. */
import type { AgentProgram } from "../../../agents/program.ts";
import { quoted } from "../../../core/text.ts";
import { type Advice, adviseOn } from "../../../cost/advice/advise.ts";
import { type AdviceContext, openAdviceContext } from "../../../cost/advice/context.ts";
import {
  askFork,
  briefPrompt,
  findProgramFor,
  obstacleToResuming,
  requireProgram,
  resumeArguments,
  runInTerminal,
  sessionHandleOf,
} from "../../../cost/advice/open-agent.ts";
import { sessionBrief } from "../../../cost/core/advice/brief.ts";
import { finalChoice } from "../../../cost/core/advice/final-choice.ts";
import { correctionsOf } from "../../../cost/core/advice/question.ts";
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
  brief?: boolean;
  ask?: boolean;
  print?: boolean;
  dryRun?: boolean;
}

export async function continueSession(session: string | undefined, flags: Flags): Promise<ExitCode> {
  let toOpen: AgentProgram | undefined;
  const code = await runInterruptibly(async (signal) => {
    const place = await openAdviceContext(process.cwd(), { notice: warn, signal });
    toOpen = await prepareProgram(
      place,
      withFlags(await adviseOn(place, session, correctionsOf(flags)), flags),
      flags,
    );
    return EXIT.ok;
  });
  if (!toOpen) return code;
  const exitCode = await runInTerminal(toOpen);
  return exitCode === EXIT.ok || exitCode === EXIT.interrupted ? exitCode : EXIT.failed;
}

/** Lets --resume, --brief and --ask override the advice. */
function withFlags(advice: Advice, { resume, brief, ask }: Flags): Advice {
  const obstacle = obstacleToResuming(advice);
  if (obstacle && (resume || ask)) throw new InputError({ ...obstacle, cause: `${obstacle.cause}.` });
  const asked = resume ? "resume" : brief || ask ? "brief" : undefined;
  return { ...advice, ...finalChoice(advice, asked, obstacle?.cause) };
}

/** Prints the advice, and returns the program to open. Returns undefined when a flag asks only to show it. */
async function prepareProgram(
  place: AdviceContext,
  advice: Advice,
  flags: Flags,
): Promise<AgentProgram | undefined> {
  const onlyShown = flags.print || flags.dryRun || flags.json;
  const asks = flags.ask && !flags.dryRun;
  const [program, handle = ""] = [findProgramFor(place, advice), sessionHandleOf(advice)];
  if (!onlyShown || asks) requireProgram(program, advice);
  if (!onlyShown) printStderr(`${adviceText(advice, process.stderr)}\n`);
  if (asks) printStderr("Asking a throwaway fork of the session for the brief.");
  else if (flags.ask)
    warn("A dry run spends nothing, so no fork was asked. --print asks, and opens nothing.");

  const answer = asks ? await askFork(place, advice, program, handle) : undefined;
  const brief = advice.use === "brief" ? sessionBrief({ ...advice.sources, answer }) : undefined;
  const prompt = brief && mask(briefPrompt(place, brief.text));
  const command = [...program.command, ...(prompt ? [prompt] : await resumeArguments(advice, handle))];
  if (!onlyShown) return { ...program, command };

  const { directory } = program;
  if (flags.json)
    printJson({
      ...adviceJson(advice),
      command,
      directory,
      brief: brief?.text ?? null,
      brief_from: brief?.from ?? null,
    });
  else
    print(`${adviceText(advice)}\n\n${paint("dim", `In ${directory}:`)}\n${command.map(quoted).join(" ")}`);
  return undefined;
}
