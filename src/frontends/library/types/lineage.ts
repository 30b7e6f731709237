/** The public types of `openLineage`: its options, and the methods that it returns. */
import type { Agent } from "./agent.ts";
import type { Backlog } from "./backlog.ts";
import type { Configuration } from "./configuration.ts";
import type { RunEvent } from "./events.ts";
import type { Report } from "./report.ts";
import type {
  AdviseResult,
  AuditResult,
  CheckResult,
  DryRunResult,
  HandoffResult,
  Need,
  PickupResult,
  RevertResult,
  RunResult,
  SearchResult,
  StatusResult,
  StopResult,
  SubmitResult,
  TakeResult,
  TasksResult,
  TreeResult,
  Versioned,
} from "./results.ts";

export interface LineageOptions {
  /** A folder of the project. It stands for the folder in which a command is typed. */
  directory: string;
  /** Takes the place of lineage.yaml, which is then not read. */
  config?: Configuration;
  /** Agents of your own, by the names that steps call them. They replace any of the same name. */
  agents?: Record<string, Agent>;
  /** Takes the place of the configuration's `backlog`. */
  backlog?: Backlog;
  /** Called with each message that a command would print as a note. */
  onNotice?: (text: string) => void;
}

/** Which tasks to work. By default, the whole backlog. */
interface Selection {
  /** One task, given as text. */
  text?: string;
  /** Ids of the only tasks to work. */
  tasks?: readonly string[];
  owner?: string;
  maxTasks?: number;
}

export interface RunOptions extends Selection {
  /** How many tasks to work at once. By default, one. */
  jobs?: number;
  /** The run pauses when it has spent this many dollars. */
  budget?: number;
  /** The run pauses when it has used this many tokens, cached ones included. It needs no price. */
  budgetTokens?: number;
  /** Makes repairing a red base the first task. */
  repair?: boolean;
  /** Keeps going until it is stopped or its budget is spent: new tasks, answers, checks and reviews. */
  watch?: boolean;
  /** The seconds between a watch's polls. */
  interval?: number;
  /** Runs on a fleet, by its Temporal server's HOST:PORT. Its workers go by lineage.yaml alone. */
  temporal?: string;
  /** The seconds for which a fleet's worker may be silent. */
  workerTimeout?: number;
  /** Stops the agents and keeps their work. The run then resolves, as `interrupted`. */
  signal?: AbortSignal;
  /** The run does not wait for it. If it throws, the run stops as for `signal`, and rejects with that error. */
  onEvent?: (event: RunEvent) => unknown;
}

interface Cancellable {
  /** Stops the tests and checks. The call then rejects with the signal's reason. */
  signal?: AbortSignal;
}

/** The commands, as functions. Each returns what its `--json` prints, and rejects with an InputError for bad input. */
export interface Lineage {
  /** Works the backlog, and carries on after any stop. A parked task is a result, and no error. */
  run(this: void, options?: RunOptions): Promise<RunResult>;
  /** The order and the prompts of a run. It changes and spends nothing, and runs only the checks that parked tasks wait on. */
  dryRun(this: void, options?: Selection): Promise<DryRunResult>;
  /** Asks the run that is going, in any process, to end after its active tasks, or `now`. It does not wait. */
  stop(this: void, options?: { now?: boolean }): Promise<StopResult>;
  status(this: void): Promise<StatusResult>;
  /** The visits of one task or of all: who inherited what, why, and at what cost. */
  tree(this: void, options?: { task?: string }): Promise<TreeResult>;
  /** The backlog as it is read, or another file. */
  tasks(this: void, options?: { file?: string; readAs?: string }): Promise<TasksResult>;
  /** Answers a parked task and opens it again, or steers a running one. */
  answer(this: void, task: string, text: string): Promise<Versioned & { task: string; recorded: "answered" }>;
  /** Takes items off `needs_you`. A name is an item's id, or a task, which stands for all its items. */
  dismiss(this: void, names: readonly string[]): Promise<Versioned & { dismissed: Need[] }>;
  /** With `commit`, it rejects unless that is still the task's work. */
  approve(
    this: void,
    task: string,
    options?: { commit?: string },
  ): Promise<Versioned & { task: string; recorded: "approved" }>;
  /** Sends back a task that waits for approval. Its agent gets `why` as a finding. */
  reject(
    this: void,
    task: string,
    options: { why: string },
  ): Promise<Versioned & { task: string; recorded: "rejected" }>;
  /** Has the next run take up a parked task, or one that was taken over, with its work. */
  retry(this: void, task: string): Promise<Versioned & { task: string; recorded: "retried" }>;
  retryAll(this: void): Promise<Versioned & { tasks: string[]; recorded: "retried" }>;
  /** Takes a task from the runs, and puts its work in a folder for a person. It opens no agent. */
  take(this: void, task: string, options?: Cancellable): Promise<TakeResult>;
  /** Hands a task's branch back, to be landed with no builder. It rejects for work that is uncommitted, empty or red. */
  submit(
    this: void,
    task: string,
    options?: Cancellable & { message?: string; decisions?: readonly string[] },
  ): Promise<SubmitResult>;
  /** Takes a landed task's work out in a tested commit, unticks the task, parks it and logs `why`. */
  revert(this: void, task: string, options: Cancellable & { why: string }): Promise<RevertResult>;
  /** The four exit checks, on the checkout. */
  check(this: void, options?: Cancellable): Promise<CheckResult>;
  /** Lints a report, runs the tests, and adds an entry to the work log. The outcome is `partial` unless given. */
  handoff(
    this: void,
    report: Partial<Report>,
    options?: Cancellable & { task?: string; commit?: boolean },
  ): Promise<HandoffResult>;
  /** The work log, compared with the repository as it is now. */
  pickup(this: void, options?: Cancellable & { task?: string }): Promise<PickupResult>;
  /** The entries of the work log that have every word of `text`, newest first. */
  search(this: void, text: string, options?: { limit?: number; unfinished?: boolean }): Promise<SearchResult>;
  /** Whether to resume a session made by hand: by default, the last one in this checkout. */
  advise(
    this: void,
    options?: { session?: string; refuted?: readonly string[]; reversed?: readonly string[] },
  ): Promise<AdviseResult>;
  /** Cache cost in agents' transcripts. `since` is a time, or a span such as "7d". */
  audit(
    this: void,
    options?: { paths?: readonly string[]; all?: boolean; since?: Date | string },
  ): Promise<AuditResult>;
}
