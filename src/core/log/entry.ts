import type { Check } from "../check.ts";
import type { Excuse, TakenOut } from "../gate/result.ts";
import type { Report } from "../report.ts";
import { safeName } from "../task.ts";
import { NO_USAGE, type Usage } from "../usage.ts";

export const LINEAGE_FOLDER = ".lineage";
export const LOG_FOLDER = `${LINEAGE_FOLDER}/log`;

/** A report, which is a claim, beside what the harness saw itself. */
export interface Entry {
  at: string;
  /** `evidence` only closes waits whose checks have passed. An `amendment` only adds or closes items. */
  kind: "landed" | "parked" | "handoff" | "amendment" | "evidence";
  /** Null for a handoff that names no task. */
  task: { id: string; title: string } | null;
  /** The journey that wrote it. Null for a handoff. */
  journey: string | null;
  /** Where unlanded work is. */
  branch: string | null;
  report: Report;
  checks: Omit<Check, "output">[];
  files: string[];
  /**
   * The blob of each file that a verified fact rests on, which unlike a commit survives a squash.
   * A handoff adds its kept and uncommitted files, with "" for one that was deleted.
   */
  blobs: Record<string, string>;
  excuses: Excuse[];
  takenOut: TakenOut[];
  /** Anything else that the harness has to say. */
  remarks: string[];
  visits: { step: string; memory: string | null; outcome: string }[];
  usage: Usage;
}

/** An entry that is in the log. */
export interface LoggedEntry extends Entry {
  path: string;
}

/** Whether it says where the work stands. Drift and the exit check start from no other entry. */
export function reportsWork({ kind }: Pick<Entry, "kind">): boolean {
  return kind !== "evidence" && kind !== "amendment";
}

/** An entry that no visit went into: a handoff, or evidence. */
export function handEntry(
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
