/** Decides which worker does what. The run's workflow carries the orders out. */
import type { Event } from "../../core/events.ts";
import { updateQueue } from "../../core/landing/queue.ts";
import { type Task } from "../../core/task.ts";
import { safeName } from "../../core/task-id.ts";
import {
  type QueuedTask,
  type StopOrder,
  taskWorkflowPrefix,
  type WorkerGrant,
  type WorkerRequest,
  type WorkerStatus,
} from "./protocol.ts";
import { considerRepair } from "./repair.ts";
import { budgetOf, firstAgent, type RunState, serves, startableTasks, stopOrderOf } from "./run-state.ts";
import { applyDecisions } from "./updates.ts";

export type DispatchOrder =
  | { kind: "start"; hand: string; ticket: QueuedTask }
  | ({ kind: "grant"; hand: string } & WorkerGrant)
  | { kind: "tell"; hand: string; events: Event[] }
  | { kind: "brake"; hand: string; brake: StopOrder };

/** Tasks that wait for a busy agent must not pile up without end. Temporal allows 2,000 children. */
const ACTIVE_TASKS_PER_WORKER = 4;
const MAX_ACTIVE_TASKS = 1500;
/** A worker that is checking the base sends its status once every `patienceSeconds`. */
const MAX_MISSED_STATUSES = 3;

/** Returns the orders to carry out now, and changes `runState` as if they had been. Active tasks get workers first. */
export function dispatch(runState: RunState, now: number): DispatchOrder[] {
  applyDecisions(runState);
  // No activity is sent to a worker that is checking the base, so only its silence can show that it has died.
  const since = now - runState.terms.patienceSeconds * 1000 * MAX_MISSED_STATUSES;
  runState.workers = runState.workers.filter(({ state, heard }) => !(state === "checking" && heard < since));
  considerRepair(runState, now);
  const stopOrder = stopOrderOf(runState);
  const stopOrders = runState.hands.flatMap((active): DispatchOrder[] => {
    if (!stopOrder || active.braked === stopOrder.level) return [];
    active.braked = stopOrder.level;
    return [{ kind: "brake", hand: active.id, brake: stopOrder }];
  });
  return [
    ...stopOrders,
    ...tellActiveTasks(runState),
    ...grantRequests(runState, stopOrder, now),
    ...(stopOrder || runState.streak ? [] : startTasks(runState)),
  ];
}

/** Any other decision is for a task that stands still, and waits until this one does. */
function tellActiveTasks({ reopened, hands }: RunState): DispatchOrder[] {
  return reopened.flatMap((decision): DispatchOrder[] => {
    const active = hands.find(({ task }) => task.id === decision.task.id);
    const events = decision.heard.filter(({ type }) => type === "answered" || type === "reworded");
    if (!active || decision.told || events.length === 0) return [];
    decision.told = true;
    return [{ kind: "tell", hand: active.id, events }];
  });
}

/** The ready workers that could serve a request. If its `home` worker is alive, or may still join, no other can. */
function candidates(
  runState: RunState,
  task: Task,
  { agent, home }: WorkerRequest,
  now: number,
): WorkerStatus[] {
  const able = runState.workers.filter((worker) => worker.state !== "unfit" && serves(worker, task, agent));
  const own = able.filter(({ name }) => name === home);
  const awaited = home !== null && now < (runState.gathering ?? 0);
  return (own.length > 0 || awaited ? own : able).filter(({ state }) => state === "ready");
}

function grantRequests(runState: RunState, stopOrder: StopOrder | undefined, now: number): DispatchOrder[] {
  const asking = runState.hands.flatMap((active) =>
    active.ask
      ? [{ active, ask: active.ask, workers: candidates(runState, active.task, active.ask, now) }]
      : [],
  );
  // Every task first frees a worker that it cannot use. Otherwise two tasks could each wait for the other's worker.
  for (const { active, workers } of asking)
    if (!workers.some(({ name }) => name === active.worker)) active.worker = null;
  const busy = new Set(runState.hands.map(({ worker }) => worker));
  return asking.flatMap(({ active, ask, workers }): DispatchOrder[] => {
    active.worker ??= workers.find(({ name }) => !busy.has(name))?.name ?? null;
    busy.add(active.worker);
    // The workers that it needs may all be waiting behind its place.
    if (active.worker === null) runState.queue = updateQueue(runState.queue, active.id, { type: "left" });
    if (active.worker === null || (ask.paid && stopOrder?.level === "spent")) return [];
    Object.assign(active, { ask: null, landing: ask.lands, spending: ask.paid ? {} : active.spending });
    const budget = budgetOf(runState);
    const allowance = budget.cap === null ? null : budget.allowance;
    const tokenAllowance =
      budget.tokenCap === null ? undefined : Math.max(1, budget.tokenCap - budget.tokens);
    const agents = workers.find(({ name }) => name === active.worker)?.agents ?? [];
    return [{ kind: "grant", hand: active.id, worker: active.worker, agents, allowance, tokenAllowance }];
  });
}

function startTasks(runState: RunState): DispatchOrder[] {
  const busy = new Set(runState.hands.map(({ worker }) => worker));
  const free = new Set(runState.workers.filter(({ name, state }) => state === "ready" && !busy.has(name)));
  const most = Math.min(MAX_ACTIVE_TASKS, runState.workers.length * ACTIVE_TASKS_PER_WORKER);
  const orders: DispatchOrder[] = [];
  for (const queued of free.size > 0 ? startableTasks(runState) : []) {
    if (free.size === 0 || runState.hands.length >= most) break;
    const { task } = queued;
    const worker = [...free].find((each) => serves(each, task, firstAgent(runState, queued)));
    if (!worker) continue;
    free.delete(worker);
    const id = `${taskWorkflowPrefix(runState.terms.fleet, runState.terms.run)}${++runState.started}/${safeName(task.id)}`;
    orders.push({ kind: "start", hand: id, ticket: { ...queued } });
    const withoutText = { ...task, description: "" };
    Object.assign(queued, { journey: undefined, heard: [] });
    runState.hands.push({
      id,
      task: withoutText,
      worker: worker.name,
      ask: null,
      landing: false,
      spending: {},
    });
    if (!runState.taken.includes(task.id)) runState.taken.push(task.id);
  }
  return orders;
}
