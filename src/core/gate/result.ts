import type { Check } from "../check.ts";
import type { Finding, Report } from "../report.ts";
import type { Work } from "../task.ts";

/** One reason why an exit is not clean. */
export interface Problem {
  rule: "one-task" | "finished" | "committed" | "tests" | "note";
  text: string;
  file?: string;
  /** A command's exact output. */
  output?: string;
}

/** A guarded change that a decision in the report accounts for. The reviewer is told of it. */
export interface Excuse {
  file: string;
  change: string;
  why: string;
}

/** What an agent wrote in one of the harness's own files, before it was taken out of the tree. */
export interface TakenOut {
  file: string;
  text: string;
}

export interface GateResult {
  problems: Problem[];
  /** Null when a problem stopped the gate before the commit. */
  work: Work | null;
  /** Identifies the worktree's content, committed or not. */
  fingerprint: string;
  checks: Check[];
  /** The `resolves` that it accepted. */
  closed: Report["resolves"];
  excuses: Excuse[];
  takenOut: TakenOut[];
  /** Files that the agent made and git ignores, so that they cannot land; and where their copies are. */
  ignored: string[];
  setAside: string[];
}

export function findingOf({ text, file, output }: Problem): Finding {
  return { severity: "blocker", file, text: output ? `${text}\n\n${output}` : text };
}
