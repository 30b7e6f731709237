import type { Word } from "../../core/events.ts";
import { listed } from "../../core/text.ts";
import { InputError } from "../../input/input-error.ts";
import { fleetNote } from "../../runner/journal/fleet-note.ts";
import { lockHolder } from "../../runner/journal/lock.ts";
import { retryAll, say } from "../../runner/words.ts";
import { openWorkspace, type Workspace } from "../../runner/workspace.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { catchUpWithFleet } from "../fleet.ts";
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

  const workspace = await upToDate();
  const ids = (await retryAll(workspace)).map((status) => status.task.id);
  const next = await passOn(workspace);
  if (flags.json) printJson({ tasks: ids, recorded: "retried" });
  else print(ids.length > 0 ? `Open again: ${listed(ids, 10)}. ${next}` : "No task is parked.");
  return EXIT.ok;
}

async function upToDate(): Promise<Workspace> {
  const workspace = await openWorkspace(process.cwd(), warn);
  await catchUpWithFleet(workspace.repository);
  return workspace;
}

/** A local run reads the inbox itself, and a fleet's has to be told. Returns what happens next. */
async function passOn({ repository }: Workspace): Promise<string> {
  if (await catchUpWithFleet(repository)) return "The fleet takes that up when a worker is free.";
  if (lockHolder(repository.records)) return "The run that is going takes that up when it has room.";
  const address = fleetNote(repository.records)?.address;
  return `To go on: ${paint("bold", address ? `lineage run --temporal ${address}` : "lineage run")}`;
}

async function pass(name: string, word: Word, result: string, { json }: Flags): Promise<ExitCode> {
  const workspace = await upToDate();
  const { task } = await say(workspace, name, word);
  const next = await passOn(workspace);
  if (json) printJson({ task: task.id, recorded: word.type });
  else print(`Task ${task.id} ${result}. ${next}`);
  return EXIT.ok;
}
