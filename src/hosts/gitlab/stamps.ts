/** Tells which merge requests have changed, in one request for each hundred. */
import { createHash } from "node:crypto";
import { z } from "zod";
import { nodesOf, PAGE_SIZE, type Project, pagesOf } from "./project.ts";

/**
 * `updatedAt` is not enough: a pipeline never changes it, and a note does so at most once a minute. A child pipeline
 * may outlast its parent, and an outside service may report in a pipeline that is not the head's.
 */
const QUERY = `query Stamps($path: ID!, $iids: [String!]) {
  project(fullPath: $path) {
    mergeRequests(iids: $iids, state: opened, first: ${PAGE_SIZE}) {
      nodes {
        iid updatedAt diffHeadSha userNotesCount
        headPipeline {
          ...Progress
          jobs(statuses: [SUCCESS, FAILED, CANCELED, SKIPPED]) { count }
          downstream { nodes { ...Progress downstream { nodes { ...Progress } } } }
        }
        pipelines(first: 5) { nodes { ...Progress } }
      }
    }
  }
}
fragment Progress on Pipeline { id status finishedAt }`;

const answer = z.object({ mergeRequests: nodesOf(z.looseObject({ iid: z.string() })) });

export async function readStamps(project: Project, urls: readonly string[]): Promise<Map<string, string>> {
  const urlsByIid = new Map(urls.map((url) => [/\/merge_requests\/(\d+)$/.exec(url)?.[1], url]));
  urlsByIid.delete(undefined);
  const stamps = new Map<string, string>();
  for (const iids of pagesOf([...urlsByIid.keys()])) {
    for (const each of (await project.query(QUERY, { iids }, answer)).mergeRequests) {
      const url = urlsByIid.get(each.iid);
      if (url) stamps.set(url, createHash("sha256").update(JSON.stringify(each)).digest("base64url"));
    }
  }
  return stamps;
}
