/** GitHub, through the user's own `gh`. */
import type { PullRequest } from "../../core/proposal/proposal.ts";
import type { Comment, HostCheck, Thread } from "../../core/proposal/review.ts";
import type { Host, Issue, IssueFilter, PushedBranch } from "../host.ts";
import { listChecks } from "./checks.ts";
import { Client } from "./client.ts";
import { listIssueComments, postComment } from "./comments.ts";
import { Issues } from "./issues.ts";
import { readLog } from "./logs.ts";
import { People } from "./people.ts";
import { listPulls, openPull, updatePullBody } from "./pulls.ts";
import { readStamps } from "./stamps.ts";
import { listThreads, reply } from "./threads.ts";

/**
 * Requests use `gh api`, because `gh issue list --label` stops at 1,000 issues, and GitHub refuses `gh pr edit` from
 * older versions of gh.
 */
export class GitHub implements Host {
  readonly name = "github";
  readonly #client: Client;
  readonly #people: People;
  readonly #issues: Issues;

  constructor(directory: string) {
    this.#client = new Client(directory);
    this.#people = new People(this.#client);
    this.#issues = new Issues(this.#client, this.#people);
  }

  async findRepository(): Promise<string> {
    const { server, owner, name } = await this.#client.findAddress();
    return `${server}/${owner}/${name}`;
  }

  listPulls(source: PushedBranch): Promise<PullRequest[]> {
    return listPulls(this.#client, source);
  }

  openPull(source: PushedBranch, fields: Parameters<Host["openPull"]>[1]): Promise<PullRequest> {
    return openPull(this.#client, source, fields);
  }

  updatePullBody(pull: PullRequest, body: string): Promise<PullRequest> {
    return updatePullBody(this.#client, pull, body);
  }

  readStamps(urls: readonly string[]): Promise<Map<string, string>> {
    return readStamps(this.#client, urls);
  }

  listChecks(commit: string): Promise<HostCheck[]> {
    return listChecks(this.#client, commit);
  }

  readLog(check: HostCheck, onLine: (line: string) => void): Promise<void> {
    return readLog(this.#client, check, onLine);
  }

  listThreads(pull: PullRequest): Promise<Thread[]> {
    return listThreads(this.#client, this.#people, pull);
  }

  reply(pull: PullRequest, thread: Thread | null, body: string): Promise<void> {
    return reply(this.#client, pull, thread, body);
  }

  listIssues(filter: IssueFilter): Promise<Issue[]> {
    return this.#issues.list(filter);
  }

  readIssue(id: string): ReturnType<Host["readIssue"]> {
    return this.#issues.read(id);
  }

  setIssueState(id: string, state: "open" | "closed"): Promise<void> {
    return this.#issues.setState(id, state);
  }

  listIssueComments(id: string): Promise<Pick<Comment, "own" | "body">[]> {
    return listIssueComments(this.#client, id);
  }

  commentOnIssue(id: string, body: string): Promise<void> {
    return postComment(this.#client, id, body);
  }
}
