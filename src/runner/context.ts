/** What the parts of a run share, the progress that it reports, and the names of its journeys and files. */
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import type { Agent, Prices } from "../agents/agent.ts";
import type { BacklogSource } from "../backlog/source.ts";
import type { Event } from "../core/events.ts";
import type { Journey, Rules, Visit } from "../core/journey/state.ts";
import { workerOfTurn } from "../core/journey/workers.ts";
import type { TaskStatus } from "../core/status.ts";
import { type Task } from "../core/task.ts";
import { safeName } from "../core/task-id.ts";
import type { Usage } from "../core/usage.ts";
import type { Config } from "../project/config/config.ts";
import type { Journal } from "../project/journal/journal.ts";
import type { Workspace } from "../project/workspace.ts";
import type { RepoContext } from "../repo/context.ts";
import type { Remote } from "../repo/git/remote.ts";
import type { Destination } from "../repo/landing/destination.ts";
import type { Worktrees } from "../repo/worktree/worktrees.ts";
import type { RunLimits } from "./stop.ts";

export type Progress =
  /** `journey` is as it stands after the event. */
  | { type: "event"; event: Event; journey: Journey }
  /** Where every task stands. It is sent before each task starts. */
  | { type: "tasks"; statuses: TaskStatus[] }
  /** What the run is doing outside any task. */
  | { type: "stage"; text: string }
  | { type: "activity"; task: string; visit: number; text: string }
  /** What the turn that is under way has spent so far. */
  | { type: "spending"; task: string; visit: number; usage: Usage }
  /** `needsPerson` says that a watching run starts no tasks until somebody acts. */
  | { type: "notice"; text: string; needsPerson?: true };

/**
 * Where a fleet's worker pushes proposals, whatever the `push` setting is. Its `push` goes through the task's
 * lease.
 */
export interface ProposalRemote {
  remote: Remote;
  push: Remote["push"];
}

export interface Run extends RepoContext {
  config: Config;
  backlog: BacklogSource | null;
  openHost: Workspace["openHost"];
  rules: Rules;
  agents: ReadonlyMap<string, Agent>;
  prices: Prices;
  journal: Journal;
  /** The journeys that `memory: auto` learns from. The default is the journal's. */
  past?: readonly Journey[];
  proposalRemote?: ProposalRemote;
  /** Whether it is a `run --watch`. */
  watches?: boolean;
  /** How long the tests took to pass on the base, before the first task. */
  baseTestSeconds?: number;
  /** How many tests failed then that `known_failures` tolerates. */
  baseKnownFailures?: number;
  limits: RunLimits;
  worktrees: Worktrees;
  /** Where a commit goes, unless its task is to be proposed. */
  destination: Destination;
  /** For one task's actions: takes in what people have said or edited, and tells whether its work must not land. */
  isOutdated?: () => Promise<boolean>;
  onProgress(progress: Progress): void;
}

export function newJourneyId(task: Task): string {
  return `${safeName(task.id)}-${randomBytes(4).toString("hex")}`;
}

export type OutputKind = "log" | "prompt.md" | "spent.json";

/** Where a visit's prompts and raw output go. */
export function outputFile(
  records: string,
  journey: Journey,
  visit: number,
  part: "commands" | number,
  kind: OutputKind = "log",
): string {
  return join(records, "output", journey.id, `${visit}-${part}.${kind}`);
}

/** A sentence that says which worker has a turn's prompt or output, and in which file. Undefined for a local turn. */
export function remoteOutputHint(
  journey: Journey,
  visit: Visit,
  turn: number,
  kind?: OutputKind,
): string | undefined {
  const worker = workerOfTurn(journey, visit, turn);
  const file = outputFile(join(".git", "lineage"), journey, visit.number, turn, kind);
  return worker && `It is on the worker ${worker}, in its clone's ${file}`;
}
