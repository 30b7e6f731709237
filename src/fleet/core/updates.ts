/** Applies to the run's state the signals that come from its workers, its tasks and a person. */
import { updateQueue } from "../../core/landing/queue.ts";
import { countsInStreak, failingStreakReason, STREAK_LENGTH } from "../../core/schedule/streak.ts";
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
import { type ActiveTask, isLanding, type RunState } from "./run-state.ts";

export function applyWorkerStatus(runState: RunState, status: WorkerStatus, now: number): void {
  if (status.run !== runState.terms.run) return;
  const known = runState.workers.find(({ name }) => name === status.name);
  // An unfit worker stays unfit until a person fixes the cause and restarts it.
  if (known?.state === "unfit" && known.boot === status.boot && status.state !== "leaving") return;
  runState.workers = runState.workers.filter((worker) => worker !== known);
  if (status.state !== "leaving")
    runState.workers.push({ ...readyIfBaseIsRepaired(runState, status), heard: now });
}

export function applyTaskUpdate(runState: RunState, update: TaskUpdate): void {
  const { hand: id, after, events, ask, end } = update;
  const active = runState.hands.find((each) => each.id === id);
  const queued = runState.tickets.find(({ task }) => task.id === active?.task.id);
  if (!active || !queued) return;
  queued.mark = positionAfter(after, events);
  // Any update says that the task's landing has ended. One comes even if the worker died, since the workflow outlives it.
  active.landing = false;
  runState.queue = updateQueue(runState.queue, id, {
    type: update.keepsPlace && !end ? "stepped-out" : "left",
  });
  for (const event of events) {
    if (event.type === "reworded") queued.task = event.definition;
    if (event.type === "turn-started") active.spending[event.visit] ??= 0;
    if (event.type !== "turn-ended") continue;
    runState.spent += event.turn.usage.usd ?? 0;
    runState.tokens = (runState.tokens ?? 0) + totalTokens(event.turn.usage);
    runState.uncounted ??= event.turn.uncounted;
    active.spending[event.visit] = null;
  }
  if (ask || end) runState.hands = runState.hands.filter((each) => each !== active);
  if (ask) {
    runState.hands.push({ ...active, ask });
    runState.workers = runState.workers.filter(({ name }) => name !== ask.silent);
  }
  if (end) applyTaskEnd(runState, active, queued, end);
}

export function applyPlaceUpdate(runState: RunState, placed: RunSignals["placed"]): void {
  if (isLanding(runState, placed)) runState.queue = updateQueue(runState.queue, placed.hand, placed.update);
}

function applyTaskEnd(
  runState: RunState,
  active: ActiveTask,
  queued: QueuedTask,
  { held, ...ended }: NonNullable<TaskUpdate["end"]>,
): void {
  if (ended.phase === "landed") runState.tickets = runState.tickets.filter((each) => each !== queued);
  else queued.state = ended.phase === "parked" ? "parked" : "waiting";
  if (countsInStreak(ended)) runState.ended = [...runState.ended, ended].slice(-STREAK_LENGTH);
  runState.streak ??= failingStreakReason(runState.ended);
  // What would pause a local run, such as an expired login, takes only that one worker out of a fleet's run.
  const worker = runState.workers.find(({ name }) => name === active.worker);
  if (worker && held?.pausesRun) Object.assign(worker, { state: "unfit", why: held.reason });
}

/**
 * Frees the worker and the place in the landing queue. The journey was lost with the workflow, so the task waits for the
 * next run, which rebuilds it from the events. Returns a notice, unless the task had already ended.
 */
export function applyLostWorkflow(
  runState: RunState,
  { hand: id, how }: LostWorkflow,
): { task: string; text: string } | undefined {
  const active = runState.hands.find((each) => each.id === id);
  const queued = runState.tickets.find(({ task }) => task.id === active?.task.id);
  if (!active || !queued) return undefined;
  runState.hands = runState.hands.filter((each) => each !== active);
  runState.queue = updateQueue(runState.queue, id, { type: "left" });
  for (const usd of Object.values(active.spending)) runState.spent += usd ?? 0;
  queued.state = "waiting";
  runState.loss = `The workflow of task ${active.task.id} ${how}. Its work is kept, and the next run goes on with it.`;
  return { task: active.task.id, text: runState.loss };
}

export function applySpending(runState: RunState, { hand: id, visit, usd }: RunSignals["spending"]): void {
  const active = runState.hands.find((each) => each.id === id);
  if (active && active.spending[visit] !== null) active.spending[visit] = usd;
}

/**
 * Applies the human decisions about tasks that are not active. A decision counts only if it was made at the task's
 * current position, so one that arrives twice counts once.
 */
export function applyDecisions(runState: RunState): void {
  const isActive = ({ task }: QueuedTask): boolean =>
    runState.hands.some((active) => active.task.id === task.id);
  for (const decision of runState.reopened.filter((each) => !isActive(each))) {
    const queued = runState.tickets.find(
      ({ task, mark }) => task.id === decision.task.id && mark === decision.mark,
    );
    // Keep this run's text of the task. The decision carries the text from when the task stopped, which may be older.
    const task = decision.heard.findLast((event) => event.type === "reworded")?.definition ?? queued?.task;
    if (queued) Object.assign(queued, decision, { task });
  }
  runState.reopened = runState.reopened.filter(isActive);
}
