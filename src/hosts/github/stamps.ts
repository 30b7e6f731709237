/** Tells cheaply which pull requests have changed: fifty take one request, of about two points. */
import { createHash } from "node:crypto";
import { z } from "zod";
import type { Client } from "./client.ts";
import { queryEach } from "./graphql.ts";

/**
 * `updatedAt` is in whole seconds and ignores checks, so the rest is counted. A reply in a thread is a review of its
 * own, and a draft counts once it is submitted. The ids show a check that was run again and ended as before, and the
 * counts cover the checks beyond the hundred that are named.
 */
const FIELDS = `state headRefOid updatedAt
  comments(last: 1) { totalCount nodes { id } }
  reviews(last: 1, states: [APPROVED, CHANGES_REQUESTED, COMMENTED, DISMISSED]) { totalCount nodes { id } }
  commits(last: 1) { nodes { commit { statusCheckRollup { state contexts(last: 100) {
    checkRunCountsByState { state count }
    statusContextCountsByState { state count }
    nodes { ... on CheckRun { id conclusion completedAt } ... on StatusContext { id state createdAt } }
  } } } } }`.replace(/\s+/g, " ");

/** GitHub promises no order for checks or their counts. */
function inOrder(_key: string, value: unknown): unknown {
  return Array.isArray(value) ? value.map((each) => JSON.stringify(each, inOrder)).sort() : value;
}

export async function readStamps(client: Client, urls: readonly string[]): Promise<Map<string, string>> {
  const wanted = urls.flatMap((url) => {
    const number = /\/pull\/(\d+)$/.exec(url)?.[1];
    return number === undefined ? [] : { url, number: Number(number) };
  });
  const pulls = await queryEach(client, [...new Set(wanted.map(({ number }) => number))], {
    name: "Stamps",
    of: "pullRequest",
    fields: () => FIELDS,
    schema: z.looseObject({ state: z.string() }),
    // A login that may not read checks still sees comments. `listChecks` says what it lacks.
    tolerates: ({ type, path }) => type === "FORBIDDEN" && path?.[2] === "commits",
  });
  const stamps = new Map<string, string>();
  for (const { url, number } of wanted) {
    const pull = pulls.get(number);
    if (pull?.state === "OPEN")
      stamps.set(url, createHash("sha256").update(JSON.stringify(pull, inOrder)).digest("base64url"));
  }
  return stamps;
}
