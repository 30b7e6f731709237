/** How a visit ends, and why a task parks. Programs go by the codes, and the reasons are for people. */

export type CauseCode =
  /** The agent's own report was `partial`, `blocked` or `failed`. */
  | "reported"
  | "no-report"
  | "crashed"
  | "budget"
  | "context-full"
  | "session-lost"
  /** The agent said "done" and changed nothing. */
  | "unchanged"
  /** The same, after all its commands had failed, so its word is not worth an approval. */
  | "commands-failed"
  | "gate"
  | "check"
  | "review"
  /** A reviewer changed the work that it was to judge. */
  | "review-voided"
  | "rejected"
  | "no-score"
  | "no-winner"
  | "conflict"
  | "red-landing"
  | "overtaken"
  /** The pull request has red checks or comments. */
  | "feedback"
  /** A person merged the pull request as it was. */
  | "merged"
  | "reworded"
  /** A person's answer came while another step than the author's had the task. */
  | "steered"
  | "taken"
  /** A person's submitted work was refused, and no builder is paid unless they ask for one. */
  | "submission"
  /** The agent did what it could, and the rest waits on something outside. */
  | "waits"
  | "step-removed"
  /** One of Lineage's own actions failed, such as a git command. */
  | "action-failed";

/** A task parks for a visit's cause, or because it has reached one of the line's limits. */
export type ParkCode =
  CauseCode | "max-visits" | "max-rounds" | "keeps-changing" | "no-verdict" | "same-failure";

/** Why a visit did not pass. */
export interface Cause {
  code: CauseCode;
  reason: string;
}

/** A journal written by 0.1 has reasons and no codes. */
type StoredCause = Pick<Cause, "reason"> & Partial<Cause>;

/** How a visit ended. Each kind leads somewhere else. */
export type Verdict =
  | { kind: "passed" }
  /** Follows `on_fail`. Two failures with one `signature` are the same failure. */
  | ({ kind: "failed"; signature: string } & StoredCause)
  /** Leads to another visit to the same step. */
  | ({ kind: "unfinished"; signature?: string } & StoredCause)
  /** Parks. */
  | ({ kind: "blocked"; unchanged?: boolean } & StoredCause);
