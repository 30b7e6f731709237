/** Turns a backlog's bytes into tasks: reads them in their format, then gives ids and resolves dependencies. */

import type { WrittenTask } from "../core/schedule/which-task.ts";
import { paragraphs } from "../core/text.ts";
import { decode } from "../system/text-file.ts";
import { resolveDependencies, taskName } from "./dependencies.ts";
import {
  type BacklogContents,
  type BacklogItem,
  MAX_TASKS,
  type ReadAs,
  type Remarks,
  tooManyTasks,
  UnreadableBacklog,
} from "./format.ts";
import { idsOf } from "./ids.ts";
import { readAnyFormat } from "./registry.ts";

export interface ParsedBacklog extends BacklogContents, Remarks {
  /** One for each item. */
  tasks: readonly WrittenTask[];
  lineAt: (offset: number) => number;
  /** For a folder, in whose files the offsets run on. */
  fileAt?: (offset: number) => string | undefined;
}

/** A run reads the user's copy and the base's several times a task, and they seldom change in between. */
const cache: { bytes: Buffer; readAs: ReadAs; parsed: ParsedBacklog; at: number }[] = [];
const MAX_CACHED = 2;
/** Cached results expire, because a task that is deferred until a time becomes ready with no change to the file. */
const CACHE_MS = 60_000;

/** Never throws for bad input: a file that cannot be read has a fault and no task. */
export function parseBacklog(bytes: Buffer, readAs: ReadAs): ParsedBacklog {
  const known = cache.find(
    (each) => Date.now() - each.at < CACHE_MS && each.readAs === readAs && each.bytes.equals(bytes),
  );
  if (known) return known.parsed;
  const { text } = decode(bytes);
  const remarks: Remarks = { leftOut: [], notes: [], faults: [] };
  const contents = readContents(text, remarks, readAs);
  const [taken, ...others] = contents.readings ?? [];
  const parsed = {
    ...contents,
    ...remarks,
    tasks: tasksOf(contents.items, remarks, taken && others.length > 0 ? { readAs: taken.name } : {}),
    lineAt: lineFinder(text),
  };
  cache.unshift({ bytes: Buffer.from(bytes), readAs, parsed, at: Date.now() });
  cache.splice(MAX_CACHED);
  return parsed;
}

export function readContents(text: string, remarks: Remarks, readAs: ReadAs): BacklogContents {
  try {
    const contents = readAnyFormat(text, remarks, readAs);
    const extra = contents.items[MAX_TASKS];
    if (extra) throw tooManyTasks(extra.offset);
    return contents;
  } catch (error) {
    if (!(error instanceof UnreadableBacklog)) throw error;
    remarks.faults.push(error.fault);
    return { format: "unknown", items: [], append: () => null };
  }
}

/** `shared` holds fields that every task gets. */
export function tasksOf(
  items: readonly BacklogItem[],
  remarks: Remarks,
  shared: Pick<WrittenTask, "readAs"> = {},
): WrittenTask[] {
  const ids = idsOf(items);
  const idOf = new Map(items.map((item, index) => [item, ids[index] ?? ""]));
  const dependencies = resolveDependencies(items, remarks);
  const useStages = areStagesUsable(dependencies, remarks);
  return items.map((item) => {
    const { title, titleLines, done, onHold, owners, priority } = item;
    const id = idOf.get(item) ?? "";
    if (item.id !== undefined && id !== item.id)
      remarks.notes.push({
        offset: item.offset,
        text: `The id ${item.id} is repeated, so this task is ${id}.`,
      });
    return {
      id,
      title,
      ...(titleLines && { titleLines }),
      description: paragraphs(item.description, item.context),
      ...(item.background && { background: item.background }),
      ...(item.markless && { markless: true }),
      ...shared,
      done,
      source: "backlog",
      owners,
      dependsOn: dependencies.get(item)?.map((each) => idOf.get(each) ?? ""),
      priority,
      stage: useStages ? item.stage : undefined,
      onHold: done ? undefined : onHold,
    };
  });
}

/**
 * False, with a note, when an open task depends on one in a later stage. It would wait for ever, so stages are
 * then dropped, and only dependencies decide the order.
 */
function areStagesUsable(dependencies: ReadonlyMap<BacklogItem, BacklogItem[]>, remarks: Remarks): boolean {
  for (const [item, needed] of dependencies) {
    const later = needed.find(({ stage = 0, done }) => !done && stage > (item.stage ?? stage));
    if (item.done || !later) continue;
    remarks.notes.push({
      offset: item.offset,
      text: `Task ${taskName(item)} depends on ${taskName(later)}, which comes later. So only stated dependencies hold tasks up, and the file's order does not.`,
    });
    return false;
  }
  return true;
}

export function lineFinder(text: string): (offset: number) => number {
  let ends: number[] | undefined;
  return (offset) => {
    ends ??= Array.from(text.matchAll(/\r\n?|\n/g), ({ index }) => index);
    return countBelow(ends, offset) + 1;
  };
}

/** How many of these rising numbers are below `limit`. */
export function countBelow(numbers: readonly number[], limit: number): number {
  let [low, high] = [0, numbers.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((numbers[middle] ?? 0) < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}
