/** Lists, opens and edits the pull requests of one branch. */
import { z } from "zod";
import type { PullRequest } from "../../core/proposal/proposal.ts";
import type { GitHub } from "./gh.ts";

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

/**
 * GitHub's name for a branch, such as "ana:fix". The owner is taken from the remote's `address`, which may be a
 * fork's.
 */
export async function findHeadName(github: GitHub, address: string, branch: string): Promise<string> {
  const pusher = /^(?:(?:https?|ssh|git):\/\/[^/]+\/|[^/:]{2,}:\/?)([^/]+)\/[^/]+\/?$/.exec(address)?.[1];
  return `${pusher ?? (await github.findRepository()).owner}:${branch}`;
}

/** Newest first, whatever their state or base: a person may have pointed one at another base. */
export function listPulls(github: GitHub, head: string): Promise<PullRequest[]> {
  return github.list("pulls", { head, state: "all" }, pull);
}

export function openPull(
  github: GitHub,
  fields: { head: string; base: string; title: string; body: string },
): Promise<PullRequest> {
  return github.send("POST", "pulls", pull, fields);
}

export function updatePullBody(github: GitHub, { number }: PullRequest, body: string): Promise<PullRequest> {
  return github.send("PATCH", `pulls/${number}`, pull, { body });
}
