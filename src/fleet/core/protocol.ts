/** What the starting command, the workflows and the workers say to each other. All of it is plain JSON. */
import type { Action } from "../../core/actions.ts";
import type { RedBase } from "../../core/check.ts";
import type { Event, Fact } from "../../core/events.ts";
import type { Journey, Rules } from "../../core/journey/state.ts";
import type { Ended } from "../../core/schedule/streak.ts";
import type { TaskState } from "../../core/status.ts";
import type { Task } from "../../core/task.ts";

/** What a worker must have in common with a run. It is in the run's memo, which can be read with no worker up. */
export interface RunMemo {
  run: string;
  version: string;
  base: string;
  /** A digest of the configuration. The configuration's commands are never sent. */
  config: string;
  /** How long a worker may be silent before it is thought dead. */
  patienceSeconds: number;
  /** Whether the run mends a base that every worker finds red. */
  repairs?: boolean;
}

/** What is fixed when a run starts. */
export interface RunSettings extends RunMemo {
  /** The id of the run's workflow, which also begins the name of each task queue. */
  fleet: string;
  rules: Rules;
  budget: number | null;
  budgetTokens?: number;
}

/** A journey's id and its number of events. It shows whether two copies of a task's history agree. */
export type JournalPosition = string;

export function positionAfter(mark: JournalPosition, events: readonly Event[]): JournalPosition {
  return events.reduce((before, event) => {
    const [count = "0", journey = ""] = before.split(" ");
    return event.type === "task-started" ? `1 ${event.journey}` : `${Number(count) + 1} ${journey}`;
  }, mark);
}

/** A task that is not done. `journey` includes the words in `heard`, which come after `mark`. */
export interface QueuedTask {
  task: Task;
  state: TaskState;
  /** Left out while the task cannot move: a person's word brings it along. */
  journey?: Journey;
  mark: JournalPosition;
  heard: Event[];
}

/** How a worker stands. It says so when that changes, and now and then in case it was thought dead. */
export interface WorkerStatus {
  run: string;
  name: string;
  /** Differs each time that the worker is started. */
  boot: string;
  /** Empty for all. */
  owners: string[];
  agents: string[];
  state: "checking" | "ready" | "unfit" | "leaving";
  why?: string;
  redBase?: RedBase;
}

/** What a task needs before its next action. */
export interface WorkerRequest {
  agent: string | null;
  /** The worker that has the session or the edits. */
  home: string | null;
  /** The action moves the base, and so waits its turn. */
  lands: boolean;
  paid: boolean;
  /** A worker that has just failed to answer. */
  silent: string | null;
}

export interface WorkerGrant {
  worker: string;
  /** Those that it serves. Empty for all. */
  agents: string[];
  /** What is left of the run's budget, if it has one. */
  allowance: number | null;
  /** The same for its cap in tokens. */
  tokenAllowance?: number;
}

/** From a task to its run. The run's history keeps these, and clones read the events from there. */
export interface TaskUpdate {
  task: string;
  /** The id of the task's workflow. */
  hand: string;
  after: JournalPosition;
  events: Event[];
  ask?: WorkerRequest;
  end?: Ended & Pick<Journey, "held">;
}

/** Each level stops more: sleeps, then turns too, then everything. */
export interface StopOrder {
  level: "asked" | "spent" | "now";
  reason: string;
}

export interface RunEnding {
  taken: string[];
  halt?: string;
  redBase?: RedBase;
  interrupted: boolean;
}

/** A task's workflow that has closed with no last word to its run. `how` follows "It": "was terminated". */
export interface LostWorkflow {
  hand: string;
  how: string;
}

/** What any worker does for a run. */
export interface RunActivities {
  /** Those of these workflows that have closed. */
  closedOf(hands: string[]): Promise<LostWorkflow[]>;
}

export interface RunSignals {
  greeting: WorkerStatus;
  news: TaskUpdate;
  /** What a turn under way has cost so far. */
  spending: { hand: string; visit: number; usd: number };
  reopened: QueuedTask;
  stop: { now: boolean };
}

export interface TaskSignals {
  granted: WorkerGrant;
  braked: StopOrder;
  /** A fact from the middle of an action. */
  begun: { errand: number; fact: Fact };
}

/** One worker's right to a task. A later claim has a higher `epoch`. */
export interface TaskClaim {
  epoch: number;
  journey: Journey;
}

export interface ActionRequest extends TaskClaim {
  number: number;
  action: Action;
  allowance: WorkerGrant["allowance"];
  tokenAllowance?: number;
}

/** An activity's heartbeats carry one too: what to record if the worker is never heard from again. */
export interface ActivityResult {
  facts: Fact[];
  /** Whether the worker still has the task. */
  holds: boolean;
}

export interface WorkerActivities {
  claim(claim: TaskClaim): Promise<ActivityResult>;
  act(errand: ActionRequest): Promise<ActivityResult>;
  release(claim: TaskClaim): Promise<ActivityResult>;
}

/** A workflow is replayed only by the version that began it. */
export const workflowQueue = (fleet: string, version: string): string => `${fleet}/v${version}`;

export const workerQueue = (fleet: string, worker: string): string => `${fleet}/${worker}`;

/** How the id of each of a run's tasks' workflows begins. */
export const taskWorkflowPrefix = (fleet: string, run: string): string => `${fleet}/${run}/`;
