/** Finds, opens and updates merge requests. */
import { z } from "zod";
import type { PullRequest } from "../../core/proposal/proposal.ts";
import { withoutQuickActions } from "../../core/proposal/pull-text.ts";
import type { Host, PushedBranch } from "../host.ts";
import type { Project } from "./project.ts";

const mergeRequest = z.object({
  iid: z.int(),
  web_url: z.string(),
  /** "locked" lasts while it is being merged. */
  state: z.enum(["opened", "locked", "closed", "merged"]),
  sha: z.string().nullable(),
  merge_commit_sha: z.string().nullish(),
  squash_commit_sha: z.string().nullish(),
  description: z.string().nullish(),
  source_project_id: z.int().nullable(),
});

function pullOf(request: z.infer<typeof mergeRequest>): PullRequest {
  const { iid, web_url, state, sha, merge_commit_sha, squash_commit_sha, description } = request;
  // A fast-forward makes no merge commit.
  const landed = merge_commit_sha ?? squash_commit_sha ?? sha ?? undefined;
  return {
    number: iid,
    url: web_url,
    state: state === "opened" || state === "locked" ? "open" : state,
    commit: sha ?? "",
    mergeCommit: state === "merged" ? landed : undefined,
    body: description ?? "",
  };
}

/** The path of the project that a remote's address names. A folder, such as a mirror, stands for `home`. */
export function projectPathIn(remoteUrl: string, home: Pick<Project, "path" | "url">): string {
  const address = /^(?:(?:https?|ssh|git):\/\/[^/]+|[^/:]{2,}:(?!\/\/))\/?(.+?)(?:\.git)?\/?$/;
  const path = address.exec(remoteUrl)?.[1];
  if (path === undefined) return home.path;
  // A server may be installed under a folder, which its web addresses have and those for SSH do not.
  const folder = new URL(home.url).pathname.slice(1, -home.path.length);
  return remoteUrl.startsWith("http") && path.startsWith(folder) ? path.slice(folder.length) : path;
}

export class MergeRequests {
  readonly #project: Project;
  readonly #forkIds = new Map<string, number>();

  constructor(project: Project) {
    this.#project = project;
  }

  async list(source: PushedBranch): Promise<PullRequest[]> {
    const project = this.#project;
    const sourceId = await this.#findSourceId(source);
    const query = { source_branch: source.branch, state: "all", order_by: "created_at", sort: "desc" };
    const all = await project.api.list(project.at("merge_requests", { query }), z.array(mergeRequest));
    // Anybody's fork may have a branch of the same name.
    return all.filter((each) => each.source_project_id === sourceId).map(pullOf);
  }

  async open(
    source: PushedBranch,
    { base, title, body: text }: Parameters<Host["openPull"]>[1],
  ): Promise<PullRequest> {
    const body = {
      source_branch: source.branch,
      target_branch: base,
      target_project_id: this.#project.id,
      title,
      description: withoutQuickActions(text),
    };
    const path = `projects/${await this.#findSourceId(source)}/merge_requests`;
    return pullOf(await this.#project.api.send({ path, method: "POST", body }, mergeRequest));
  }

  /** The description has a person's words too, so it is sent as it is. `pullText` has made Lineage's part safe. */
  async describe({ number }: PullRequest, description: string): Promise<PullRequest> {
    const request = this.#project.at(`merge_requests/${number}`, { method: "PUT", body: { description } });
    return pullOf(await this.#project.api.send(request, mergeRequest));
  }

  async #findSourceId({ remoteUrl }: PushedBranch): Promise<number> {
    const project = this.#project;
    const path = projectPathIn(remoteUrl, project);
    if (path.toLowerCase() === project.path.toLowerCase()) return project.id;
    const request = { path: `projects/${encodeURIComponent(path)}` };
    const id = this.#forkIds.get(path) ?? (await project.api.send(request, z.object({ id: z.int() }))).id;
    this.#forkIds.set(path, id);
    return id;
  }
}
