/** `lineage answer`, `approve`, `reject` and `retry`: each records a human decision for a run to act on. */
import type { HumanDecision } from "../../../core/events.ts";
import { runCommand } from "../../../core/human-decision.ts";
import { listed } from "../../../core/text.ts";
import { readShortIds } from "../../../project/journal/short-names.ts";
import { newAnswer } from "../../../runner/decisions.ts";
import { InputError } from "../../../system/input-error.ts";
import { type DecisionRecipient, retryParked, submitDecision } from "../../library/decisions.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { commandCaller, paint, print, printJson } from "../terminal.ts";

interface Flags {
  json?: boolean;
}

export function answer(task: string, words: string[], flags: Flags): Promise<ExitCode> {
  const flag = [task, ...words].find((word) => /^--?[a-z][\w-]*$/i.test(word));
  if (flag && !process.argv.includes("--"))
    throw new InputError({
      cause: `\`answer\` has no option ${flag}.`,
      fix: "If that is part of the answer, put the whole answer in quotes.",
    });
  return decide(task, newAnswer(words.join(" ")), "has your answer", flags);
}

export function approve(task: string, flags: Flags & { commit?: string }): Promise<ExitCode> {
  return decide(task, { type: "approved", commit: flags.commit }, "is approved", flags);
}

export function reject(task: string, flags: Flags & { why: string }): Promise<ExitCode> {
  const why = flags.why.trim();
  if (!why)
    throw new InputError({
      cause: "--why is empty.",
      fix: "Say what is wrong: it is all that the agent will have to go on.",
    });
  return decide(task, { type: "rejected", why }, "is rejected", flags);
}

export async function retry(task: string | undefined, flags: Flags & { all?: boolean }): Promise<ExitCode> {
  if ((task === undefined) !== (flags.all === true))
    throw new InputError({
      cause: "`retry` takes either one task or --all.",
      fix: "`lineage status` lists the parked tasks.",
    });
  if (task !== undefined) return decide(task, { type: "retried" }, "is open again", flags);

  const { json, recipient } = await retryParked(commandCaller());
  if (flags.json) printJson(json);
  else if (json.tasks.length === 0) print("No task is parked.");
  else print(`Open again: ${listed(json.tasks, 10)}. ${whatNextText(recipient)}`);
  return EXIT.ok;
}

export function whatNextText(recipient: DecisionRecipient): string {
  switch (recipient.who) {
    case "agent":
      return "The task is running, and will not land until its agent has been told.";
    case "fleet":
      return "The fleet acts on this when a worker is free.";
    case "run":
      return `A run is going, and will act on this. If that run ends first: ${paint("bold", runCommand())}`;
    case "nobody":
      return `To go on: ${paint("bold", runCommand(recipient.temporal))}`;
  }
}

async function decide(name: string, word: HumanDecision, result: string, flags: Flags): Promise<ExitCode> {
  const { json, recipient } = await submitDecision(commandCaller(), name, word);
  if (flags.json) printJson(json);
  else print(`Task ${await readShortId(json.task)} ${result}. ${whatNextText(recipient)}`);
  return EXIT.ok;
}

export async function readShortId(id: string): Promise<string> {
  return (await readShortIds(commandCaller(), [id]))(id);
}
