/** Changes to a text that leave the rest of it as it was written. */

export interface Span {
  start: number;
  end: number;
}

export interface Edit extends Span {
  text: string;
}

export function removal({ start, end }: Span): Edit {
  return { start, end, text: "" };
}

/** An edit that begins inside another only makes that one longer. */
export function withEdits(text: string, edits: readonly Edit[]): string {
  let [result, at] = ["", 0];
  for (const edit of edits.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    if (edit.start >= at) result += text.slice(at, edit.start) + edit.text;
    at = Math.max(at, edit.end);
  }
  return result + text.slice(at);
}
