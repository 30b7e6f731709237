/** Reverts a landed task. The fleet's code is loaded only on a backlog that a fleet has worked. */
import { hasFleetTraces } from "../../project/journal/fleet-note.ts";
import { NeedsHumanError } from "../../repo/needs-human-error.ts";
import { Repository } from "../../repo/repository.ts";
import { revertTask } from "../../runner/revert/revert.ts";
import { withRun } from "../../runner/run.ts";
import { InputError } from "../../system/input-error.ts";
import type { Caller, Unversioned } from "./caller.ts";
import { catchUpWithFleet } from "./fleet.ts";
import type { RevertResult } from "./types/results.ts";

interface RevertOptions {
  name: string;
  why: string;
  signal?: AbortSignal;
  onStage?: (text: string) => void;
}

/** Throws an InputError if the task cannot be reverted now, as while a run or a fleet is going. */
export async function revertLanded(
  { directory, notice, embedded }: Caller,
  { name, why, signal, onStage }: RevertOptions,
): Promise<Unversioned<RevertResult>> {
  await catchUpWithFleet(await Repository.open(directory), notice);
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  signal?.addEventListener("abort", abort);
  if (signal?.aborted) abort();
  try {
    return await withRun(
      {
        directory,
        embedded,
        signal: stop.signal,
        onStopNow: abort,
        onProgress(progress) {
          if (progress.type === "notice") notice(progress.text);
          if (progress.type === "stage") onStage?.(progress.text);
        },
      },
      async (run) => {
        if (await hasFleetTraces(run.repository)) {
          const { handover } = await import("../../fleet/local/take-over.ts");
          await handover.takeOver(run);
          await handover.followUp(run);
        }
        return revertTask(run, name, why);
      },
    );
  } catch (error) {
    if (stop.signal.aborted)
      throw new InputError({ cause: "The revert was stopped.", fix: "Run it again to finish it." });
    if (!(error instanceof NeedsHumanError)) throw error;
    throw new InputError({ cause: `Task ${name} was not reverted.`, fix: error.message });
  } finally {
    signal?.removeEventListener("abort", abort);
  }
}
