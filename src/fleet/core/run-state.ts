/** What a fleet's run knows, and what follows from it. */

import { RunBudget, STOP_ASKED } from "../../core/schedule/purse.ts";
import { isOwnedBy, queueOf, type Scope } from "../../core/schedule/schedule.ts";
import type { Ended } from "../../core/schedule/streak.ts";
import { withWaiting } from "../../core/schedule/waiting.ts";
import type { TaskStatus } from "../../core/status.ts";
import { isAgentStep } from "../../core/steps/kinds.ts";
import type { Task } from "../../core/task.ts";
import type { QueuedTask, RunSettings, StopOrder, WorkerRequest, WorkerStatus } from "./protocol.ts";
import { pendingRepair, type RepairState } from "./repair.ts";

/** A task whose workflow is running. */
export interface ActiveTask {
  id: string;
  task: Task;
  /** A worker has one task at a time, and keeps it through a usage limit. */
  worker: string | null;
  ask: WorkerRequest | null;
  landing: boolean;
  /** By visit, what the turn under way has cost so far. Null once the turn has ended. */
  spending: Record<number, number | null>;
  /** The strongest brake that it has been told of. */
  braked?: StopOrder["level"];
}

/** All that a run knows. It is handed on whole when the workflow continues as new. */
export interface RunState {
  terms: RunSettings;
  scope: { only: string[] | null; owner?: string; maxTasks: number | null; offered?: string[] };
  tickets: QueuedTask[];
  /** Words for tasks that were still in hand when they came. */
  reopened: QueuedTask[];
  /** In the order of their asking. */
  hands: ActiveTask[];
  /** `heard` is when each last greeted. */
  workers: (WorkerStatus & { heard: number })[];
  taken: string[];
  started: number;
  ended: Ended[];
  spent: number;
  /** Those of the turns that have ended. */
  tokens?: number;
  /** Why the budget could not count a turn, if it could not. */
  uncounted?: string;
  stop: "asked" | "now" | null;
  streak?: string;
  repair?: RepairState;
  /** Until this time, workers may still be finding the run. */
  gathering?: number;
  /** When the run last asked whether its tasks' workflows are still going. */
  rollCall?: number;
  /** Says what became of the last that was not. */
  loss?: string;
}

export function newRunState(terms: RunSettings, scope: RunState["scope"], tickets: QueuedTask[]): RunState {
  const nothing = { reopened: [], hands: [], workers: [], taken: [], ended: [] };
  return { terms, scope, tickets, ...nothing, started: 0, spent: 0, stop: null };
}

export function budgetOf({ terms, spent, tokens = 0, uncounted, hands }: RunState): RunBudget {
  const budget = new RunBudget(terms);
  const underWay = hands.flatMap(({ spending }) => Object.values(spending));
  budget.add(
    underWay.reduce((sum: number, usd) => sum + (usd ?? 0), spent),
    tokens,
  );
  budget.uncounted = uncounted;
  return budget;
}

export function stopOrderOf(state: RunState): StopOrder | undefined {
  const [{ reason }, stop] = [budgetOf(state), state.stop];
  if (stop !== "now" && reason) return { level: "spent", reason };
  return stop ? { level: stop, reason: STOP_ASKED } : undefined;
}

export function serves({ owners, agents }: WorkerStatus, task: Task, agent: string | null): boolean {
  const owned =
    owners.length === 0 || task.source === "repair" || owners.some((owner) => isOwnedBy(task, owner));
  return owned && (agent === null || agents.length === 0 || agents.includes(agent));
}

export function firstAgent({ terms }: RunState, { journey }: Pick<QueuedTask, "journey">): string | null {
  const [step] = terms.rules.line;
  return !journey?.visits.length && isAgentStep(step) ? step.agent : null;
}

function currentScope(state: RunState): Scope {
  const { only, owner, maxTasks, offered } = state.scope;
  const repair = pendingRepair(state);
  if (repair) return { only: new Set([repair.task]), maxTasks: Infinity };
  return { only: only && new Set(only), owner, maxTasks: maxTasks ?? Infinity, offered: new Set(offered) };
}

/** The tasks that could start now, in order. */
export function startableTasks(state: RunState): QueuedTask[] {
  const { tickets, taken, hands } = state;
  const scope = currentScope(state);
  const activeIds = new Set(hands.map(({ task }) => task.id));
  const byId = new Map(tickets.map((queued) => [queued.task.id, queued]));
  const blank = { reason: null, commit: null, branch: null, approvable: false };
  const statuses = tickets.map(
    ({ task, state, journey }): TaskStatus => ({
      ...blank,
      task,
      journey,
      state: activeIds.has(task.id) ? "running" : state,
    }),
  );
  return queueOf(withWaiting(statuses, scope), scope, new Set(taken)).flatMap(
    ({ task }) => byId.get(task.id) ?? [],
  );
}
