/** Whether a fleet's run has ended, and what it waits for if not. */

import type { RunEnding } from "./protocol.ts";
import { awaitsBaseCheck, pendingRepair } from "./repair.ts";
import { firstAgent, type RunState, serves, startableTasks, stopOrderOf } from "./run-state.ts";

/** How the run has ended. Undefined while a task is active, or could still start. */
export function endingOf(state: RunState, now: number): RunEnding | undefined {
  if (state.hands.length > 0) return undefined;
  const ending = {
    taken: state.taken,
    interrupted: state.stop === "now",
    redBase: pendingRepair(state)?.red,
  };
  const halt = stopOrderOf(state)?.reason ?? state.streak;
  if (halt !== undefined || (startableTasks(state).length === 0 && !awaitsBaseCheck(state)))
    return { ...ending, halt: halt ?? state.loss };
  const [first] = state.workers;
  if (!first || now < (state.gathering ?? 0) || state.workers.some(({ state }) => state !== "unfit"))
    return undefined;
  return {
    ...ending,
    halt: `No worker can go on. ${first.name}: ${first.why}`,
    redBase: ending.redBase ?? first.redBase,
  };
}

/** A notice that names a task which no worker serves, or null if there is none. Call it after `dispatch`. */
export function missingWorkerNotice(state: RunState): string | null {
  const able = state.workers.filter(({ state }) => state !== "unfit");
  const needs = [
    ...state.hands.flatMap(({ task, ask }) => (ask ? [{ task, agent: ask.agent }] : [])),
    ...(state.hands.length > 0 ? [] : startableTasks(state)).map((each) => ({
      task: each.task,
      agent: firstAgent(state, each),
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
