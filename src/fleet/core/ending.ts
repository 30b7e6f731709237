/** Whether a fleet's run has ended, and what it waits for if not. */

import type { RunEnding } from "./protocol.ts";
import { awaitsBaseCheck } from "./repair.ts";
import {
  firstAgent,
  pendingRepair,
  type RunState,
  serves,
  startableTasks,
  stopOrderOf,
} from "./run-state.ts";

/** How the run has ended. Undefined while a task is active, or could still start. */
export function endingOf(runState: RunState, now: number): RunEnding | undefined {
  if (runState.hands.length > 0) return undefined;
  const ending = {
    taken: runState.taken,
    interrupted: runState.stop === "now",
    redBase: pendingRepair(runState)?.red,
  };
  const halt = stopOrderOf(runState)?.reason ?? runState.streak;
  if (halt !== undefined || (startableTasks(runState).length === 0 && !awaitsBaseCheck(runState)))
    return { ...ending, halt: halt ?? runState.loss };
  const [first] = runState.workers;
  if (!first || now < (runState.gathering ?? 0) || runState.workers.some(({ state }) => state !== "unfit"))
    return undefined;
  return {
    ...ending,
    halt: `No worker can go on. ${first.name}: ${first.why}`,
    redBase: ending.redBase ?? first.redBase,
  };
}

/** A notice that names a task which no worker serves, or null if there is none. Call it after `dispatch`. */
export function missingWorkerNotice(runState: RunState): string | null {
  const able = runState.workers.filter(({ state }) => state !== "unfit");
  const needs = [
    ...runState.hands.flatMap(({ task, ask }) => (ask ? [{ task, agent: ask.agent }] : [])),
    ...(runState.hands.length > 0 ? [] : startableTasks(runState)).map((each) => ({
      task: each.task,
      agent: firstAgent(runState, each),
    })),
  ];
  const unmet = needs.find(({ task, agent }) => !able.some((worker) => serves(worker, task, agent)));
  if (!unmet || able.length === 0) return unmet ? "The run waits for a worker." : null;
  const { task, agent } = unmet;
  const what = [
    agent && `the agent "${agent}"`,
    task.owners?.[0] ? `the owner "${task.owners[0]}"` : "any owner",
  ];
  return `Task ${task.id} waits for a worker that serves ${what.filter(Boolean).join(" and ")}.`;
}
