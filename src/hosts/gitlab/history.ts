/** Reads an issue's history from the notes that GitLab itself writes on it, which are always in English. */
import { z } from "zod";

export const systemNote = z.object({
  body: z.string(),
  createdAt: z.string(),
  /** Its id is as in "gid://gitlab/User/7". */
  author: z.object({ id: z.string(), username: z.string() }).nullable(),
});
export type SystemNote = z.infer<typeof systemNote>;

export interface Edit {
  /** Undefined for an account that cannot be seen. */
  userId: number | undefined;
  login: string;
  /** The latest that it can have been, since GraphQL drops the fraction of a second. */
  at: number;
}

const TITLE_EDIT = /^(?:<\w+>)?changed title from /;
/** An edit that ticks a box is recorded as only that, whatever else it changed. */
const BODY_EDIT = /^(?:changed the description|marked the (?:checklist item|task) )/;

function newestOf(notes: readonly SystemNote[]): SystemNote | undefined {
  return notes.toSorted((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt)).at(-1);
}

/** The newest edit of the title and every edit of the body, the latest first. */
export function standingEdits(notes: readonly SystemNote[]): Edit[] {
  const ofKind = (kind: RegExp): SystemNote[] => notes.filter(({ body }) => kind.test(body));
  return [newestOf(ofKind(TITLE_EDIT)) ?? [], ofKind(BODY_EDIT)]
    .flat()
    .map(({ author, createdAt }) => ({
      userId: author ? Number(author.id.split("/").at(-1)) : undefined,
      login: author?.username ?? "ghost",
      at: Date.parse(createdAt) + 999,
    }))
    .sort((a, b) => b.at - a.at);
}

/** When the issue was last assigned to this login, or 0. */
export function assignedAt(notes: readonly SystemNote[], login: string): number {
  const assignments = notes.filter(({ body }) => {
    const [added = ""] = body.toLowerCase().split(" unassigned ");
    return added.startsWith("assigned to ") && added.split(/[ ,]+/).includes(`@${login.toLowerCase()}`);
  });
  const newest = newestOf(assignments);
  return newest ? Date.parse(newest.createdAt) : 0;
}
