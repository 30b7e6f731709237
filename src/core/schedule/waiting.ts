/** Finds the open tasks that a run cannot start: they are on hold or depend on a task that is stuck. */

import type { TaskStatus } from "../status.ts";
import { listed } from "../text.ts";
import { inScope, type RunScope, stageBlockers } from "./schedule.ts";

/**
 * Marks as `waiting`, with a reason, each open task that is on hold or comes after a task that is parked,
 * waiting or out of scope. Its own earlier marks are cleared first, so it can be applied again with another
 * scope.
 */
export function withWaiting(given: readonly TaskStatus[], scope: RunScope): TaskStatus[] {
  const statuses = given.map(reopened);
  const scoped = new Set(inScope(statuses, scope));
  const causes = blockersOf(statuses, scoped, new Set(stageBlockers(statuses, scope)));
  return statuses.map((status) => {
    const { state, task } = status;
    if (state === "open" && task.onHold !== undefined && !scoped.has(status))
      return { ...status, state: "waiting", reason: `The backlog has it as "${task.onHold}".`, waitsFor: [] };
    const own = causes.get(status);
    if (!own) return status;
    const named = own.map((cause) => `${cause.task.id} (${describeBlocker(cause, scoped)})`);
    const waitsFor = own.map((cause) => cause.task.id);
    return { ...status, state: "waiting", reason: `It waits for ${listed(named)}.`, waitsFor };
  });
}

function reopened(status: TaskStatus): TaskStatus {
  return status.waitsFor ? { ...status, state: "open", reason: null, waitsFor: undefined } : status;
}

function describeBlocker(status: TaskStatus, scoped: ReadonlySet<TaskStatus>): string {
  if (status.state !== "open") return status.state;
  return scoped.has(status) ? "waiting" : (status.task.onHold ?? "open, and not part of this run");
}

/**
 * Maps each blocked task to the tasks that block it. It starts from the tasks that will not finish in this
 * run, and follows dependencies and later stages from there.
 */
function blockersOf(
  statuses: readonly TaskStatus[],
  scoped: ReadonlySet<TaskStatus>,
  sequence: ReadonlySet<TaskStatus>,
): Map<TaskStatus, TaskStatus[]> {
  const open = [...scoped].filter(({ state }) => state === "open");
  const dependants = new Map<string, TaskStatus[]>();
  for (const status of open) {
    for (const id of status.task.dependsOn ?? []) {
      if (!dependants.get(id)?.push(status)) dependants.set(id, [status]);
    }
  }
  const stageOf = (status: TaskStatus | undefined): number => status?.task.stage ?? Number.NaN;
  const staged = open.filter(({ task }) => task.stage !== undefined).sort((a, b) => stageOf(a) - stageOf(b));

  const causes = new Map<TaskStatus, TaskStatus[]>();
  const stuck = statuses.filter(
    (status) =>
      ["parked", "waiting"].includes(status.state) || (status.state === "open" && !scoped.has(status)),
  );
  // A breadth-first search: each newly blocked task is appended to `stuck`, and visited in its turn.
  for (const cause of stuck) {
    const blocked = new Set(dependants.get(cause.task.id));
    while (sequence.has(cause) && stageOf(staged.at(-1)) > stageOf(cause)) blocked.add(staged.pop() ?? cause);
    for (const status of blocked) {
      if (causes.get(status)?.push(cause)) continue;
      causes.set(status, [cause]);
      stuck.push(status);
    }
  }
  return causes;
}
