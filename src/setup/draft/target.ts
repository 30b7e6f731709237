/** The file that drafted tasks go to, which need not exist yet. */
import { extname, join } from "node:path";
import { stringify } from "yaml";
import { tasksIfReadable, withTasks } from "../../backlog/backlog.ts";
import { isManagedByBeads } from "../../backlog/beads-folder.ts";
import { linesAtEnd, type TaskAddition } from "../../backlog/format.ts";
import type { ListedTask } from "../../core/status.ts";
import type { Checkout } from "../../handoff/checkout.ts";
import { CONFIG_FILE } from "../../project/config/schema.ts";
import { InputError } from "../../system/input-error.ts";
import { isFolder, relativeToRoot } from "../../system/paths.ts";
import { decode, readBytes, replaceFile } from "../../system/text-file.ts";
import { findBacklog } from "../init/find-backlog.ts";

/**
 * The starting text of an empty file. Only here does the extension decide the format, since there is no
 * content to go by.
 */
const EMPTY: Record<string, string> = { ".json": "[]\n", ".yaml": "tasks:\n", ".yml": "tasks:\n" };

/**
 * The file to add tasks to, as a path from the repository's root. The goal's `spec` file may hold a
 * checklist, but is never picked by guess.
 */
export function chooseTarget(checkout: Checkout, given: string | undefined, spec: string | null): string {
  const { root } = checkout.repository;
  if (given !== undefined) return relativeToRoot(root, given);
  if (checkout.backlog?.doneBy === "entry") {
    throw new InputError({
      cause: `The backlog is ${checkout.backlog.name}, which another program keeps, so tasks cannot be added to it here.`,
      fix: "Draft them into a file with --backlog TODO.md, or only show them with --print.",
    });
  }
  const found = checkout.config.backlog ?? findBacklog(root);
  if (
    found === undefined ||
    isManagedByBeads(join(root, found)) ||
    (!checkout.config.backlog && isFolder(join(root, found)))
  )
    return "TODO.md";
  return found === spec && checkout.config.backlog === null ? "TODO.md" : found;
}

function readingOf({ backlog, readAs }: Checkout["config"], file: string): string | undefined {
  return file === backlog ? readAs : undefined;
}

function readTarget(root: string, file: string): Buffer {
  if (isFolder(join(root, file)))
    throw new InputError({
      cause: `${file} is a folder of tasks, whose files its own tool writes.`,
      fix: "Draft them into a file with --backlog TODO.md, or only show them with --print.",
    });
  const bytes = readBytes(join(root, file), file) ?? Buffer.alloc(0);
  const { text, encode } = decode(bytes);
  return text.trim() === "" ? encode(text + (EMPTY[extname(file).toLowerCase()] ?? "")) : bytes;
}

/**
 * Returns the file's tasks. Throws an InputError if no task could be added to it, so that no session is paid
 * for in vain.
 */
export function tryTarget({ repository: { root }, config }: Checkout, file: string): ListedTask[] {
  const bytes = readTarget(root, file);
  const readAs = readingOf(config, file);
  const trial = { title: "A trial of this file", description: "", steps: [], after: [] };
  withTasks(bytes, file, { goal: "Trial", newTasks: [trial], at: new Date().toISOString() }, readAs);
  return tasksIfReadable(bytes, readAs);
}

/** Reads the file anew, since a person or a run may have changed it while the session worked. */
export function addTasks(
  { repository: { root }, config }: Checkout,
  file: string,
  addition: TaskAddition,
): ListedTask[] {
  const { bytes, added } = withTasks(readTarget(root, file), file, addition, readingOf(config, file));
  replaceFile(join(root, file), bytes);
  return added;
}

/** Sets `backlog` to the file, in a lineage.yaml that has no backlog. Returns whether it did. */
export function adoptTarget({ backlog, repository }: Checkout, file: string): boolean {
  const path = join(repository.root, CONFIG_FILE);
  const bytes = backlog ? null : readBytes(path, CONFIG_FILE);
  if (!bytes) return false;
  const { text, encode } = decode(bytes);
  // Only a mapping that starts at the margin can take another line at its end.
  if (!/^["']?test["']?:/m.test(text) || /^(?:["']?backlog["']?:|\.\.\.|\{)/m.test(text)) return false;
  const setting = stringify({ backlog: file }, { lineWidth: 0 }).trim();
  const placeholder = /^# backlog: .*/m;
  const edited = placeholder.test(text)
    ? text.replace(placeholder, () => setting)
    : text + linesAtEnd(text, [setting]).text;
  replaceFile(path, encode(edited));
  return true;
}
