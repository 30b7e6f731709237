/** What the gate reports about an agent's work. */
import type { Check } from "../check.ts";
import type { ClaimCheck } from "../proof/claims.ts";
import type { Proof } from "../proof/proof.ts";
import type { Finding, Report } from "../report.ts";
import type { Work } from "../task.ts";

/** One reason why an exit is not clean. */
export interface GateProblem {
  rule: "one-task" | "finished" | "committed" | "tests" | "proof" | "note";
  text: string;
  file?: string;
  /** A command's exact output. */
  output?: string;
}

/** A change that needs a reason, such as a deleted test, with the report's reason. The reviewer sees it. */
export interface Excuse {
  file: string;
  change: string;
  why: string;
}

/** What an agent wrote in one of Lineage's own files, such as the backlog, before that edit was reverted. */
export interface TakenOut {
  file: string;
  text: string;
}

export interface GateResult {
  problems: GateProblem[];
  /** Null when a problem stopped the gate before the commit. */
  work: Work | null;
  /** Identifies the worktree's content, committed or not. */
  fingerprint: string;
  checks: Check[];
  /** The keeps and waits that the report resolved and the gate allowed to close. */
  closed: Report["resolves"];
  excuses: Excuse[];
  takenOut: TakenOut[];
  /** Files that the agent made and git ignores, so that they cannot land. */
  ignored: string[];
  /** Where copies of the `ignored` files are, relative to the git folder. */
  setAside: string[];
  /** Absent when the tests were not green, with `proof: off` or `test: none`, and in a journal written by 0.1. */
  proof?: Proof;
  claims?: ClaimCheck[];
}

export function findingOf({ text, file, output }: GateProblem): Finding {
  return { severity: "blocker", file, text: output ? `${text}\n\n${output}` : text };
}
