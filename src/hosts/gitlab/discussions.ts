/** Reads and writes the notes on merge requests and issues. */
import { z } from "zod";
import { markerOf } from "../../core/proposal/marker.ts";
import type { PullRequest } from "../../core/proposal/proposal.ts";
import { withoutQuickActions } from "../../core/proposal/pull-text.ts";
import type { Comment, Thread } from "../../core/proposal/review.ts";
import { RefusedError } from "../api.ts";
import type { People } from "./people.ts";
import { type Project, user } from "./project.ts";

const note = z.object({
  id: z.int(),
  body: z.string(),
  author: user,
  created_at: z.string(),
  system: z.boolean(),
  internal: z.boolean().nullish(),
  /** The older name of `internal`. */
  confidential: z.boolean().nullish(),
  resolved: z.boolean().nullish(),
  position: z
    .object({
      new_path: z.string().nullish(),
      old_path: z.string().nullish(),
      new_line: z.int().nullish(),
      old_line: z.int().nullish(),
    })
    .nullish(),
});
type Note = z.infer<typeof note>;

const discussion = z.object({ id: z.string(), notes: z.array(note) });

/** An internal note is left out, since an agent could repeat it where everybody can read. */
function isForAll({ system, internal, confidential }: Note): boolean {
  return !(system || internal || confidential);
}

/** How long after a review's summary GitLab may take to record its approval. */
const APPROVAL_DELAY_MS = 10_000;

/** A review's summary is a plain note, which only the approval that follows at once tells from any other. */
function approvingSummariesIn(notes: readonly Note[]): Set<Note> {
  const approvals = notes.filter(({ system, body }) => system && body === "approved this merge request");
  const summaries = approvals.flatMap((approval) => {
    const last = notes.findLast(
      (each) => isForAll(each) && each.author.id === approval.author.id && each.id < approval.id,
    );
    if (!last || last.position || markerOf({ own: true, body: last.body })) return [];
    return Date.parse(approval.created_at) - Date.parse(last.created_at) <= APPROVAL_DELAY_MS ? last : [];
  });
  return new Set(summaries);
}

/** Drafts are not in this list until their review is submitted. */
export async function listThreads(project: Project, people: People, pull: PullRequest): Promise<Thread[]> {
  const request = project.at(`merge_requests/${pull.number}/discussions`);
  const discussions = await project.api.list(request, z.array(discussion));
  const summaries = approvingSummariesIn(
    discussions.flatMap(({ notes }) => notes).sort((a, b) => a.id - b.id),
  );
  const threads: Thread[] = [];
  for (const { id, notes } of discussions) {
    const written = notes.filter((each, index) => isForAll(each) && !(index === 0 && summaries.has(each)));
    const [first] = written;
    if (!first) continue;
    const comments: Comment[] = [];
    for (const { id: noteId, author, body } of written) {
      const role = await people.findRole(author.id);
      comments.push({
        id: `${noteId}`,
        author: author.username,
        role,
        own: author.id === project.me.id,
        body,
      });
    }
    const { position } = first;
    threads.push({
      id,
      url: `${pull.url}#note_${first.id}`,
      file: position?.new_path ?? position?.old_path ?? undefined,
      line: position?.new_line ?? position?.old_line ?? undefined,
      // A note that cannot be resolved has no such field.
      resolved: written.some((each) => each.resolved) && written.every((each) => each.resolved !== false),
      comments,
    });
  }
  return threads;
}

export async function reply(
  project: Project,
  { number }: PullRequest,
  thread: Thread | null,
  text: string,
): Promise<void> {
  try {
    if (thread) return await addNote(project, `merge_requests/${number}/discussions/${thread.id}`, text);
  } catch (error) {
    // These say that nothing was written: the thread takes no replies, or has been deleted.
    if (!(error instanceof RefusedError && (error.status === 400 || error.status === 404))) throw error;
  }
  await addNote(project, `merge_requests/${number}`, text);
}

export async function listIssueNotes(project: Project, id: string): Promise<Pick<Comment, "own" | "body">[]> {
  const request = project.at(`issues/${id}/notes`, { query: { order_by: "created_at", sort: "asc" } });
  return (await project.api.list(request, z.array(note)))
    .filter(isForAll)
    .map(({ author, body }) => ({ own: author.id === project.me.id, body }));
}

/** `subject` is the path of an issue, a merge request or a discussion. */
export async function addNote(project: Project, subject: string, text: string): Promise<void> {
  const body = { body: withoutQuickActions(text) };
  await project.api.send(project.at(`${subject}/notes`, { method: "POST", body }), z.object({ id: z.int() }));
}
