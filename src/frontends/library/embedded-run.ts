/** A run inside another program. It handles no process signals, and guards itself against the program's listeners. */
import { InputError } from "../../system/input-error.ts";
import type { Caller, Unversioned } from "./caller.ts";
import { eventsOf } from "./events.ts";
import { jsonOf } from "./json.ts";
import { ownBacklog } from "./own-backlog.ts";
import { runJson, startRun } from "./run.ts";
import type { Backlog } from "./types/backlog.ts";
import type { RunEvent } from "./types/events.ts";
import type { RunOptions } from "./types/lineage.ts";
import type { RunResult } from "./types/results.ts";

export async function runEmbedded(
  { directory, notice, embedded }: Caller,
  { signal, onEvent, ...options }: RunOptions,
  backlog: Backlog | undefined,
): Promise<Unversioned<RunResult>> {
  checkFleetOptions(
    options,
    embedded?.config !== undefined || Object.keys(embedded?.agents ?? {}).length > 0,
  );
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  // Not AbortSignal.any, under which Node may collect an AbortSignal.timeout before it fires.
  signal?.addEventListener("abort", abort);
  if (signal?.aborted) abort();
  const thrown: unknown[] = [];
  let running = true;
  // Events are emitted in the middle of a step, so a listener's error must not be thrown into the run. It aborts
  // the run instead, and is rethrown at the end.
  const emit = async (event: RunEvent): Promise<void> => {
    try {
      // A copy, so that a listener cannot change the run's own state.
      const { version: _, ...copy } = JSON.parse(jsonOf(event)) as RunEvent & { version: 1 };
      if (copy.type === "notice") notice(copy.text);
      await onEvent?.(copy);
    } catch (error) {
      if (!running) throw error;
      thrown.push(error);
      abort();
    }
  };
  const result = await startRun({
    ...options,
    directory,
    embedded: backlog ? { ...embedded, backlog: ownBacklog(backlog, stop.signal) } : embedded,
    signal: stop.signal,
    onStopNow: abort,
    onProgress(progress) {
      for (const event of eventsOf(progress)) void emit(event);
    },
  }).finally(() => {
    running = false;
    signal?.removeEventListener("abort", abort);
  });
  if (thrown.length > 0) throw thrown[0];
  return runJson(result);
}

function checkFleetOptions({ temporal, workerTimeout }: RunOptions, hasOwnParts: boolean): void {
  const refuse = (cause: string, fix: string): never => {
    throw new InputError({ cause, fix });
  };
  if (temporal === undefined) {
    if (workerTimeout !== undefined)
      refuse("`workerTimeout` is for a fleet.", "Add `temporal`, or leave it out.");
  } else if (hasOwnParts) {
    refuse(
      "A fleet's workers read lineage.yaml, and cannot have this program's `config` or `agents`.",
      "Leave those out, or run without `temporal`.",
    );
  }
}
