/** `lineage take` and `submit`: a person takes a task's work over, and hands it back. */
import { notFoundProblem } from "../../../agents/program.ts";
import { listed, quoted } from "../../../core/text.ts";
import { runInTerminal } from "../../../cost/advice/open-agent.ts";
import { InputError } from "../../../system/input-error.ts";
import { submitWork, type Taken, takeOver } from "../../library/take-over.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { runInterruptibly } from "../interruptible.ts";
import { commandCaller, isInteractive, paint, print, printJson, printStderr, warn } from "../terminal.ts";
import { readShortId, whatNextText } from "./decisions.ts";

export async function take(name: string, flags: { folder?: boolean; json?: boolean }): Promise<ExitCode> {
  let taken: Taken | undefined;
  const code = await runInterruptibly(async (signal) => {
    taken = await takeOver(commandCaller(), { name, signal, onStage: printStderr });
    return EXIT.ok;
  });
  if (!taken) return code;
  const { json, program } = taken;
  if (flags.json) printJson(json);
  else if (flags.folder) {
    for (const line of setupLines(json)) printStderr(line);
    print(json.folder);
  } else {
    const opens = program && !program.missing && isInteractive();
    print(
      [`Task ${json.task} is yours, on ${json.branch} in ${json.folder}`, ...setupLines(json)].join("\n"),
    );
    if (program?.missing && isInteractive()) warn(notFoundProblem(program.missing).cause);
    print(opens ? choiceText(json) : `Its brief is in ${json.brief}`);
    const exitCode = opens ? await runInTerminal(program) : EXIT.ok;
    print(handBackText(await readShortId(json.task)));
    return exitCode === EXIT.ok || exitCode === EXIT.interrupted ? exitCode : EXIT.failed;
  }
  return EXIT.ok;
}

export function submit(
  name: string,
  flags: { message?: string; decision?: string[]; json?: boolean },
): Promise<ExitCode> {
  const { message, decision = [] } = flags;
  const decisions = decision.map((each) => each.trim());
  if (message?.trim() === "")
    throw new InputError({
      cause: "--message is empty.",
      fix: "Leave it out to use your commits' messages.",
    });
  if (decisions.includes(""))
    throw new InputError({
      cause: "--decision is empty.",
      fix: "Say what you decided and why, and name the file.",
    });
  return runInterruptibly(async (signal) => {
    const request = { name, message, decisions, signal, onStage: printStderr };
    const { json, recipient } = await submitWork(commandCaller(), request);
    const credit = json.people.length > 0 ? `, with credit to ${listed(json.people, 10)}` : "";
    if (flags.json) printJson(json);
    else print(`Task ${await readShortId(json.task)} is submitted${credit}. ${whatNextText(recipient)}`);
    return EXIT.ok;
  });
}

function setupLines({ folder, setup }: Taken["json"]): string[] {
  return setup.length > 0 ? [`To set it up: cd ${quoted(folder)} && ${setup.join(" && ")}`] : [];
}

function choiceText({ use, reasons }: Taken["json"]): string {
  const heading = use === "resume" ? "Resuming its last session:" : "Starting a new session, from a brief:";
  return [heading, ...reasons.map(({ text }) => `  - ${text}`)].join("\n");
}

function handBackText(task: string): string {
  const command = (verb: string): string => paint("bold", `lineage ${verb} ${quoted(task)}`);
  return `When your work is committed: ${command("submit")}\nTo give it back to its builder: ${command("retry")}`;
}
