/** Takes one task's tick out of a backlog in any known format. */
import type { Task } from "../core/task.ts";
import { decode } from "../system/text-file.ts";
import { applySplice, findItem } from "./backlog.ts";
import { parseBacklog } from "./parse.ts";

/**
 * The file with this task open and no other task changed. `before` is a copy from before the tick, whose mark is put
 * back if it fits. Null when the file does not list the task, or the task cannot be opened alone.
 */
export function withoutTick(bytes: Buffer, task: Task, before: Buffer | null = null): Buffer | null {
  const item = findItem(bytes, task);
  if (!item?.done) return item ? bytes : null;
  const { items } = parseBacklog(bytes);
  const wanted = JSON.stringify(items.map((each) => [each.title, each.done && each !== item]));
  const opensItAlone = (after: Buffer | null): boolean =>
    after !== null &&
    JSON.stringify(parseBacklog(after).items.map(({ title, done }) => [title, done])) === wanted;
  const restored = before && withOldMark(bytes, item.offset, before, task);
  const cleared = withMarkCleared(withMarkCleared(bytes, task), task);
  return [restored, cleared].find(opensItAlone) ?? null;
}

/** Undoes the very edit that ticked the task in `before`, if the task at `offset` still has it. */
function withOldMark(bytes: Buffer, offset: number, before: Buffer, task: Task): Buffer | null {
  const old = findItem(before, task);
  if (!old || old.done) return null;
  const tick = old.tick();
  const start = tick.start - old.offset + offset;
  if (!decode(bytes).text.startsWith(tick.text, start)) return null;
  const text = decode(before).text.slice(tick.start, tick.end);
  return applySplice(bytes, { start, end: start + tick.text.length, text });
}

function withMarkCleared(bytes: Buffer, task: Task): Buffer {
  const item = findItem(bytes, task);
  return item?.done ? applySplice(bytes, item.untick()) : bytes;
}
