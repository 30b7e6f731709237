/** Starts a run, on this machine or on a fleet, or a dry run. The fleet's code is loaded only when it is needed. */

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { RedBase } from "../../core/check.ts";
import { NO_USAGE } from "../../core/usage.ts";
import { openWorkspace } from "../../project/workspace.ts";
import { Repository } from "../../repo/repository.ts";
import { type DryRun, dryRun } from "../../runner/dry-run.ts";
import { runLocally } from "../../runner/local-run.ts";
import type { RunRequest } from "../../runner/request.ts";
import type { RunnerOptions, RunnerResult } from "../../runner/run.ts";
import { InputError } from "../../system/input-error.ts";
import type { Caller, Unversioned } from "./caller.ts";
import { catchUpWithFleet } from "./fleet.ts";
import { statusJson } from "./status.ts";
import type { DryRunResult, RunResult } from "./types/results.ts";

export interface AnyRunOptions extends RunnerOptions {
  temporal?: string;
  workerTimeout?: number;
}

export async function startRun({
  temporal,
  workerTimeout,
  ...options
}: AnyRunOptions): Promise<RunnerResult> {
  refuseFile(options.directory, options);
  if (options.interval !== undefined && !options.watch)
    throw new InputError({
      cause: "An interval is for a run that watches.",
      fix: "Add --watch, or leave it out.",
    });
  if (temporal !== undefined) {
    if (options.watch)
      throw new InputError({
        cause: "A fleet cannot watch.",
        fix: "Leave out one of the two. With `feedback: true`, each run of a fleet follows its pull requests once.",
      });
    if (options.jobs !== undefined)
      throw new InputError({
        cause: "A fleet has no number of jobs: each worker takes one task at a time.",
        fix: "Leave that out. For more at once, start another worker, in a clone of its own.",
      });
    (await import("../../fleet/temporal/sdk.ts")).requireSdk();
    const { runFleet } = await import("../../fleet/run/start.ts");
    return runFleet({ ...options, address: temporal, workerTimeout: workerTimeout });
  }
  const repository = await Repository.open(options.directory);
  await catchUpWithFleet(repository, (text) => options.onProgress?.({ type: "notice", text }));
  return runLocally(options, async () => (await import("../../fleet/local/take-over.ts")).handover);
}

export function runJson(result: RunnerResult): Unversioned<RunResult> {
  const { end, halt = null, obstacle = null, spent, redBase } = result;
  return {
    ...statusJson(result),
    end,
    halt,
    obstacle,
    spent,
    red_base: redBase ? redBaseJson(redBase) : null,
  };
}

function redBaseJson({ failingTests, ...red }: RedBase): RunResult["red_base"] {
  return { ...red, failing_tests: failingTests };
}

type PlannedRun = DryRun & { test: string | null };

export async function planRun(
  { directory, notice, embedded }: Caller,
  request: RunRequest,
): Promise<PlannedRun> {
  refuseFile(directory, request);
  const workspace = await openWorkspace(directory, notice, embedded);
  return { ...(await dryRun(workspace, request)), test: workspace.config.test };
}

export function dryRunJson({ statuses, test, queue, readings }: PlannedRun): Unversioned<DryRunResult> {
  const order = queue.map(({ status, prompts }) => ({ task: status.task.id, prompts }));
  return { ...statusJson({ statuses, needs: [], usage: NO_USAGE, test }), order, reading: readings ?? null };
}

function refuseFile(directory: string, { text }: RunRequest): void {
  if (text === undefined || !/^\S+\.\w+$/.test(text) || !existsSync(resolve(directory, text))) return;
  throw new InputError({
    cause: `${text} is a file, and \`run\` takes a task's text.`,
    fix: "To work the tasks in it, set `backlog` in lineage.yaml and type `lineage run`.",
  });
}
