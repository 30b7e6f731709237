/** The state of a fleet's run, and the questions that can be answered from it. */

import type { RedBase } from "../../core/check.ts";
import type { Journey } from "../../core/journey/state.ts";
import { EMPTY_QUEUE, type LandingQueue } from "../../core/landing/queue.ts";
import { RunBudget, STOP_ASKED } from "../../core/schedule/run-budget.ts";
import { isOwnedBy, type RunScope, readyTasks } from "../../core/schedule/schedule.ts";
import type { EndedJourney } from "../../core/schedule/streak.ts";
import { withWaiting } from "../../core/schedule/waiting.ts";
import type { TaskStatus } from "../../core/status.ts";
import { isAgentStep } from "../../core/steps/kinds.ts";
import type { Task } from "../../core/task.ts";
import type {
  PlaceHolder,
  QueuedTask,
  RunSettings,
  StopOrder,
  WorkerRequest,
  WorkerStatus,
} from "./protocol.ts";

/** A task whose workflow is running. */
export interface ActiveTask {
  /** The id of the task's workflow. */
  id: string;
  task: Task;
  /** The worker that it occupies. A worker has one task at a time, and keeps it through a usage limit. */
  worker: string | null;
  /** Its request for a worker, until that is granted. */
  ask: WorkerRequest | null;
  /** Whether its worker is performing an action that moves the base. */
  landing: boolean;
  /** By visit, what the turn under way has cost so far. Null once the turn has ended. */
  spending: Record<number, number | null>;
  /** The level of the last stop order that it was sent. */
  braked?: StopOrder["level"];
}

export interface RepairState {
  /** Whether `--repair` was given. */
  asked: boolean;
  /** The earlier repairs that have not landed. */
  journeys: Journey[];
  begun?: { red: RedBase; task: string };
}

/**
 * All that the run's workflow knows. It is passed on whole when the workflow continues as new, so the names of its
 * fields are stored.
 */
export interface RunState {
  terms: RunSettings;
  scope: { only: string[] | null; owner?: string; maxTasks: number | null; offered?: string[] };
  /** Every task that is not done, the active ones included. */
  tickets: QueuedTask[];
  /** Tasks with a human decision that is not applied yet, because they were still active when it came. */
  reopened: QueuedTask[];
  /** The active tasks, in the order of their requests for a worker. */
  hands: ActiveTask[];
  /** Its places go by the ids of the tasks' workflows. */
  queue: LandingQueue;
  /** `heard` is when each last sent its status. */
  workers: (WorkerStatus & { heard: number })[];
  /** The ids of the tasks that the run has started. */
  taken: string[];
  /** How many task workflows the run has started. It makes their ids unique. */
  started: number;
  /** The last few tasks that landed or parked, from which a failing streak is detected. */
  ended: EndedJourney[];
  /** The dollars of the turns that have ended. */
  spent: number;
  /** The tokens of the turns that have ended. */
  tokens?: number;
  /** Why the budget could not count a turn, if it could not. */
  uncounted?: string;
  stop: "asked" | "now" | null;
  /** Set when too many tasks in a row have failed. It says so, and no more tasks start. */
  streak?: string;
  repair?: RepairState;
  /** Until this time, workers may still be finding the run. */
  gathering?: number;
  /** When the run last checked that its tasks' workflows are still open. */
  rollCall?: number;
  /** The notice about the last task workflow that was found closed. */
  loss?: string;
}

export function newRunState(terms: RunSettings, scope: RunState["scope"], tickets: QueuedTask[]): RunState {
  const nothing = { reopened: [], hands: [], workers: [], taken: [], ended: [] };
  return { terms, scope, tickets, ...nothing, queue: EMPTY_QUEUE, started: 0, spent: 0, stop: null };
}

/** The run budget, with the turns under way counted. */
export function budgetOf({ terms, spent, tokens = 0, uncounted, hands }: RunState): RunBudget {
  const budget = new RunBudget(terms);
  const underWay = hands.flatMap(({ spending }) => Object.values(spending));
  budget.add(
    underWay.reduce((sum: number, usd) => sum + (usd ?? 0), spent),
    tokens,
  );
  budget.uncountedReason = uncounted;
  return budget;
}

export function stopOrderOf(runState: RunState): StopOrder | undefined {
  const [{ stopReason: reason }, stop] = [budgetOf(runState), runState.stop];
  if (stop !== "now" && reason) return { level: "spent", reason };
  return stop ? { level: stop, reason: STOP_ASKED } : undefined;
}

/** Whether this worker may speak for the task to the landing queue. One that the task has left may still be running. */
export function isLanding({ hands }: RunState, { hand, worker }: PlaceHolder): boolean {
  return hands.some((active) => active.id === hand && active.landing && active.worker === worker);
}

/** Whether a worker takes this task, and steps of this agent. A null `agent` is for an action that needs none. */
export function serves({ owners, agents }: WorkerStatus, task: Task, agent: string | null): boolean {
  const owned =
    owners.length === 0 || task.source === "repair" || owners.some((owner) => isOwnedBy(task, owner));
  return owned && (agent === null || agents.length === 0 || agents.includes(agent));
}

/** The agent of the line's first step, for a task that has not begun. Null otherwise. */
export function firstAgent({ terms }: RunState, { journey }: Pick<QueuedTask, "journey">): string | null {
  const [step] = terms.rules.line;
  return !journey?.visits.length && isAgentStep(step) ? step.agent : null;
}

/** The repair that has begun, and has yet to land. */
export function pendingRepair({
  repair,
  tickets,
}: Pick<RunState, "repair" | "tickets">): RepairState["begun"] {
  const begun = repair?.begun;
  return begun && tickets.some(({ task }) => task.id === begun.task) ? begun : undefined;
}

/** While a repair is pending, it is the only task in scope. */
function currentScope(runState: RunState): RunScope {
  const { only, owner, maxTasks, offered } = runState.scope;
  const repair = pendingRepair(runState);
  if (repair) return { only: new Set([repair.task]), maxTasks: Infinity };
  return { only: only && new Set(only), owner, maxTasks: maxTasks ?? Infinity, offered: new Set(offered) };
}

/** The tasks that could start now, in order. */
export function startableTasks(runState: RunState): QueuedTask[] {
  const { tickets, taken, hands } = runState;
  const scope = currentScope(runState);
  const activeIds = new Set(hands.map(({ task }) => task.id));
  const byId = new Map(tickets.map((queued) => [queued.task.id, queued]));
  const blank = { reason: null, commit: null, branch: null, proof: null, approvable: false };
  const statuses = tickets.map(
    ({ task, state, journey }): TaskStatus => ({
      ...blank,
      task,
      journey,
      state: activeIds.has(task.id) ? "running" : state,
    }),
  );
  return readyTasks(withWaiting(statuses, scope), scope, new Set(taken)).flatMap(
    ({ task }) => byId.get(task.id) ?? [],
  );
}
