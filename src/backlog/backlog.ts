/** Reads a backlog in any known format, and ticks one task in it. */
import { shortHash } from "../core/hash.ts";
import type { ListedTask } from "../core/status.ts";
import { idFromTitle, type Task } from "../core/task.ts";
import { InputError } from "../input/input-error.ts";
import { decode } from "../input/text-file.ts";
import { checklist } from "./checklist.ts";
import { featureList } from "./feature-list.ts";
import type { Item } from "./format.ts";

/** The first that recognises a file reads it. */
const FORMATS = [featureList, checklist];
const MAX_TASKS = 50_000;

type Identified = Item & { id: string };

function itemsIn(text: string, file: string): Identified[] {
  const items = FORMATS.find((format) => format.recognises(text))?.read(text, file) ?? [];
  if (items.length === 0) {
    throw new InputError({
      file,
      line: 1,
      cause: "No task was recognised in this backlog.",
      fix: 'Use a Markdown checklist ("- [ ] Add a login page") or a JSON list ([{ "description": "Add a login page", "passes": false }]).',
    });
  }
  if (items.length > MAX_TASKS) {
    throw new InputError({
      file,
      cause: `It has ${items.length} tasks, and the limit is ${MAX_TASKS}.`,
      fix: "Split it.",
    });
  }
  return identified(items);
}

/** Tasks that share an id are told apart by their text, so that reordering the file changes no id. */
function identified(items: readonly Item[]): Identified[] {
  const named = items.map((item) => ({ ...item, id: item.id ?? idFromTitle(item.title) }));
  const texts = new Map<string, Set<string>>();
  const textOf = ({ title, description }: Item): string => `${title}\n${description}`;
  for (const item of named) texts.set(item.id, (texts.get(item.id) ?? new Set<string>()).add(textOf(item)));

  const taken = new Map<string, number>();
  return named.map((item) => {
    const stem = texts.get(item.id)?.size === 1 ? item.id : `${item.id}-${shortHash(textOf(item))}`;
    let copy = (taken.get(stem) ?? 0) + 1;
    while (copy > 1 && texts.has(`${stem}-${copy}`)) copy++;
    taken.set(stem, copy);
    return { ...item, id: copy === 1 ? stem : `${stem}-${copy}` };
  });
}

/** Throws an InputError for a file that is damaged or has no task. `file` is what messages call it. */
export function tasksIn(bytes: Buffer, file: string): ListedTask[] {
  return itemsIn(decode(bytes).text, file).map(({ id, title, description, done }) => ({
    id,
    title,
    description,
    done,
    source: "backlog",
  }));
}

/**
 * The file with this task ticked and no other byte changed. Null when it does not list the task, or
 * cannot be read: one copy of a backlog may lack a task that another has.
 */
export function withTick(bytes: Buffer, task: Task): Buffer | null {
  // An id alone is not enough: a person may have renumbered the list, or given the id to another task.
  const titled = unlessDamaged(() => itemsIn(decode(bytes).text, "")).filter(
    ({ title }) => title === task.title,
  );
  const item =
    titled.find(({ id }) => id === task.id) ??
    titled.find(({ description }) => description === task.description);
  if (!item) return null;
  const { text, encode } = decode(bytes);
  return item.done
    ? bytes
    : encode(text.slice(0, item.tick.start) + item.tick.text + text.slice(item.tick.end));
}

/** For a copy other than the one that the user is shown errors in. */
export function tasksIfReadable(bytes: Buffer | null): ListedTask[] {
  return bytes ? unlessDamaged(() => tasksIn(bytes, "")) : [];
}

function unlessDamaged<Read>(read: () => Read[]): Read[] {
  try {
    return read();
  } catch (error) {
    if (error instanceof InputError) return [];
    throw error;
  }
}
