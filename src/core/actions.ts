/** What the journey asks a runner to do. Each is safe to repeat, and is answered by one fact. */
import type { Budget, MemoryMode } from "./line.ts";
import type { ParkCode } from "./verdict.ts";

/** Where a task goes next, and why. */
export interface Route {
  to: string;
  memory?: MemoryMode;
  from?: string;
  /** The step whose failure sent the task here. */
  sentBackBy?: string;
  /** Why the previous visit to this step stopped short, when this one carries on from it. */
  unfinished?: string;
  /**
   * Set when a judging step is asked again, because an agent has changed the work since it passed. It is the
   * way to the landing, which a pass takes in place of the step's `next`.
   */
  returnTo?: Route;
  /** Why the step's `escalate` has this visit. */
  escalated?: string;
  /** A person's answer sent the task here, so its earlier visits count against no limit. */
  steered?: true;
  /** A person has done this step's work. It goes to the gate with no agent. */
  byHand?: true;
}

export type Start = { how: "new" } | { how: "resume" | "fork"; session: string };

/** `continue` follows a pause or an interruption. `wrap-up` asks only for the report. */
export type Purpose = "work" | "repair" | "wrap-up" | "continue";

export interface TurnAction {
  kind: "turn";
  visit: number;
  purpose: Purpose;
  start: Start;
  /** What is left of the visit's budget. */
  budget: Budget;
}

export interface ParkAction {
  kind: "park";
  /** Absent in a journal written by 0.1. */
  code?: ParkCode;
  reason: string;
  /** Where `retry` takes the task up again. */
  retry: Route;
  /** The agent said "done" and changed nothing, so a person may approve the task as already done. */
  unchanged?: boolean;
}

export type VisitAction =
  /** Gather the facts that the choice of memory needs. */
  | { kind: "survey"; visit: number; source: string | null }
  | TurnAction
  | { kind: "sleep"; visit: number; until: string; why: string }
  | { kind: "gate"; visit: number }
  /** For these two, `command` is only a record. What runs is the step's command in the runner's own configuration. */
  | { kind: "check"; visit: number; command: string }
  | { kind: "score"; visit: number; command: string }
  /** Commit what an unfinished visit left in its worktree. */
  | { kind: "save"; visit: number }
  | { kind: "land"; visit: number };

export type TaskAction =
  /** Make the task's branch, or bring it up to date with the base. */
  | { kind: "prepare" }
  /** Make the work of a race's winner the task's own. */
  | { kind: "adopt"; winner: number }
  /** If the log has a parking entry from after `since`, this action was already done before a kill. */
  | (ParkAction & { since: string });

export type Action = VisitAction | TaskAction;

/** No two actions with one key are ever due at once. */
export function actionKeyOf(action: Action): string {
  return "visit" in action ? `visit ${action.visit}` : "task";
}
