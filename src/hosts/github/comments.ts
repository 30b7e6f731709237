/** What every kind of comment has, and the plain comments of an issue or a pull request. */
import { z } from "zod";
import type { Comment } from "../../core/proposal/review.ts";
import type { Client } from "./client.ts";
import { type Connection, firstPageOf, pageOf, readAllPages, sendQuery } from "./graphql.ts";
import { ACCOUNT_FIELDS, account } from "./people.ts";

export const COMMENT_FIELDS = `id url body createdAt isMinimized viewerDidAuthor author { ${ACCOUNT_FIELDS} }`;

export const written = z.object({
  id: z.string(),
  url: z.string(),
  body: z.string(),
  createdAt: z.string(),
  isMinimized: z.boolean(),
  viewerDidAuthor: z.boolean(),
  author: account,
});
export type Written = z.infer<typeof written>;

/** The account that Lineage acts as. GraphQL names it for the token of Actions too, and `GET /user` does not. */
export const viewer = z.object({ login: z.string() }).transform(({ login }) => login);

export function isOwn({ viewerDidAuthor, author }: Written, ownLogin: string): boolean {
  return viewerDidAuthor || author.login === ownLogin;
}

export function commentsOn(on: "Issue" | "PullRequest"): Connection<Written> {
  return { on, name: "comments", fields: COMMENT_FIELDS, item: written };
}

export async function listIssueComments(
  client: Client,
  id: string,
): Promise<Pick<Comment, "own" | "body">[]> {
  const { owner, name } = await client.findAddress();
  const comments = commentsOn("Issue");
  const issue = z.object({ id: z.string(), comments: pageOf(written) });
  const data = await sendQuery(client, {
    text: `query IssueComments($owner: String!, $name: String!, $number: Int!) {
      viewer { login }
      repository(owner: $owner, name: $name) { issue(number: $number) { id ${firstPageOf(comments)} } }
    }`,
    variables: { owner, name, number: Number(id) },
    schema: z.object({ viewer, repository: z.object({ issue }) }),
  });
  const found = data.repository.issue;
  const all = await readAllPages(client, found.id, comments, found.comments);
  return all.map((each) => ({ own: isOwn(each, data.viewer), body: each.body }));
}

/** `number` is an issue's or a pull request's. */
export async function postComment(client: Client, number: number | string, body: string): Promise<void> {
  await client.send(`issues/${number}/comments`, z.object({ id: z.int() }), {
    method: "POST",
    body: { body },
  });
}
