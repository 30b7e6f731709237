/** `take` and `submit`. The fleet's code is loaded only on a backlog that a fleet has worked. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { AgentProgram } from "../../agents/program.ts";
import { branchOf } from "../../core/task.ts";
import { hasFleetTraces, readFleetAddress } from "../../project/journal/fleet-note.ts";
import { readLockHolder } from "../../project/journal/lock.ts";
import { openWorkspace } from "../../project/workspace.ts";
import { GitError } from "../../repo/git/git.ts";
import { NeedsHumanError } from "../../repo/needs-human-error.ts";
import { findHomeCheckout } from "../../repo/worktree/taken-folder.ts";
import type { Progress } from "../../runner/context.ts";
import { requireNoFleet } from "../../runner/hand-back.ts";
import { withRun } from "../../runner/run.ts";
import { InputError } from "../../system/input-error.ts";
import type { PersonsWords } from "../../take-over/core/report.ts";
import { chooseOpening } from "../../take-over/opening.ts";
import { submitTask } from "../../take-over/submit.ts";
import { takeTask } from "../../take-over/take.ts";
import type { TakeOverContext } from "../../take-over/wait-for-run.ts";
import type { Caller, Unversioned } from "./caller.ts";
import type { DecisionRecipient } from "./decisions.ts";
import { catchUpWithFleet } from "./fleet.ts";
import type { SubmitResult, TakeResult } from "./types/results.ts";

interface Request {
  name: string;
  signal?: AbortSignal | undefined;
  onStage?: (text: string) => void;
}

export interface Taken {
  json: Unversioned<TakeResult>;
  program: (AgentProgram & { missing?: string }) | undefined;
}

export function takeOver(caller: Caller, request: Request): Promise<Taken> {
  return withContext(caller, request, "taken", async (context) => {
    const taking = await takeTask(context, request.name);
    const { journey, folder, brief, isNew } = taking;
    const { use, reasons, program } = await chooseOpening(context, taking);
    const submodules = existsSync(join(folder, ".gitmodules")) && "git submodule update --init --recursive";
    const json = {
      task: journey.task.id,
      folder,
      branch: branchOf(journey.task),
      brief: brief.path,
      setup: [submodules, context.config.setup].flatMap((command) => (isNew && command) || []),
      use,
      reasons,
      command: program ? [...program.command] : null,
    };
    return { json, program };
  });
}

export function submitWork(
  caller: Caller,
  request: Request & PersonsWords,
): Promise<{ json: Unversioned<SubmitResult>; recipient: DecisionRecipient }> {
  return withContext(caller, request, "submitted", async (context) => {
    const { task, work, people, tests } = await submitTask(context, request.name, request);
    const { records } = context.repository;
    return {
      json: {
        task: task.id,
        recorded: "submitted",
        branch: branchOf(task),
        commit: work.commit,
        files: work.files,
        people,
        tested: tests.result !== "none",
      },
      recipient: readLockHolder(records)
        ? { who: "run" }
        : { who: "nobody", temporal: readFleetAddress(records) },
    };
  });
}

/** Throws an InputError while a fleet's run is going. One that has ended is first taken in, as for a local run. */
async function withContext<Result>(
  { directory: typedIn, notice, embedded }: Caller,
  { name, signal = new AbortController().signal, onStage = () => {} }: Request,
  verb: string,
  use: (context: TakeOverContext) => Promise<Result>,
): Promise<Result> {
  const directory = await findHomeCheckout(typedIn);
  const workspace = await openWorkspace(directory, notice, embedded);
  const { repository } = workspace;
  await catchUpWithFleet(repository, notice);
  requireNoFleet(repository);
  const onProgress = (progress: Progress): void => {
    if (progress.type === "notice") notice(progress.text);
  };
  // It ends by itself in a moment, and `stop --now` must not signal a program that embeds Lineage.
  const options = { directory, embedded, signal, onProgress, onStopNow() {} };
  try {
    if (!readLockHolder(repository.records) && (await hasFleetTraces(repository))) {
      const { handover } = await import("../../fleet/local/take-over.ts");
      await withRun(options, (run) => handover.takeOver(run));
    }
    return await use({ ...workspace, signal, onStage, recover: () => withRun(options, async () => {}) });
  } catch (error) {
    if (!(error instanceof NeedsHumanError || error instanceof GitError)) throw error;
    throw new InputError({
      cause: `Task ${name} could not be ${verb}: ${error.message}`,
      fix: "Fix that, and run this again.",
    });
  }
}
