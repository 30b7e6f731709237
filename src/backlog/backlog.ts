/** Reads a backlog in any known format, ticks one task in it, and adds tasks to it. */
import type { TaskRecord } from "../core/identity.ts";
import { isTwin, matchTasks, type WrittenTask, withMatches } from "../core/schedule/which-task.ts";
import { isTypoOf, isWordedAlike, keepsLines, titlesOf, wordedAs } from "../core/schedule/wording.ts";
import type { ListedTask } from "../core/status.ts";
import type { Task } from "../core/task.ts";
import { InputError } from "../system/input-error.ts";
import { decode } from "../system/text-file.ts";
import type { BacklogItem, ReadAs, Reading, Splice, TaskAddition } from "./format.ts";
import { type ParsedBacklog, parseBacklog } from "./parse.ts";

/** A line of the backlog. `file` is set for a folder. */
interface Place {
  file?: string;
  line: number;
}

export interface BacklogListing {
  format: string;
  /** The way that it was read comes first. */
  readings: readonly Reading[];
  tasks: ListedTask[];
  /** The line of each task. */
  lines: number[];
  leftOut: (Place & { text: string; why: string })[];
  notes: (Place & { text: string })[];
}

export class NoTasksError extends InputError {}

const MAX_COMPLAINTS = 10;

function throwOnFaults({ faults, lineAt, fileAt }: ParsedBacklog, file: string): void {
  if (faults.length === 0) return;
  const first = faults.toSorted((a, b) => a.offset - b.offset).slice(0, MAX_COMPLAINTS);
  throw new InputError(
    ...first.map(({ offset, cause, fix }) => ({
      file: fileAt?.(offset) ?? file,
      line: lineAt(offset),
      cause,
      fix,
    })),
  );
}

/** Throws an InputError for a backlog that is damaged, or a file that has no task. `file` is what messages call it. */
export function requireTasks(parsed: ParsedBacklog, file: string): ListedTask[] {
  throwOnFaults(parsed, file);
  // A tool may empty its folder when all is done.
  if (parsed.tasks.length > 0 || parsed.fileAt) return [...parsed.tasks];
  const [skipped] = parsed.leftOut;
  throw new NoTasksError({
    file,
    line: parsed.lineAt(skipped?.offset ?? 0),
    cause: `No task was recognised in this backlog.${skipped ? ` This line was left out: ${skipped.why}.` : ""}`,
    fix: 'Use a Markdown checklist ("- [ ] Add a login page"), or a JSON or YAML list ([{ "title": "Add a login page", "passes": false }]). If its headings are the tasks, set `read_as: headings`. `lineage draft "a goal"` can write one.',
  });
}

export function tasksIn(bytes: Buffer, file: string, readAs: ReadAs): ListedTask[] {
  return requireTasks(parseBacklog(bytes, readAs), file);
}

/** As `requireTasks`, with line numbers, notes and the lines that were left out. */
export function listingOf(parsed: ParsedBacklog, file: string): BacklogListing {
  const tasks = requireTasks(parsed, file);
  const { format, readings = [], items, leftOut, notes, lineAt, fileAt } = parsed;
  const placed = <Rest>(all: readonly (Rest & { offset: number })[]): (Omit<Rest, "offset"> & Place)[] =>
    all
      .toSorted((a, b) => a.offset - b.offset)
      .map(({ offset, ...rest }) => ({
        ...(fileAt && { file: fileAt(offset) }),
        line: lineAt(offset),
        ...rest,
      }));
  const lines = items.map(({ offset }) => lineAt(offset));
  return { format, readings, tasks, lines, leftOut: placed(leftOut), notes: placed(notes) };
}

export function readBacklog(bytes: Buffer, file: string, readAs: ReadAs): BacklogListing {
  return listingOf(parseBacklog(bytes, readAs), file);
}

/**
 * As `tasksIn`, but never throws. It is for copies such as the base's, since errors are reported from the user's
 * own.
 */
export function tasksIfReadable(bytes: Buffer | null, readAs: ReadAs): WrittenTask[] {
  return bytes ? [...parseBacklog(bytes, readAs).tasks] : [];
}

/** Every way in which the file can be read, starting with `readAs`. A task may have been begun under any. */
export function waysToRead(bytes: Buffer, readAs: ReadAs): ReadAs[] {
  return [readAs, ...(parseBacklog(bytes, readAs).readings ?? []).slice(1).map(({ name }) => name)];
}

/** As `tasksIfReadable`, where a task that was edited has the id that these records know it by. */
export function underRecordedIds(
  bytes: Buffer | null,
  records: readonly TaskRecord[],
  readAs: ReadAs,
): ListedTask[] {
  const tasks = tasksIfReadable(bytes, readAs);
  const earlier = new Map(records.flatMap(({ task }) => (task ? [[task.id, task]] : [])));
  return withMatches(tasks, matchTasks(tasks, earlier));
}

/** The splices must be in the file's order, and must not overlap. */
export function applySplices(bytes: Buffer, splices: readonly Splice[]): Buffer {
  const { text, encode } = decode(bytes);
  const parts = splices.map(
    ({ start, text: put }, index) => text.slice(splices[index - 1]?.end ?? 0, start) + put,
  );
  return encode(parts.join("") + text.slice(splices.at(-1)?.end ?? 0));
}

/**
 * The task as it is worded, or as it was before an edit that this copy lacks, but never with plain lines that `task`
 * lacks. Undefined when the file does not list it, or cannot be read: one copy may lack a task that another has.
 */
export function findItem(bytes: Buffer, task: Task, readAs: ReadAs): BacklogItem | undefined {
  const { tasks, items } = parseBacklog(bytes, readAs);
  const itemOf = (found: WrittenTask | undefined): BacklogItem | undefined =>
    found && items[tasks.indexOf(found)];
  // An id alone is not enough: a person may have renumbered the list, or given the id to another task.
  const own = tasks.find(({ id }) => id === task.id);
  if (own?.title === task.title) return itemOf(own);

  const titled = tasks.filter((each) => titlesOf(each).includes(task.title));
  const same = titled.find((each) => isWordedAlike(wordedAs(task.title, each), task));
  if (same) return itemOf(same);
  if (own && isTypoOf(own.title, task.title)) return itemOf(own);

  const earlier = titled.filter(
    (each) =>
      (each === own || (itemOf(each)?.id === undefined && !isTwin(task))) &&
      keepsLines(wordedAs(task.title, each).description, task.description),
  );
  return earlier.length === 1 ? itemOf(earlier[0]) : undefined;
}

/** The file with this task ticked and no other byte changed. Null when it does not list the task. */
export function withTick(bytes: Buffer, task: Task, readAs: ReadAs): Buffer | null {
  const item = findItem(bytes, task, readAs);
  if (!item) return null;
  return item.done ? bytes : applySplices(bytes, item.tick());
}

/** The file with the tasks of these ids ticked, in one pass. */
export function withIdsTicked(bytes: Buffer, ids: ReadonlySet<string>, readAs: ReadAs): Buffer {
  const { tasks, items } = parseBacklog(bytes, readAs);
  const splices = items.flatMap((item, index) =>
    !item.done && ids.has(tasks[index]?.id ?? "") ? item.tick() : [],
  );
  return applySplices(
    bytes,
    splices.sort((a, b) => a.start - b.start),
  );
}

/** The file with tasks added, and those tasks as they are then read. Throws an InputError if they would not be. */
export function withTasks(
  bytes: Buffer,
  file: string,
  addition: TaskAddition,
  readAs: ReadAs,
): { bytes: Buffer; added: ListedTask[] } {
  const before = parseBacklog(bytes, readAs);
  throwOnFaults(before, file);
  const splice = before.append(addition);
  const after = splice ? applySplices(bytes, [splice]) : bytes;
  const { tasks, faults } = parseBacklog(after, readAs);
  const kept = before.tasks.every(
    ({ id, title }, index) => tasks[index]?.id === id && tasks[index].title === title,
  );
  const added = tasks.slice(before.tasks.length);
  if (kept && faults.length === 0 && added.length === addition.newTasks.length)
    return { bytes: after, added };
  throw new InputError({
    file,
    cause: "Tasks added to the end of this file would not be read as written, so it was left as it is.",
    fix: faults[0]
      ? `${faults[0].cause} Add them by hand, in other words.`
      : "Check that it ends with a list of tasks, and with no code block or comment left open.",
  });
}
