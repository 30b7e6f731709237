/** `lineage revert`: takes a landed task's work out. */
import { count, listed, quoted } from "../../../core/text.ts";
import { InputError } from "../../../system/input-error.ts";
import type { Unversioned } from "../../library/caller.ts";
import { revertLanded } from "../../library/revert.ts";
import type { RevertResult } from "../../library/types/results.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { runInterruptibly } from "../interruptible.ts";
import { commandCaller, paint, print, printJson, printStderr } from "../terminal.ts";

export function revert(name: string, flags: { why: string; json?: boolean }): Promise<ExitCode> {
  const why = flags.why.trim();
  if (!why)
    throw new InputError({
      cause: "--why is empty.",
      fix: "Say what is wrong with the work: the session that builds the task again is told.",
    });
  return runInterruptibly(async (signal) => {
    const result = await revertLanded(commandCaller(), { name, why, signal, onStage: printStderr });
    if (flags.json) printJson(result);
    else print(revertText(result));
    return EXIT.ok;
  });
}

function revertText({ task, commit, files, branch, url, dependants }: Unversioned<RevertResult>): string {
  const made =
    commit && `Commit ${commit.slice(0, 10)} takes its work out of ${count(files.length, "file")}.`;
  const lines =
    branch === null
      ? [
          `Task ${task} is reverted, and parked.${made && files.length > 0 ? ` ${made}` : ""}`,
          `To have it built again: ${paint("bold", `lineage retry ${quoted(task)}`)}`,
        ]
      : [`The revert of task ${task} waits to be merged: ${url ?? branch}`, "The task is done until then."];
  const staying =
    dependants.length > 0 ? [`These depend on it, and stay done: ${listed(dependants, 10)}`] : [];
  return [...lines, ...staying].join("\n");
}
