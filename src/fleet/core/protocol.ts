/**
 * The messages between the starting command, the workflows and the workers. All are plain JSON.
 * Temporal stores them, so the names of fields, signals and activities cannot change, and some differ from their
 * types' names: `hand` is the id of a task's workflow, `ticket` a QueuedTask, and `terms` the RunSettings.
 */
import type { Action } from "../../core/actions.ts";
import type { RedBase } from "../../core/check.ts";
import type { Event, Fact } from "../../core/events.ts";
import type { Journey, Rules } from "../../core/journey/state.ts";
import type { PlaceUpdate } from "../../core/landing/queue.ts";
import type { EndedJourney } from "../../core/schedule/streak.ts";
import type { TaskState } from "../../core/status.ts";
import type { Task } from "../../core/task.ts";

/**
 * What a worker must match to join a run. It is stored in the run's memo as `badge`, and so can be read with no
 * worker up.
 */
export interface RunMemo {
  run: string;
  version: string;
  base: string;
  /** A digest of the configuration. The configuration's commands are never sent. */
  config: string;
  /** `--worker-timeout`: how long a worker may be silent before it is taken for dead. */
  patienceSeconds: number;
  /** Whether the run repairs a base that every worker finds red. */
  repairs?: boolean;
}

/** The settings that are fixed when a run starts. */
export interface RunSettings extends RunMemo {
  /** The id of the run's workflow, which also begins the name of each task queue. */
  fleet: string;
  rules: Rules;
  budget: number | null;
  budgetTokens?: number;
}

/**
 * How far a task's events go: their count and the journey's id, as in "12 login-1a2b3c4d". Two copies of a task's
 * history agree if their positions are equal.
 */
export type JournalPosition = string;

export function positionAfter(mark: JournalPosition, events: readonly Event[]): JournalPosition {
  return events.reduce((before, event) => {
    const [count = "0", journey = ""] = before.split(" ");
    return event.type === "task-started" ? `1 ${event.journey}` : `${Number(count) + 1} ${journey}`;
  }, mark);
}

/** A task that is not done, as a run knows it. */
export interface QueuedTask {
  task: Task;
  state: TaskState;
  /** Includes the events in `heard`. Left out while the task cannot move: the `reopened` signal then brings it. */
  journey?: Journey;
  mark: JournalPosition;
  /** The human decisions that come after `mark`, and that the run's history does not have yet. */
  heard: Event[];
  /** Set once `heard` has been passed on to the task's workflow. */
  told?: true;
}

/** A worker's state. The worker sends it on each change, and again at intervals in case it was taken for dead. */
export interface WorkerStatus {
  run: string;
  name: string;
  /** Differs each time that the worker is started. */
  boot: string;
  /** The owners and the agents that it serves. An empty list means all. */
  owners: string[];
  agents: string[];
  state: "checking" | "ready" | "unfit" | "leaving";
  /** Why it is unfit. */
  why?: string;
  redBase?: RedBase;
}

/** A task's request to the run for a worker that can perform its next action. */
export interface WorkerRequest {
  agent: string | null;
  /** The worker that has the session or the uncommitted edits that the action needs. */
  home: string | null;
  /** Whether the action moves the base, and so joins the landing queue. */
  lands: boolean;
  /** Whether the action is an agent's turn, and so counts against the run budget. */
  paid: boolean;
  /** A worker that has just failed to answer, and that the run should drop. */
  silent: string | null;
}

/** The run's answer to a WorkerRequest. */
export interface WorkerGrant {
  worker: string;
  /** The agents that the worker serves. An empty list means all. */
  agents: string[];
  /** The dollars left in the run budget. Null if there is no cap in dollars. */
  allowance: number | null;
  /** The tokens left in the run budget, if there is a cap in tokens. */
  tokenAllowance?: number;
}

/** What a task's workflow tells the run. Clones copy the events from these signals in the run's history. */
export interface TaskUpdate {
  task: string;
  /** The id of the task's workflow. */
  hand: string;
  /** The position that `events` follow. */
  after: JournalPosition;
  events: Event[];
  ask?: WorkerRequest;
  /** Whether the task may keep a place that it has in the landing queue. */
  keepsPlace: boolean;
  /** Set in the last update, when the task has landed, has parked or waits. */
  end?: EndedJourney & Pick<Journey, "held">;
}

/**
 * Tells a task to stop. "asked" (`lineage stop`) ends its sleeps, "spent" (the run budget) also its turns, and
 * "now" (`lineage stop --now`) every action.
 */
export interface StopOrder {
  level: "asked" | "spent" | "now";
  reason: string;
}

/** The result of the run's workflow. `taken` has the ids of the tasks that it worked on. */
export interface RunEnding {
  taken: string[];
  halt?: string;
  redBase?: RedBase;
  interrupted: boolean;
}

/** A task's workflow that closed without a last update. `how` completes a sentence, as in "was terminated". */
export interface LostWorkflow {
  hand: string;
  how: string;
}

/** The activities that any worker performs for the run's workflow. */
export interface RunActivities {
  /** Returns those of the given task workflows that have closed. */
  closedOf(workflows: string[]): Promise<LostWorkflow[]>;
}

/** The signals that the run's workflow receives. */
export interface RunSignals {
  greeting: WorkerStatus;
  news: TaskUpdate;
  /** What a turn under way has cost so far. */
  spending: { hand: string; visit: number; usd: number };
  /** A task that a human decision lets move again, or that is active and has an answer or a new wording. */
  reopened: QueuedTask;
  stop: { now: boolean };
  /** What the worker that is landing a task tells the landing queue. */
  placed: PlaceHolder & { update: PlaceUpdate };
}

/** A task's workflow, and the worker that is landing it. */
export interface PlaceHolder {
  hand: string;
  worker: string;
}

/** Asks the run for a PlaceHolder's PlaceOrder. The answer is null if that worker is not landing the task. */
export const ORDER_QUERY = "order";

/** Asks a task's workflow whether a person has outdated the work that is being landed. */
export const OUTDATED_QUERY = "outdated";

/** The signals that a task's workflow receives. */
export interface TaskSignals {
  /** Answers and new wordings. Each is sent again until the sender's journal has it. */
  told: Event[];
  granted: WorkerGrant;
  braked: StopOrder;
  /** A fact from an action that is still running, such as `turn-started`. `errand` is the ActionRequest's number. */
  begun: { errand: number; fact: Fact };
}

/** Gives a task to one worker. A later claim has a higher `epoch`, and outranks it. */
export interface TaskClaim {
  epoch: number;
  journey: Journey;
}

/** Asks the worker that has claimed a task to perform one action. `number` counts the task's requests. */
export interface ActionRequest extends TaskClaim {
  number: number;
  action: Action;
  allowance: WorkerGrant["allowance"];
  tokenAllowance?: number;
}

/** What an activity returns. Its heartbeats carry one too, to be recorded if the worker dies. */
export interface ActivityResult {
  facts: Fact[];
  /** Whether the worker still has the task. */
  holds: boolean;
}

/** The activities on one worker's own task queue. */
export interface WorkerActivities {
  claim(claim: TaskClaim): Promise<ActivityResult>;
  act(request: ActionRequest): Promise<ActivityResult>;
  release(claim: TaskClaim): Promise<ActivityResult>;
}

/** The queue is named for the version, since only the version that began a workflow can replay it. */
export const workflowQueue = (fleet: string, version: string): string => `${fleet}/v${version}`;

export const workerQueue = (fleet: string, worker: string): string => `${fleet}/${worker}`;

/** The prefix of the ids of a run's task workflows. */
export const taskWorkflowPrefix = (fleet: string, run: string): string => `${fleet}/${run}/`;
