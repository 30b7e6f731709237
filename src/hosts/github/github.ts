/** GitHub, through the user's own `gh`. */
import { z } from "zod";
import type { PullRequest } from "../../core/proposal/proposal.ts";
import { Api, type ApiRequest, type HostProgram } from "../api.ts";
import type { Host, Issue, IssueFilter, PushedBranch } from "../host.ts";

const GH: HostProgram = {
  command: "gh",
  host: "GitHub",
  home: "https://cli.github.com",
  env: {
    GH_PROMPT_DISABLED: "1",
    GH_NO_UPDATE_NOTIFIER: "1",
    GH_FORCE_TTY: undefined,
    CLICOLOR_FORCE: undefined,
    GH_DEBUG: undefined,
    DEBUG: undefined,
  },
  lacksLogin: ({ code, stderr }) => code === 4 || /HTTP 401/.test(stderr),
};

const pull = z
  .object({
    number: z.int(),
    html_url: z.string(),
    state: z.enum(["open", "closed"]),
    merged_at: z.string().nullish(),
    merge_commit_sha: z.string().nullish(),
    body: z.string().nullish(),
    head: z.object({ sha: z.string() }),
  })
  .transform(
    ({ number, html_url, state, merged_at, merge_commit_sha, body, head }): PullRequest => ({
      number,
      url: html_url,
      state: merged_at ? "merged" : state,
      commit: head.sha,
      mergeCommit: (merged_at && merge_commit_sha) || undefined,
      body: body ?? "",
    }),
  );

const issue = z.object({
  number: z.int(),
  title: z.string(),
  body: z.string().nullish(),
  state: z.string(),
  assignees: z.array(z.object({ login: z.string() })).nullish(),
  /** GitHub lists pull requests among the issues, and marks them with this. */
  pull_request: z.unknown().optional(),
});

/**
 * Requests use `gh api`, because `gh issue list --label` stops at 1,000 issues, and GitHub refuses `gh pr edit` from
 * older versions of gh.
 */
export class GitHub implements Host {
  readonly name = "GitHub";
  readonly #api: Api;
  #repository: string | undefined;

  constructor(directory: string) {
    this.#api = new Api(GH, directory);
  }

  async findRepository(): Promise<string> {
    const named = process.env.GH_REPO ? ["--", process.env.GH_REPO] : [];
    const answer = z.object({ url: z.string().regex(/^https?:\/\/[^/]+\/[^/]+\/[^/]+$/) });
    this.#repository ??= (await this.#api.run(["repo", "view", "--json", "url", ...named], answer)).url;
    return this.#repository.replace(/^.*?\/\//, "");
  }

  /** Each request names its host, since `gh api` would otherwise ignore the remote's. */
  async #request(path: string, rest: Partial<ApiRequest> = {}): Promise<ApiRequest> {
    const [server = "", owner, name] = (await this.findRepository()).split("/");
    return { server, path: `repos/${owner}/${name}/${path}`, ...rest };
  }

  /** GitHub's name for a branch, such as "ana:fix". */
  async #findHeadName({ branch, remoteUrl }: PushedBranch): Promise<string> {
    const pusher = /^(?:(?:https?|ssh|git):\/\/[^/]+\/|[^/:]{2,}:\/?)([^/]+)\/[^/]+\/?$/.exec(remoteUrl)?.[1];
    return `${pusher ?? (await this.findRepository()).split("/")[1]}:${branch}`;
  }

  async listPulls(source: PushedBranch): Promise<PullRequest[]> {
    const query = { head: await this.#findHeadName(source), state: "all" };
    return this.#api.list(await this.#request("pulls", { query }), z.array(pull));
  }

  async openPull(source: PushedBranch, fields: Parameters<Host["openPull"]>[1]): Promise<PullRequest> {
    const body = { ...fields, head: await this.#findHeadName(source) };
    return this.#api.send(await this.#request("pulls", { method: "POST", body }), pull);
  }

  async updatePullBody({ number }: PullRequest, body: string): Promise<PullRequest> {
    return this.#api.send(await this.#request(`pulls/${number}`, { method: "PATCH", body: { body } }), pull);
  }

  async listIssues({ labels, assignee }: IssueFilter): Promise<Issue[]> {
    const me = async (): Promise<string> =>
      (await this.#api.send(await this.#request("", { path: "user" }), z.object({ login: z.string() })))
        .login;
    const login = assignee === "@me" ? await me() : assignee?.replace(/^@/, "");
    const query = {
      state: "open",
      sort: "created",
      direction: "asc",
      ...(labels.length > 0 && { labels: labels.join(",") }),
      ...(login !== undefined && { assignee: login }),
    };
    return (await this.#api.list(await this.#request("issues", { query }), z.array(issue)))
      .filter((each) => !each.pull_request)
      .map(({ number, title, body, assignees }) => ({
        id: String(number),
        title,
        body: body ?? "",
        assignees: (assignees ?? []).map((each) => each.login),
        blockedBy: [],
        subIssues: [],
      }));
  }

  async setIssueState(id: string, state: "open" | "closed"): Promise<void> {
    if ((await this.#api.send(await this.#request(`issues/${id}`), issue)).state === state) return;
    const body = { state, state_reason: state === "open" ? "reopened" : "completed" };
    await this.#api.send(await this.#request(`issues/${id}`, { method: "PATCH", body }), issue);
  }
}
