/** The hidden mark that ends each comment of Lineage's. A comment is looked for by it, so that none is posted twice. */
import type { Comment } from "./review.ts";

type Written = Pick<Comment, "own" | "body">;

const MARKER = /<!-- lineage:([\w.-]+) -->\s*$/;

/** `key` has only letters, digits, dots, dashes and underscores. */
export function withMarker(text: string, key: string): string {
  return `${text}\n\n<!-- lineage:${key} -->`;
}

/** The key of a comment that Lineage posted. Anybody can type a marker, so it counts only from Lineage's account. */
export function markerOf({ own, body }: Written): string | undefined {
  return own ? MARKER.exec(body)?.[1] : undefined;
}

export function hasMarker(comments: readonly Written[], key: string): boolean {
  return comments.some((comment) => markerOf(comment) === key);
}
