/** Takes one task's tick out of a backlog in any known format. */
import type { Task } from "../core/task.ts";
import { decode } from "../system/text-file.ts";
import { applySplices, findItem } from "./backlog.ts";
import type { ReadAs } from "./format.ts";
import { parseBacklog } from "./parse.ts";

/**
 * The file with this task open and no other task changed. `before` is a copy from before the tick, whose marks are put
 * back if they fit. Null when the file does not list the task, or the task cannot be opened alone.
 */
export function withoutTick(bytes: Buffer, task: Task, before: Buffer | null, readAs: ReadAs): Buffer | null {
  const item = findItem(bytes, task, readAs);
  if (!item?.done) return item ? bytes : null;
  const { items } = parseBacklog(bytes, readAs);
  const wanted = JSON.stringify(items.map((each) => [each.title, each.done && each !== item]));
  const opensItAlone = (after: Buffer | null): boolean =>
    after !== null &&
    JSON.stringify(parseBacklog(after, readAs).items.map(({ title, done }) => [title, done])) === wanted;
  const clear = (copy: Buffer): Buffer => {
    const found = findItem(copy, task, readAs);
    return found?.done ? applySplices(copy, found.untick()) : copy;
  };
  const restored = before && withOldMarks(bytes, item.offset, before, task, readAs);
  return [restored, clear(clear(bytes))].find(opensItAlone) ?? null;
}

/** Undoes the very edits that ticked the task in `before`, if the task at `offset` still has them. */
function withOldMarks(
  bytes: Buffer,
  offset: number,
  before: Buffer,
  task: Task,
  readAs: ReadAs,
): Buffer | null {
  const old = findItem(before, task, readAs);
  if (!old || old.done) return null;
  const [now, then] = [decode(bytes).text, decode(before).text];
  let shift = offset - old.offset;
  const undoing = old.tick().map(({ start, end, text }) => {
    const at = start + shift;
    shift += text.length - (end - start);
    return { start: at, end: at + text.length, text: then.slice(start, end), fits: now.startsWith(text, at) };
  });
  return undoing.every(({ fits }) => fits) ? applySplices(bytes, undoing) : null;
}
