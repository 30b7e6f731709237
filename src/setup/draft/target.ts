/** The file that drafted tasks go to, which need not exist yet. */
import { extname, join } from "node:path";
import { stringify } from "yaml";
import { tasksIfReadable, withTasks } from "../../backlog/backlog.ts";
import { type Addition, linesAtEnd } from "../../backlog/format.ts";
import type { ListedTask } from "../../core/status.ts";
import type { Checkout } from "../../handoff/checkout.ts";
import { CONFIG_FILE } from "../../project/config/schema.ts";
import { InputError } from "../../system/input-error.ts";
import { fromRoot } from "../../system/paths.ts";
import { decode, readBytes, replaceFile } from "../../system/text-file.ts";
import { findBacklog } from "../init/find-backlog.ts";

/** What an empty file starts as. Only here does a name decide a format, since there is no content to go by. */
const EMPTY: Record<string, string> = { ".json": "[]\n", ".yaml": "tasks:\n", ".yml": "tasks:\n" };

/** A path from the repository's root. `spec` is never chosen unasked, though it may hold a checklist. */
export function targetOf(checkout: Checkout, given: string | undefined, spec: string | null): string {
  const { root } = checkout.repository;
  if (given !== undefined) return fromRoot(root, given);
  if (checkout.backlog?.doneBy === "entry") {
    throw new InputError({
      cause: `The backlog is ${checkout.backlog.name}, which another program keeps, so tasks cannot be added to it here.`,
      fix: "Draft them into a file with --backlog TODO.md, or only show them with --print.",
    });
  }
  const found = checkout.config.backlog ?? findBacklog(root);
  return found === undefined || (found === spec && checkout.config.backlog === null) ? "TODO.md" : found;
}

function bytesOf(root: string, file: string): Buffer {
  const bytes = readBytes(join(root, file), file) ?? Buffer.alloc(0);
  const { text, encode } = decode(bytes);
  return text.trim() === "" ? encode(text + (EMPTY[extname(file).toLowerCase()] ?? "")) : bytes;
}

/** The tasks that it has. Throws an InputError if it could not take another, so that no session is paid for in vain. */
export function tryTarget(root: string, file: string): ListedTask[] {
  const bytes = bytesOf(root, file);
  const trial = { title: "A trial of this file", description: "", steps: [], after: [] };
  withTasks(bytes, file, { goal: "Trial", newTasks: [trial], at: new Date().toISOString() });
  return tasksIfReadable(bytes);
}

/** Reads the file anew, since a person or a run may have changed it while the session worked. */
export function addTasks(root: string, file: string, addition: Addition): ListedTask[] {
  const { bytes, added } = withTasks(bytesOf(root, file), file, addition);
  replaceFile(join(root, file), bytes);
  return added;
}

/** Names the file in a lineage.yaml that has no backlog. Returns whether it did. */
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
