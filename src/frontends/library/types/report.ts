/** What every turn ends with, and what a handoff is. It is written for a reader who saw none of the session. */
export interface Report {
  /** `partial` leads to another visit, and `blocked` parks the task. */
  outcome: "done" | "partial" | "blocked" | "failed";
  /** Where things stand. At a `plan` step, the plan. */
  state: string;
  /** Required unless the outcome is `done`. */
  why_stopped?: string;
  /** Only when it is not the task's title. */
  goal?: string;
  links?: readonly string[];
  verified?: readonly { fact: string; evidence?: string; files?: readonly string[]; command?: string }[];
  refuted?: readonly { claim: string; why?: string }[];
  tried?: readonly { what: string; result?: string }[];
  /** A `lasting` one binds later tasks too, so the summary keeps it after the task has landed. */
  decisions?: readonly { what: string; why?: string; reverses?: string; lasting?: boolean }[];
  /** What must stay in place for now. `check` is a name under the configuration's `checks`. */
  keep?: readonly { what: string; why?: string; paths?: readonly string[]; check?: string }[];
  waiting_on?: readonly { what: string; check?: string }[];
  to_check?: readonly string[];
  next?: readonly string[];
  /** Closes earlier items of the work log, by id. */
  resolves?: readonly { id: string; evidence: string }[];
  failure?: { at?: string; cause: string; retryable?: boolean };
  /** A review fails on a `blocker` or a `major` one. */
  findings?: readonly {
    severity: "blocker" | "major" | "minor";
    file?: string;
    line?: number;
    text: string;
  }[];
  /** From a builder: the commit message for the task's whole change. A handoff ignores it. */
  change?: { subject?: string; body?: string };
  /** From a builder whose pull request sent the work back: an answer to each item, by its id. A handoff ignores it. */
  replies?: readonly { id: string; text: string }[];
}
