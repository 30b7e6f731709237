import type { Word } from "../../core/events.ts";
import { listed } from "../../core/text.ts";
import { InputError } from "../../input/input-error.ts";
import { lockHolder } from "../../runner/lock.ts";
import { retryAll, say } from "../../runner/words.ts";
import { openWorkspace, type Workspace } from "../../runner/workspace.ts";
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

export async function retry(task: string | undefined, flags: Flags & { all?: boolean }): Promise<ExitCode> {
  if ((task === undefined) !== (flags.all === true))
    throw new InputError({
      cause: "`retry` takes either one task or --all.",
      fix: "`lineage status` lists the parked tasks.",
    });
  if (task !== undefined) return pass(task, { type: "retried" }, "is open again", flags);

  const workspace = await openWorkspace(process.cwd(), warn);
  const ids = (await retryAll(workspace)).map((status) => status.task.id);
  if (flags.json) printJson({ tasks: ids, recorded: "retried" });
  else
    print(ids.length > 0 ? `Open again: ${listed(ids, 10)}. ${nextStep(workspace)}` : "No task is parked.");
  return EXIT.ok;
}

function nextStep({ repository }: Workspace): string {
  return lockHolder(repository.records)
    ? "The run that is going takes that up when it has room."
    : `To go on: ${paint("bold", "lineage run")}`;
}

async function pass(name: string, word: Word, result: string, { json }: Flags): Promise<ExitCode> {
  const workspace = await openWorkspace(process.cwd(), warn);
  const { task } = await say(workspace, name, word);
  if (json) printJson({ task: task.id, recorded: word.type });
  else print(`Task ${task.id} ${result}. ${nextStep(workspace)}`);
  return EXIT.ok;
}
