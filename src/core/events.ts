/** The one event union. The journal stores it, and every view is a fold over it. */
import type { Action, Route } from "./actions.ts";
import type { Check } from "./check.ts";
import type { GateResult, TakenOut } from "./gate/result.ts";
import type { Assignee, StepKind } from "./line.ts";
import type { Experience, Memory } from "./memory/memory.ts";
import type { FeedbackItem } from "./proposal/feedback.ts";
import type { Report } from "./report.ts";
import type { Task, Work } from "./task.ts";
import type { Turn } from "./turn.ts";
import type { Price } from "./usage.ts";
import type { Verdict } from "./verdict.ts";

/** The facts from which a visit's memory is chosen. */
export interface Survey {
  /** What differs from the tree that the source session left. Null when git no longer has that tree. */
  changed: string[] | null;
  price: Price | null;
  experience: Experience;
  /** Whether the work log has an entry for this task. */
  logged: boolean;
  /** What other sessions' entries on this task have refuted and reversed since the source session began. */
  refuted: string[];
  reversed: string[];
}

/** The task's one commit, tested, for a person to merge. It is journalled before any branch has it. */
export interface Proposal {
  kind: "proposed";
  work: Work;
  commit: string;
  entry: string;
  check: Check | null;
}

export type Landing =
  | Proposal
  | { kind: "landed"; commit: string; entry: string; check: Check | null }
  /** The branch now holds the new base too, with markers in `conflicts`. */
  | { kind: "conflict"; work: Work; conflicts: string[] }
  | { kind: "red"; work: Work; cause: string; output: string }
  /** The base moved while the commit was being tested. */
  | { kind: "overtaken"; work: Work }
  /** A person answered, reworded or took the task before its commit reached the base. */
  | { kind: "called-off"; work: Work };

/** Why a task's due actions cannot go on. */
export interface Hold {
  reason: string;
  /** Whether no other task could go on either. */
  pausesRun: boolean;
  /**
   * - `offered`: only a person's merge remains.
   * - `undecided`: so it is, but a check's result has yet to be judged.
   * - `host`: the remote, the host or the tracker failed.
   * - `limit`: the run's budget is spent, or it was asked to stop.
   */
  code?: "offered" | "undecided" | "host" | "limit";
}

/** What a person decided. It reaches the journal through the inbox. */
export type HumanDecision =
  /** `commit` is the work that the person was shown. The decision counts for no other. */
  | { type: "approved"; commit?: string }
  | { type: "rejected"; why: string; commit?: string }
  | { type: "retried" }
  /** `fromBacklog` says that it is lines which were added under the task on the base. */
  | { type: "answered"; id: string; text: string; fromBacklog?: true }
  /** No run works the task until it is submitted or retried. */
  | { type: "taken"; folder: string }
  /** `report` stands in for a builder's, and `people` are the authors to credit, each as "Name <email>". */
  | { type: "submitted"; report: Report; people: string[] };

export const DECISION_TYPES: readonly string[] = [
  "approved",
  "rejected",
  "retried",
  "answered",
  "taken",
  "submitted",
] satisfies HumanDecision["type"][];

/** What happened: a runner's answer to an action, or a person's decision. */
export type Fact =
  /** `journey` is the one that the person was shown. Without it, the task's current one is meant. */
  | (HumanDecision & { journey?: string })
  | { type: "task-started"; journey: string; definition: Task }
  /** A run takes the task up again, as the backlog now words it. The task's later events belong to `journey`. */
  | { type: "task-resumed"; journey?: string; definition: Task }
  /** The backlog was edited while the task was in hand. The actions under way are left to finish. */
  | { type: "reworded"; journey?: string; definition: Task }
  /** `edited` says that the branch held changes which the journal did not know of, such as a person's commit. */
  | { type: "prepared"; work: Work; edited?: boolean }
  | { type: "surveyed"; visit: number; survey: Survey }
  /** `machine` names the worker, in a fleet. `answers` is how many of the task's answers its prompt knew of. */
  | {
      type: "turn-started";
      visit: number;
      session: string;
      directory: string;
      machine?: string;
      answers?: number;
    }
  /** The task goes on without this worker, and so without the sessions and uncommitted edits on it. */
  | { type: "stranded"; machine: string }
  /** The model has answered a race's first approach, so the others will find the cache warm. */
  | { type: "cache-warmed"; visit: number }
  /** `work` is what a turn that was paused has left on the branch. */
  | { type: "turn-ended"; visit: number; turn: Turn; work?: Work }
  | { type: "slept"; visit: number }
  | { type: "gated"; visit: number; gate: GateResult }
  | { type: "checked"; visit: number; check: Check }
  | { type: "scored"; visit: number; check: Check }
  | { type: "saved"; visit: number; work: Work; setAside: string[]; takenOut: TakenOut[] }
  | { type: "landing-tried"; visit: number; landing: Landing }
  /** The proposal is where a person can merge it, at `url` if in a pull request. The landing stays due. */
  | { type: "offered"; visit: number; url: string | null; reason: string; code?: Hold["code"] }
  /** The pull request has red checks or comments, which begin a round. `limit` is how many rounds are allowed. */
  | { type: "sent-back"; visit: number; url: string; items: FeedbackItem[]; limit: number }
  /** A person merged the pull request while a round was open. */
  | { type: "merged"; commit: string; entry: string }
  | { type: "adopted"; work: Work }
  /** `entry` is null when the entry could not go to the base. */
  | { type: "parked"; entry: string | null }
  /** An action cannot go on until a person acts. It stays due. */
  | ({ type: "held" } & Hold)
  /** An action failed for a cause that lies in this task, such as a git error. */
  | { type: "broke"; visit?: number; reason: string };

/** What a visit is, from its start. */
export interface Assignment {
  step: string;
  kind: StepKind;
  /** Shared by the visits of one race. */
  round: number;
  approach?: string;
  /** What that approach was told to try. Older journals lack it. */
  approachPrompt?: string;
  assignee: Assignee | null;
  route: Route;
}

/** What the journey decided. It is journalled, so a changed configuration never replays the past differently. */
export type Ruling =
  | { type: "routed"; route: Route }
  | ({ type: "visit-started"; visit: number } & Assignment)
  /** The visit goes on with another agent. */
  | { type: "handed-over"; visit: number; assignee: Assignee; why: string }
  | { type: "memory-chosen"; visit: number; memory: Memory }
  | { type: "action-due"; action: Action }
  /** `written` is the harness's own report, for a visit that ends with none from an agent. */
  | { type: "visit-ended"; visit: number; verdict: Verdict; written?: Report }
  | { type: "paused"; reason: string };

export type Stamped<Body> = Body & { task: string; at: string };
export type Event = Stamped<Fact | Ruling>;
export type EventOf<Type extends Event["type"]> = Extract<Event, { type: Type }>;
