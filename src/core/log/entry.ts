/** An entry of the work log: its fields, and the name of its file. */
import type { Check } from "../check.ts";
import type { Excuse, TakenOut } from "../gate/result.ts";
import type { ClaimCheck } from "../proof/claims.ts";
import type { Proof } from "../proof/proof.ts";
import type { Report } from "../report.ts";
import { type TaskRef } from "../task.ts";
import { safeName } from "../task-id.ts";
import { NO_USAGE, type Usage } from "../usage.ts";

export const LINEAGE_FOLDER = ".lineage";
export const LOG_FOLDER = `${LINEAGE_FOLDER}/log`;

/** A report, which is only its author's claim, together with what Lineage observed itself. */
export interface Entry {
  at: string;
  /** `evidence` only closes waits whose checks have passed. An `amendment` only adds or closes items. */
  kind: "landed" | "parked" | "handoff" | "amendment" | "evidence";
  /** Null for a handoff that names no task. */
  task: TaskRef | null;
  /** The journey that wrote it. Null for a handoff. */
  journey: string | null;
  /** The branch that holds the work, if it did not land. */
  branch: string | null;
  /** The commit that a landed task's work was put on top of. Older entries lack it. */
  base?: string;
  /** Only on the log's branch: the commit that landed the task, or else the one at which the entry was written. */
  commit?: string;
  /** By hand, for work with no task: the id of its thread. Older entries lack it, and go by their goal. */
  thread?: string;
  /** By hand: the agent's session that wrote it, if one did. */
  session?: string;
  /** By hand: the branch that was checked out. */
  writtenOn?: string;
  /** By hand: the path of the entry that its session's last pick-up showed. */
  pickedUp?: string;
  /** By hand: how many of its thread's reports the checkout had. A merge can bring others that are older. */
  reportsSeen?: number;
  /** By hand: how many files were uncommitted, so that its checks did not run on the commit alone. */
  uncommitted?: number;
  report: Report;
  /** A landed task's checks and proof have "" for a commit: theirs was on its branch, which is deleted. */
  checks: Omit<Check, "output">[];
  /** As `shortProof` leaves it. Absent when the newest work has none. */
  proof?: Proof;
  /** The claims whose commands Lineage ran, as `shortClaim` leaves them. */
  claims?: ClaimCheck[];
  /** What people said to the task, oldest first. */
  answers?: { text: string; question?: string }[];
  /** The permissions whose refusal kept the builder from checking its work. */
  refused?: string[];
  files: string[];
  /**
   * The git blob id of each file that a verified fact rests on. Unlike a commit id, it survives a squash. A
   * handoff also lists its kept and uncommitted files, with "" for one that was deleted.
   */
  blobs: Record<string, string>;
  /** The agent's reasons for changing tests and kept files. */
  excuses: Excuse[];
  /** The agent's edits to files that only Lineage writes, which were undone. */
  takenOut: TakenOut[];
  /** Anything else that Lineage observed, such as denied permissions. */
  remarks: string[];
  visits: { step: string; memory: string | null; outcome: string }[];
  usage: Usage;
}

/** An entry that is in the log. */
export interface LoggedEntry extends Entry {
  path: string;
}

export function oldestFirst(entries: readonly LoggedEntry[]): LoggedEntry[] {
  const compare = (a: string, b: string): number => (a < b ? -1 : Number(a > b));
  return entries.toSorted((a, b) => compare(a.at, b.at) || compare(a.path, b.path));
}

/**
 * Whether the entry says where the work stands. Drift and the exit check are measured only from such entries.
 */
export function reportsWork({ kind }: Pick<Entry, "kind">): boolean {
  return kind !== "evidence" && kind !== "amendment";
}

/** How many files were uncommitted when its checks ran. Older entries say so only in a remark. */
export function uncommittedIn({ uncommitted, remarks }: Entry): number {
  return uncommitted ?? Number(/^The checkout had (\d+) uncommitted/m.exec(remarks.join("\n"))?.[1] ?? 0);
}

/** An entry with no visits, such as a handoff or evidence. */
export function entryWithoutVisits(
  fields: Pick<Entry, "at" | "kind" | "task" | "report">,
  checks: readonly Check[],
): Entry {
  return {
    ...fields,
    journey: null,
    branch: null,
    checks: checks.map(({ output: _output, ...check }) => check),
    files: [],
    blobs: {},
    excuses: [],
    takenOut: [],
    remarks: [],
    visits: [],
    usage: NO_USAGE,
  };
}

/** Names sort by time, and two branches never choose the same one. */
export function entryPath({ at, kind, task }: Pick<Entry, "at" | "kind" | "task">): string {
  const time = at.replace(/[-:.Z]/g, "").replace("T", "-");
  return `${LOG_FOLDER}/${time}-${task ? `${safeName(task.id)}-` : ""}${kind}.md`;
}
