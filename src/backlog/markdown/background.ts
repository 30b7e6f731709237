/** Text from around a task that its prompt shows, and that is no part of its wording. */
import type { TaskBox } from "./item.ts";
import type { Checkbox, Outline } from "./outline.ts";

/** In characters. It is paid for in every session of every task. */
export const MAX_BACKGROUND = 12_000;

const HAS_FENCE = /^[ >]{0,8}(?:```|~~~)/m;
/** A line such as "**Backend**" or "Later:", which is about what follows it. */
const LABEL = /^(?:(\*\*|__)[^*_]{1,200}\1:?|.{1,200}:)$/;
const NOT_PROSE = /^\s*(?:[-*+•]\s|\d+[.)]\s|[<|[])/;

/** With plain line ends, and no blank lines or rules at either end. Indentation is kept, since code depends on it. */
export function tidied(text: string): string {
  const lines = text.split(/\r\n?|\n/).map((line) => line.trimEnd());
  const hasText = (line: string): boolean => !/^(?:-{3,}|\*{3,}|_{3,}|<\/details>)?$/.test(line);
  return lines.slice(Math.max(0, lines.findIndex(hasText)), lines.findLastIndex(hasText) + 1).join("\n");
}

/** Cut at the end of a line, and says so. */
export function limited(text: string, max = MAX_BACKGROUND): string {
  if (text.length <= max) return text;
  const lineEnd = text.lastIndexOf("\n", max);
  const kept = text.slice(0, lineEnd > max / 2 ? lineEnd : max).trimEnd();
  const isInCode = (kept.match(/^ *```/gm)?.length ?? 0) % 2 === 1;
  return `${kept}${isInCode ? "\n```" : ""}\n\n(The rest is in the backlog file.)`;
}

/** The text that is in none of `parts`, which are in the file's order. */
export function textAround(text: string, parts: readonly { start: number; end: number }[]): string {
  const kept: string[] = [];
  let from = 0;
  for (const part of [...parts, { start: text.length, end: text.length }]) {
    if (from < part.start) kept.push(tidied(text.slice(from, part.start)));
    from = Math.max(from, part.end);
  }
  return limited(kept.filter(Boolean).join("\n\n"));
}

/** Returns a look-up of the unindented text that follows a task's boxes, and that its description lacks. */
export function textAfterBoxes(text: string, { boxes }: Outline): (task: TaskBox) => string | undefined {
  const reach = new Map<Checkbox, number>();
  for (const box of boxes.toReversed())
    if (box.parent && !reach.has(box.parent)) reach.set(box.parent, reach.get(box) ?? box.next);
  const after = (box: Checkbox, from: number): string => {
    const to = reach.get(box) ?? box.next;
    return to - from > 2 ? ownPartOf(tidied(text.slice(from, to))) : "";
  };
  return ({ box, end, looseSubItems = [] }) => {
    const parts = [after(box, end), ...looseSubItems.map((each) => after(each, each.end))];
    return limited(parts.filter(Boolean).join("\n\n")) || undefined;
  };
}

/** Where there is no code, a list or a label starts something else. */
function ownPartOf(following: string): string {
  const lines = following.split("\n");
  const end = HAS_FENCE.test(following)
    ? lines.findLastIndex((line) => line !== "" && !LABEL.test(line)) + 1
    : lines.findIndex((line) => LABEL.test(line) || NOT_PROSE.test(line));
  return tidied(lines.slice(0, end < 0 ? undefined : end).join("\n"));
}
