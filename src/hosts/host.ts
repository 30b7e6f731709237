/** The one interface to a code host. `github/` and `gitlab/` implement it, each through the user's own program. */
import type { PullRequest } from "../core/proposal/proposal.ts";
import type { Comment, HostCheck, Thread } from "../core/proposal/review.ts";

export const HOST_NAMES = ["github", "gitlab"] as const;
export type HostName = (typeof HOST_NAMES)[number];

/** A pushed branch. `remoteUrl` is where it was pushed, which may be a fork. */
export interface PushedBranch {
  branch: string;
  remoteUrl: string;
}

/** An issue must match all of it. */
export interface IssueFilter {
  labels: readonly string[];
  /** A login, or @me. */
  assignee?: string;
}

/** An issue that another one names. */
export interface IssueLink {
  /** Its number, or "owner/name#12" for one in another repository. */
  id: string;
  open: boolean;
}

export interface Issue {
  /** Its number. */
  id: string;
  /** The title and the body are as they were written, with whatever the host hides from a reader. */
  title: string;
  body: string;
  assignees: readonly string[];
  blockedBy: readonly IssueLink[];
  subIssues: readonly IssueLink[];
  /**
   * The login of somebody without write access who has edited the body, or was the last to edit the title, since the
   * issue was last given a label or the assignee of the filter.
   */
  editedBy?: string;
}

/**
 * Every method throws an InputError that quotes the program's own message. No request that writes is ever repeated
 * by a host, since one that seemed to fail may have arrived: the caller looks first.
 */
export interface Host {
  readonly name: HostName;
  /** The repository's address, such as "github.com/acme/shop". It also shows that the program and its login work. */
  findRepository(): Promise<string>;

  /** Every pull request that was ever opened from the branch, newest first, whatever its state or base. */
  listPulls(source: PushedBranch): Promise<PullRequest[]>;
  openPull(source: PushedBranch, fields: { base: string; title: string; body: string }): Promise<PullRequest>;
  updatePullBody(pull: PullRequest, body: string): Promise<PullRequest>;
  /**
   * A stamp for each of these pull requests that is open, by its URL. A stamp changes when its pull request is pushed
   * to or written on, or when one of its checks ends. Fifty pull requests take a few requests in all.
   */
  readStamps(urls: readonly string[]): Promise<Map<string, string>>;

  /** The checks on a commit: the head of `pull`, or one of the base. */
  listChecks(commit: string, pull?: PullRequest): Promise<HostCheck[]>;
  /** Gives each line of the check's log, or of whatever else the host has about it. It never holds the whole log. */
  readLog(check: HostCheck, onLine: (line: string) => void): Promise<void>;
  /** Oldest first. It leaves out drafts, the host's own notes, and the summary of a review that approves. */
  listThreads(pull: PullRequest): Promise<Thread[]>;
  /** Writes in the thread, or on the pull request if the thread is null or cannot be replied to. */
  reply(pull: PullRequest, thread: Thread | null, body: string): Promise<void>;

  /** The open issues, oldest first. While none has changed, that takes a few requests for each hundred. */
  listIssues(filter: IssueFilter): Promise<Issue[]>;
  /** One issue, open or closed. Undefined when there is none, or the number is a pull request's. */
  readIssue(id: string): Promise<Pick<Issue, "title" | "body"> | undefined>;
  /** It does nothing to an issue that is already so. */
  setIssueState(id: string, state: "open" | "closed"): Promise<void>;
  listIssueComments(id: string): Promise<Pick<Comment, "own" | "body">[]>;
  commentOnIssue(id: string, body: string): Promise<void>;
}
