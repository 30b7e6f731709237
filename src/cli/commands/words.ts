import type { Word } from "../../core/events.ts";
import { InputError } from "../../input/input-error.ts";
import { lockHolder } from "../../runner/lock.ts";
import { say } from "../../runner/words.ts";
import { openWorkspace } from "../../runner/workspace.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { paint, print, printJson, warn } from "../terminal.ts";

interface Flags {
  json?: boolean;
}

export function approve(task: string, flags: Flags): Promise<ExitCode> {
  return pass(task, { type: "approved" }, "is approved", flags);
}

export function reject(task: string, flags: Flags & { why: string }): Promise<ExitCode> {
  const why = flags.why.trim();
  if (!why)
    throw new InputError({
      cause: "--why is empty.",
      fix: "Say what is wrong: it is all that the agent will have to go on.",
    });
  return pass(task, { type: "rejected", why }, "is sent back", flags);
}

export function retry(task: string, flags: Flags): Promise<ExitCode> {
  return pass(task, { type: "retried" }, "is open again", flags);
}

async function pass(name: string, word: Word, result: string, { json }: Flags): Promise<ExitCode> {
  const workspace = await openWorkspace(process.cwd(), warn);
  const { task } = await say(workspace, name, word);
  const next = lockHolder(workspace.repository.records)
    ? "The run that is going takes it up after its current task."
    : `To go on: ${paint("bold", "lineage run")}`;
  if (json) printJson({ task: task.id, recorded: word.type });
  else print(`Task ${task.id} ${result}. ${next}`);
  return EXIT.ok;
}
