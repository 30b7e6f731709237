/** Finds, opens and edits pull requests. */
import { z } from "zod";
import type { PullRequest } from "../../core/proposal/proposal.ts";
import type { Host, PushedBranch } from "../host.ts";
import type { Client } from "./client.ts";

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

/** GitHub's name for a branch, such as "acme:fix". It is `owner`'s unless the remote's address names a fork. */
export function headNameOf({ branch, remoteUrl }: PushedBranch, owner: string): string {
  const pusher = /^(?:(?:https?|ssh|git):\/\/[^/]+\/|[^/:]{2,}:\/?)([^/]+)\/[^/]+\/?$/.exec(remoteUrl)?.[1];
  return `${pusher ?? owner}:${branch}`;
}

export async function listPulls(client: Client, source: PushedBranch): Promise<PullRequest[]> {
  const head = headNameOf(source, (await client.findAddress()).owner);
  return client.list("pulls", z.array(pull), { head, state: "all" });
}

export async function openPull(
  client: Client,
  source: PushedBranch,
  fields: Parameters<Host["openPull"]>[1],
): Promise<PullRequest> {
  const head = headNameOf(source, (await client.findAddress()).owner);
  return client.send("pulls", pull, { method: "POST", body: { ...fields, head } });
}

export function updatePullBody(client: Client, { number }: PullRequest, body: string): Promise<PullRequest> {
  return client.send(`pulls/${number}`, pull, { method: "PATCH", body: { body } });
}
