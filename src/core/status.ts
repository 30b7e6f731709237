/** A task's status, and the sources that `schedule/statuses.ts` derives it from. */
import type { Journey } from "./journey/state.ts";
import type { KnownJourney } from "./journey/summary.ts";
import type { EntryOutline } from "./log/outline.ts";
import type { Proof } from "./proof/proof.ts";
import type { Task } from "./task.ts";

export type TaskState = "open" | "running" | "waiting" | "parked" | "done";

export interface ListedTask extends Task {
  done: boolean;
}

export interface TaskStatus {
  task: Task;
  state: TaskState;
  reason: string | null;
  commit: string | null;
  branch: string | null;
  /** As `shortProof` leaves it, so that it is the same from a journey and from an entry. */
  proof: Proof | null;
  /** The journey that a run would carry on, or that ended in this state, unless only its summary is known. */
  journey: Journey | undefined;
  /** Whether `approve` applies. */
  approvable: boolean;
  /** Set when it waits only for other tasks: their ids. Empty when the task itself is on hold. */
  waitsFor?: readonly string[];
}

/** The status of an open task, with no reason, commit, branch or proof. */
export function openStatus(task: Task, journey?: Journey): TaskStatus {
  return {
    task,
    state: "open",
    reason: null,
    commit: null,
    branch: null,
    proof: null,
    journey,
    approvable: false,
  };
}

/** The fields that `--json` and the web page show for every task. */
export function statusFields({
  task,
  state,
  reason,
  commit,
  branch,
  proof,
}: TaskStatus): Pick<Task, "id" | "title"> &
  Pick<TaskStatus, "state" | "reason" | "commit" | "branch" | "proof"> {
  return { id: task.id, title: task.title, state, reason, commit, branch, proof };
}

/** The entries and journeys are those of one backlog, as `ofBacklog` leaves them. */
export interface StatusSources {
  /** The task that a run was given as text. */
  requested?: Task;
  /** The user's own copy of the backlog. */
  listed: readonly ListedTask[];
  /** The base's copy. */
  onBase: readonly ListedTask[];
  entries: readonly EntryOutline[];
  /** The newest commit on the base that landed each task. */
  commits: ReadonlyMap<string, string>;
  journeys: readonly KnownJourney[];
  /** The entry of each task that waits on its `branch` to be merged, whichever clone built it. */
  proposed?: ReadonlyMap<string | undefined, EntryOutline>;
  /** The tasks that a live run is working on. */
  running: ReadonlySet<string>;
}
