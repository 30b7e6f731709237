/** What people have written on a pull request, and replies to it. */
import { z } from "zod";
import { markerOf } from "../../core/proposal/marker.ts";
import type { PullRequest } from "../../core/proposal/proposal.ts";
import type { Comment, Thread } from "../../core/proposal/review.ts";
import { RefusedError } from "../api.ts";
import type { Client } from "./client.ts";
import { COMMENT_FIELDS, commentsOn, isOwn, postComment, viewer, type Written, written } from "./comments.ts";
import { type Connection, firstPageOf, nodesOf, pageOf, readAllPages, sendQuery } from "./graphql.ts";
import type { People } from "./people.ts";

/** Begins the id of a thread on a file, which is the only kind that takes replies. */
const ON_FILE = "thread:";

/** A review, or a comment in one. Its author's login sees it while it is a draft, in the state PENDING. */
const reviewed = written.extend({ state: z.string() });
type Reviewed = z.infer<typeof reviewed>;

const REVIEWS: Connection<Reviewed> = {
  on: "PullRequest",
  name: "reviews",
  fields: `${COMMENT_FIELDS} state submittedAt`,
  item: reviewed
    .extend({ submittedAt: z.string().nullable() })
    .transform((review) => ({ ...review, createdAt: review.submittedAt ?? review.createdAt })),
};

const REPLIES: Connection<Reviewed> = {
  on: "PullRequestReviewThread",
  name: "comments",
  fields: `${COMMENT_FIELDS} state`,
  item: reviewed,
};

const reviewThread = z.object({
  id: z.string(),
  path: z.string(),
  line: z.int().nullable(),
  originalLine: z.int().nullable(),
  isResolved: z.boolean(),
  comments: pageOf(reviewed),
});

const THREADS: Connection<z.infer<typeof reviewThread>> = {
  on: "PullRequest",
  name: "reviewThreads",
  fields: `id path line originalLine isResolved ${firstPageOf(REPLIES)}`,
  item: reviewThread,
};

const COMMENTS = commentsOn("PullRequest");

const conversation = z.object({
  id: z.string(),
  reviewThreads: pageOf(THREADS.item),
  reviews: pageOf(REVIEWS.item),
  comments: pageOf(COMMENTS.item),
});

type Discussion = Omit<Thread, "url" | "comments"> & { comments: Written[] };

export async function listThreads(
  client: Client,
  people: People,
  { number }: PullRequest,
): Promise<Thread[]> {
  const { owner, name } = await client.findAddress();
  const data = await sendQuery(client, {
    text: `query Threads($owner: String!, $name: String!, $number: Int!) {
      viewer { login }
      repository(owner: $owner, name: $name) {
        pullRequest(number: $number) { id ${[THREADS, REVIEWS, COMMENTS].map(firstPageOf).join(" ")} }
      }
    }`,
    variables: { owner, name, number },
    schema: z.object({ viewer, repository: z.object({ pullRequest: conversation }) }),
  });
  const dated: { at: number; thread: Thread }[] = [];
  for (const discussion of await readDiscussions(client, data.repository.pullRequest)) {
    const shown = discussion.comments.filter((each) => isShown(each, data.viewer));
    const comments: Comment[] = [];
    for (const each of shown) {
      const { id, author, body } = each;
      const role = await people.findRole(author);
      comments.push({ id, author: author.login, role, own: isOwn(each, data.viewer), body });
    }
    const [first] = shown;
    if (first)
      dated.push({ at: Date.parse(first.createdAt), thread: { ...discussion, url: first.url, comments } });
  }
  return dated.sort((a, b) => a.at - b.at).map(({ thread }) => thread);
}

/** A comment of Lineage's counts even when somebody has hidden it, or it would be posted again. */
function isShown(comment: Written, ownLogin: string): boolean {
  return (
    !comment.isMinimized || markerOf({ own: isOwn(comment, ownLogin), body: comment.body }) !== undefined
  );
}

async function readDiscussions(client: Client, pull: z.infer<typeof conversation>): Promise<Discussion[]> {
  const discussions: Discussion[] = [];
  for (const thread of await readAllPages(client, pull.id, THREADS, pull.reviewThreads)) {
    const comments = await readAllPages(client, thread.id, REPLIES, thread.comments);
    discussions.push({
      id: `${ON_FILE}${thread.id}`,
      file: thread.path,
      line: thread.line ?? thread.originalLine ?? undefined,
      resolved: thread.isResolved,
      comments: comments.filter(({ state }) => state !== "PENDING"),
    });
  }
  for (const review of await readAllPages(client, pull.id, REVIEWS, pull.reviews)) {
    if (review.state === "PENDING" || review.state === "APPROVED" || review.body.trim() === "") continue;
    discussions.push({ id: review.id, resolved: review.state === "DISMISSED", comments: [review] });
  }
  for (const comment of await readAllPages(client, pull.id, COMMENTS, pull.comments))
    discussions.push({ id: comment.id, resolved: false, comments: [comment] });
  return discussions;
}

export async function reply(
  client: Client,
  pull: PullRequest,
  thread: Thread | null,
  body: string,
): Promise<void> {
  const isOnFile = thread?.id.startsWith(ON_FILE) === true;
  if (isOnFile && (await replyInThread(client, pull, thread.id.slice(ON_FILE.length), body))) return;
  await postComment(client, pull.number, body);
}

/**
 * False if GitHub surely posted nothing: the thread is gone, or takes no reply from this login. It uses REST, since
 * GraphQL's reply can become part of a review that the same login is drafting, where nobody would see it.
 */
async function replyInThread(client: Client, pull: PullRequest, id: string, body: string): Promise<boolean> {
  const comments = nodesOf(z.object({ fullDatabaseId: z.string() }));
  const { node } = await sendQuery(client, {
    text: `query ThreadStart($id: ID!) {
      node(id: $id) { ... on PullRequestReviewThread { comments(first: 1) { nodes { fullDatabaseId } } } }
    }`,
    variables: { id },
    schema: z.object({ node: z.object({ comments }).nullable() }),
    tolerates: ({ type }) => type === "NOT_FOUND",
  });
  const start = node?.comments[0]?.fullDatabaseId;
  if (start === undefined) return false;
  try {
    const path = `pulls/${pull.number}/comments/${start}/replies`;
    await client.send(path, z.object({ id: z.int() }), { method: "POST", body: { body } });
    return true;
  } catch (error) {
    if (error instanceof RefusedError && (error.status === 404 || error.status === 422)) return false;
    throw error;
  }
}
