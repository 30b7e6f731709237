/** What a host says of a pull request: its checks, and what people have written on it. */

/** What an account may do. `writer` is a person who may push to the repository. */
export type Role = "writer" | "bot" | "stranger";

export interface Comment {
  /** Unique among all kinds of comment in the repository. */
  id: string;
  /** A login. A GitHub App's ends in "[bot]". */
  author: string;
  role: Role;
  /** Whether the account that Lineage acts as wrote it. */
  own: boolean;
  /** As it was written, with whatever the host hides from a reader. */
  body: string;
}

/** A discussion on a line or a file, or one remark on the whole: a review's summary, or a plain comment. */
export interface Thread {
  /** All that the host needs in order to reply. It never changes. */
  id: string;
  url: string;
  file?: string;
  line?: number;
  /** Whether somebody has resolved it, or has dismissed its review. */
  resolved: boolean;
  /** Oldest first, and never empty. */
  comments: readonly Comment[];
}

/** The newest run of one job, or one outside service's status, on a commit. */
export interface HostCheck {
  /** All that the host needs in order to find its log. A check that is run again gets a new one. */
  id: string;
  /** The same for this job on every commit. */
  name: string;
  /** `skipped` is any end that blames nobody: cancelled, manual, neutral, or allowed to fail. */
  state: "running" | "passed" | "failed" | "skipped";
  url: string | null;
  endedAt: string | null;
}
