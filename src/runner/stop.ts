/** How a run is stopped early: by its budget, by `lineage stop`, or after a kill, by ending what it left running. */

import { setMaxListeners } from "node:events";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type BudgetCaps, RunBudget, STOP_ASKED } from "../core/schedule/run-budget.ts";
import { Lock } from "../project/journal/lock.ts";
import { ProcessRegistry, processRegistryFolder } from "../system/process/registry.ts";
import { replaceFile } from "../system/text-file.ts";

const stopFile = (records: string): string => join(records, "stop");
const stopNowFile = (records: string): string => join(records, "stop-now");
const POLL_MS = 100;

/** The request names the run's process, so that one which came too late cannot stop the next run. */
export function askToStop(records: string, pid: number): void {
  replaceFile(stopFile(records), String(pid));
}

export function isAskedToStop(records: string, pid: number): boolean {
  try {
    return readFileSync(stopFile(records), "utf8") === String(pid);
  } catch {
    return false;
  }
}

/** For a run inside another program, which a signal would end whole. */
export function askToStopNow(records: string): void {
  replaceFile(stopNowFile(records), "");
}

export function watchForStopNow(records: string, stop: () => void): NodeJS.Timeout {
  return setInterval(() => existsSync(stopNowFile(records)) && stop(), POLL_MS);
}

/**
 * Called as a run starts. One process may start several runs, and a request for the last one must not stop this
 * one.
 */
export function clearStopRequests(records: string): void {
  for (const file of [stopFile(records), stopNowFile(records)]) rmSync(file, { force: true });
}

/** Says when a run must start no more tasks: its budget is spent, or it has been asked to stop. */
export class RunLimits {
  readonly budget: RunBudget;
  readonly #records: string;
  readonly #spent = new AbortController();
  #asked = false;

  constructor(records: string, caps: BudgetCaps) {
    this.budget = new RunBudget(caps);
    this.#records = records;
    setMaxListeners(0, this.#spent.signal);
  }

  /** Aborted when the budget is spent. It stops turns only: tests and landings cost nothing. */
  get spent(): AbortSignal {
    return this.#spent.signal;
  }

  /** Call it after each change to the run budget. */
  checkBudget(): void {
    if (this.budget.stopReason) this.#spent.abort();
  }

  /** Why no further task may start, if none may. */
  get reason(): string | undefined {
    const spent = this.budget.stopReason;
    if (spent) return spent;
    this.#asked ||= isAskedToStop(this.#records, process.pid);
    return this.#asked ? STOP_ASKED : undefined;
  }
}

/**
 * Stops the programs that a killed run left running, which would go on spending, and returns how many. Their edits
 * stay where they are, for the next run to save.
 */
export async function stopLeftovers(records: string): Promise<number> {
  const folder = processRegistryFolder(records);
  const processes = existsSync(folder) ? new ProcessRegistry(folder) : undefined;
  if (!processes || processes.isEmpty()) return 0;
  const lock = new Lock(records);
  return processes.stopLeftovers().finally(() => lock.release());
}
