/** Applies to the run's state the signals that come from its workers, its tasks and a person. */
import { failingStreak, STREAK } from "../../core/schedule/streak.ts";
import { totalTokens } from "../../core/usage.ts";
import {
  type LostWorkflow,
  positionAfter,
  type QueuedTask,
  type RunSignals,
  type TaskUpdate,
  type WorkerStatus,
} from "./protocol.ts";
import { readyIfBaseIsRepaired } from "./repair.ts";
import type { ActiveTask, RunState } from "./run-state.ts";

export function applyWorkerStatus(state: RunState, status: WorkerStatus, now: number): void {
  if (status.run !== state.terms.run) return;
  const known = state.workers.find(({ name }) => name === status.name);
  // An unfit worker stays unfit until a person fixes the cause and restarts it.
  if (known?.state === "unfit" && known.boot === status.boot && status.state !== "leaving") return;
  state.workers = state.workers.filter((worker) => worker !== known);
  if (status.state !== "leaving") state.workers.push({ ...readyIfBaseIsRepaired(state, status), heard: now });
}

export function applyTaskUpdate(state: RunState, { hand: id, after, events, ask, end }: TaskUpdate): void {
  const active = state.hands.find((each) => each.id === id);
  const queued = state.tickets.find(({ task }) => task.id === active?.task.id);
  if (!active || !queued) return;
  queued.mark = positionAfter(after, events);
  // Any update ends the task's permission to land. One comes even if the worker died, since the workflow outlives it.
  active.landing = false;
  for (const event of events) {
    if (event.type === "turn-started") active.spending[event.visit] ??= 0;
    if (event.type !== "turn-ended") continue;
    state.spent += event.turn.usage.usd ?? 0;
    state.tokens = (state.tokens ?? 0) + totalTokens(event.turn.usage);
    state.uncounted ??= event.turn.uncounted;
    active.spending[event.visit] = null;
  }
  if (ask || end) state.hands = state.hands.filter((each) => each !== active);
  if (ask) {
    state.hands.push({ ...active, ask });
    state.workers = state.workers.filter(({ name }) => name !== ask.silent);
  }
  if (end) applyTaskEnd(state, active, queued, end);
}

function applyTaskEnd(
  state: RunState,
  active: ActiveTask,
  queued: QueuedTask,
  { held, ...ended }: NonNullable<TaskUpdate["end"]>,
): void {
  if (ended.phase === "landed") state.tickets = state.tickets.filter((each) => each !== queued);
  else queued.state = ended.phase === "parked" ? "parked" : "waiting";
  if (ended.phase !== "moving") state.ended = [...state.ended, ended].slice(-STREAK);
  state.streak ??= failingStreak(state.ended);
  // What would pause a local run, such as an expired login, takes only that one worker out of a fleet's run.
  const worker = state.workers.find(({ name }) => name === active.worker);
  if (worker && held?.pausesRun) Object.assign(worker, { state: "unfit", why: held.reason });
}

/**
 * Frees the worker and the permission to land. The journey was lost with the workflow, so the task waits for the
 * next run, which rebuilds it from the events. Returns a notice, unless the task had already ended.
 */
export function applyLostWorkflow(
  state: RunState,
  { hand: id, how }: LostWorkflow,
): { task: string; text: string } | undefined {
  const active = state.hands.find((each) => each.id === id);
  const queued = state.tickets.find(({ task }) => task.id === active?.task.id);
  if (!active || !queued) return undefined;
  state.hands = state.hands.filter((each) => each !== active);
  for (const usd of Object.values(active.spending)) state.spent += usd ?? 0;
  queued.state = "waiting";
  state.loss = `The workflow of task ${active.task.id} ${how}. Its work is kept, and the next run goes on with it.`;
  return { task: active.task.id, text: state.loss };
}

export function applySpending(state: RunState, { hand: id, visit, usd }: RunSignals["spending"]): void {
  const active = state.hands.find((each) => each.id === id);
  if (active && active.spending[visit] !== null) active.spending[visit] = usd;
}

/**
 * Applies the human decisions about tasks that are not active. A decision counts only if it was made at the task's
 * current position, so one that arrives twice counts once.
 */
export function applyDecisions(state: RunState): void {
  const isActive = ({ task }: QueuedTask): boolean =>
    state.hands.some((active) => active.task.id === task.id);
  for (const decision of state.reopened.filter((each) => !isActive(each))) {
    const queued = state.tickets.find(
      ({ task, mark }) => task.id === decision.task.id && mark === decision.mark,
    );
    // Keep this run's text of the task. The decision carries the text from when the task stopped, which may be older.
    if (queued) Object.assign(queued, decision, { task: queued.task });
  }
  state.reopened = state.reopened.filter(isActive);
}
