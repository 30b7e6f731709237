/**
 * A backlog's file or folder as a source of tasks. It reads the user's working copy, so a task need not be committed to
 * be built.
 */
import { statSync } from "node:fs";
import { join, posix, resolve } from "node:path";
import { caseless } from "../core/task.ts";
import { InputError } from "../system/input-error.ts";
import { isFolder, listFolder } from "../system/paths.ts";
import { MAX_TEXT_BYTES, readBytes } from "../system/text-file.ts";
import { requireTasks } from "./backlog.ts";
import { parseFolder, type TaskFile, taskFileNames } from "./folder.ts";
import { MAX_TASKS, type ReadAs } from "./format.ts";
import { type ParsedBacklog, parseBacklog } from "./parse.ts";
import { describeReadings } from "./readings.ts";
import type { BacklogSource } from "./source.ts";

/** Null when there is nothing at `path`, which is from `root`. Throws an InputError if it is too large or unreadable. */
export function readLocalBacklog(root: string, path: string, readAs: ReadAs): ParsedBacklog | null {
  const full = resolve(root, path);
  if (isFolder(full)) return parseFolder(readTaskFiles(full, path), listFinished(full));
  const bytes = readBytes(full, path);
  return bytes && parseBacklog(bytes, readAs);
}

/** The limits are checked before any file is read. */
function readTaskFiles(folder: string, path: string): TaskFile[] {
  const refuse = (cause: string): InputError =>
    new InputError({
      file: path,
      cause,
      fix: "Check that this is the right folder, or move what is done elsewhere.",
    });
  const all = listFolder(folder);
  const names = taskFileNames(all);
  if (names.length > MAX_TASKS)
    throw refuse(`It has more than ${MAX_TASKS.toLocaleString("en-US")} tasks, which is the limit.`);
  if (all.includes("tasks") && isFolder(join(folder, "tasks")) && !names.some((name) => /\d/.test(name)))
    throw new InputError({
      file: path,
      cause: "Subfolders are not read.",
      fix: `Name ${posix.join(path, "tasks")} instead.`,
    });
  const files = names.flatMap((name) => {
    const stat = statSync(join(folder, name), { throwIfNoEntry: false });
    return stat?.isFile() ? [{ name, size: stat.size }] : [];
  });
  const size = files.reduce((sum, file) => sum + file.size, 0);
  if (size > MAX_TEXT_BYTES)
    throw refuse(`Its files are ${(size / 1e6).toFixed(1)} MB, and the limit is ${MAX_TEXT_BYTES / 1e6} MB.`);
  return files.flatMap(({ name }) => {
    const [file, bytes] = [posix.join(path, name), readBytes(join(folder, name), posix.join(path, name))];
    return bytes ? [{ path: file, bytes }] : [];
  });
}

/** Backlog.md moves finished tasks to a folder beside its own, under names such as "task-7 - Add-tax.md". */
function listFinished(folder: string): Set<string> {
  return new Set(
    listFolder(join(folder, "../completed")).map((name) => caseless(name.split(" ", 1)[0] ?? "")),
  );
}

export interface LocalBacklog {
  root: string;
  path: string;
  readAs: ReadAs;
  missing: () => InputError;
  /** Throws an InputError if the configuration asks for a reading other than the one taken. */
  requireChosen: (parsed: ParsedBacklog) => void;
}

export function openFileSource({ root, path, readAs, missing, requireChosen }: LocalBacklog): BacklogSource {
  let readings: ParsedBacklog["readings"];
  return {
    name: path,
    doneBy: "tick",
    async list() {
      const parsed = readLocalBacklog(root, path, readAs);
      if (!parsed) throw missing();
      const tasks = requireTasks(parsed, path);
      requireChosen(parsed);
      ({ readings } = parsed);
      return tasks;
    },
    describeReadings: () => describeReadings(path, readings ?? []),
    listTags: () => (readings ?? []).flatMap(({ name, isTag }) => (isTag ? name : [])),
    listOtherwise: () =>
      (readings ?? [])
        .slice(1)
        .flatMap(
          ({ name }) =>
            readLocalBacklog(root, path, name)?.tasks.map((task) => ({ ...task, readAs: name })) ?? [],
        ),
  };
}
