/** GitLab, through the user's own `glab`. */
import type { PullRequest } from "../../core/proposal/proposal.ts";
import type { Comment, HostCheck, Thread } from "../../core/proposal/review.ts";
import { Api } from "../api.ts";
import type { Host, Issue, IssueFilter, PushedBranch } from "../host.ts";
import { addNote, listIssueNotes, listThreads, reply } from "./discussions.ts";
import { Editors } from "./editors.ts";
import { listIssues, readIssue, setIssueState } from "./issues.ts";
import { readLog } from "./logs.ts";
import { MergeRequests } from "./merge-requests.ts";
import { People } from "./people.ts";
import { listChecks } from "./pipelines.ts";
import { GLAB, Project } from "./project.ts";
import { readStamps } from "./stamps.ts";

interface Connection {
  project: Project;
  mergeRequests: MergeRequests;
  people: People;
  editors: Editors;
}

function connectionTo(project: Project): Connection {
  const people = new People(project);
  return {
    project,
    mergeRequests: new MergeRequests(project),
    people,
    editors: new Editors(project, people),
  };
}

export class GitLab implements Host {
  readonly name = "gitlab";
  readonly #api: Api;
  #connection: Promise<Connection> | undefined;

  constructor(directory: string) {
    this.#api = new Api(GLAB, directory);
  }

  /** The project is looked for until it has been found once. */
  #connect(): Promise<Connection> {
    this.#connection ??= Project.find(this.#api).then(connectionTo, (error: unknown) => {
      this.#connection = undefined;
      throw error;
    });
    return this.#connection;
  }

  async #findProject(): Promise<Project> {
    return (await this.#connect()).project;
  }

  async findRepository(): Promise<string> {
    return (await this.#findProject()).url.replace(/^.*?\/\//, "");
  }

  async listPulls(source: PushedBranch): Promise<PullRequest[]> {
    return (await this.#connect()).mergeRequests.list(source);
  }

  async openPull(source: PushedBranch, fields: Parameters<Host["openPull"]>[1]): Promise<PullRequest> {
    return (await this.#connect()).mergeRequests.open(source, fields);
  }

  async updatePullBody(pull: PullRequest, body: string): Promise<PullRequest> {
    return (await this.#connect()).mergeRequests.describe(pull, body);
  }

  async readStamps(urls: readonly string[]): Promise<Map<string, string>> {
    return readStamps(await this.#findProject(), urls);
  }

  async listChecks(commit: string, pull?: PullRequest): Promise<HostCheck[]> {
    return listChecks(await this.#findProject(), commit, pull);
  }

  async readLog(check: HostCheck, onLine: (line: string) => void): Promise<void> {
    return readLog((await this.#findProject()).api, check, onLine);
  }

  async listThreads(pull: PullRequest): Promise<Thread[]> {
    const { project, people } = await this.#connect();
    return listThreads(project, people, pull);
  }

  async reply(pull: PullRequest, thread: Thread | null, body: string): Promise<void> {
    return reply(await this.#findProject(), pull, thread, body);
  }

  async listIssues(filter: IssueFilter): Promise<Issue[]> {
    const { project, editors } = await this.#connect();
    return listIssues(project, editors, filter);
  }

  async readIssue(id: string): ReturnType<Host["readIssue"]> {
    return readIssue(await this.#findProject(), id);
  }

  async setIssueState(id: string, state: "open" | "closed"): Promise<void> {
    return setIssueState(await this.#findProject(), id, state);
  }

  async listIssueComments(id: string): Promise<Pick<Comment, "own" | "body">[]> {
    return listIssueNotes(await this.#findProject(), id);
  }

  async commentOnIssue(id: string, body: string): Promise<void> {
    return addNote(await this.#findProject(), `issues/${id}`, body);
  }
}
