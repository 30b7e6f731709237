/** Decides which of a task's due actions begins next in a fleet, and whether to ask the run for a worker first. */
import { type Action, actionKeyOf } from "../../core/actions.ts";
import { dueActions, type Journey, visitNumbered } from "../../core/journey/state.ts";
import { workerNeededFor } from "../../core/journey/workers.ts";
import { landingSettingsOf, stepNamed } from "../../core/line.ts";
import type { RunSettings, StopOrder, WorkerGrant, WorkerRequest } from "./protocol.ts";

/** What a task's workflow knows besides the journey. It is passed on when the workflow continues as new. */
export interface TaskWorkflowState {
  /** The worker that has the task's lease. Its `allowance` falls as the task's turns end. */
  holder: WorkerGrant | null;
  /** A worker that has just failed to answer a claim. */
  silent: string | null;
  /** The epoch of the task's latest claim. */
  epoch: number;
  /** How many actions have been sent to workers. */
  errands: number;
  brake?: StopOrder;
  /** The times of the answers and new wordings that it has recorded. */
  told?: string[];
}

export type NextMove =
  | { kind: "hold"; reason: string }
  | { kind: "sleep"; action: Action & { kind: "sleep" } }
  | { kind: "act"; action: Action; holder: WorkerGrant }
  | { kind: "ask"; action: Action; ask: WorkerRequest };

export const INITIAL_TASK_STATE: TaskWorkflowState = { holder: null, silent: null, epoch: 0, errands: 0 };

/** Whether the task's stop order, if it has one, forbids this action. */
export function isStopped({ brake: stopOrder }: TaskWorkflowState, { kind }: Action): boolean {
  if (!stopOrder) return false;
  return stopOrder.level === "now" || kind === "sleep" || (stopOrder.level === "spent" && kind === "turn");
}

/**
 * Undefined while nothing can begin. A race's approaches run side by side on the worker that has the task. The task
 * moves to another worker only when this one has done all it can, so no uncommitted edit is left behind.
 */
export function nextMove(
  terms: RunSettings,
  taskState: TaskWorkflowState,
  journey: Journey,
  underWay: readonly Action[],
): NextMove | undefined {
  const { brake: stopOrder, holder } = taskState;
  if (stopOrder?.level === "now") return undefined;
  const begun = new Set(underWay.map(actionKeyOf));
  const due = dueActions(journey).filter((action) => !begun.has(actionKeyOf(action)));
  if (stopOrder && due.some((action) => isStopped(taskState, action)))
    return { kind: "hold", reason: stopOrder.reason };
  const sleep = due.find((action) => action.kind === "sleep");
  if (sleep) return { kind: "sleep", action: sleep };

  const busy = underWay.some(({ kind }) => kind !== "sleep");
  const needs = due.map((action) => ({ action, ask: requestFor(terms, taskState, journey, action) }));
  const suited = holder ? needs.filter(({ ask }) => canServe(holder, ask)) : [];
  const ready = holder && suited.find(({ ask }) => !needsNewGrant(holder, ask, busy));
  if (ready) return { kind: "act", action: ready.action, holder };
  // An action that needs a particular worker comes first, so that the journey learns at once if that worker is gone.
  const first = suited[0] ?? needs.find(({ ask }) => ask.home !== null) ?? needs[0];
  return first && !busy ? { kind: "ask", ...first } : undefined;
}

function requestFor(
  { rules }: RunSettings,
  { silent }: TaskWorkflowState,
  journey: Journey,
  action: Action,
): WorkerRequest {
  const visit = "visit" in action ? visitNumbered(journey, action.visit) : undefined;
  const step = visit && stepNamed(rules.line, visit.step);
  const merges = action.kind === "land" && (landingSettingsOf(step)?.via ?? "merge") === "merge";
  return {
    agent: action.kind === "survey" || action.kind === "turn" ? (visit?.assignee?.agent ?? null) : null,
    home: workerNeededFor(rules.line, journey, action),
    lands: merges || action.kind === "park",
    paid: action.kind === "turn",
    silent,
  };
}

function canServe({ worker, agents }: WorkerGrant, { agent, home }: WorkerRequest): boolean {
  return (agent === null || agents.length === 0 || agents.includes(agent)) && (home ?? worker) === worker;
}

/**
 * Whether the task must ask the run again, though its worker could perform the action. Asking costs two signals, so
 * it is done only to join the landing queue, or to learn what is left of the run budget.
 */
function needsNewGrant(
  { allowance, tokenAllowance }: WorkerGrant,
  { lands, paid }: WorkerRequest,
  busy: boolean,
): boolean {
  const left = Math.min(allowance ?? Infinity, tokenAllowance ?? Infinity);
  return lands || (paid && left < Infinity && !(busy && left > 0));
}
