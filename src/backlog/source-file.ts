/**
 * A backlog file as a source of tasks. It reads the user's working copy, so a task need not be committed to be
 * built.
 */
import { join } from "node:path";
import type { InputError } from "../system/input-error.ts";
import { readBytes } from "../system/text-file.ts";
import { tasksIn } from "./backlog.ts";
import type { ReadAs } from "./format.ts";
import type { BacklogSource } from "./source.ts";

export function openFileSource(
  root: string,
  file: string,
  missing: () => InputError,
  readAs: ReadAs,
): BacklogSource {
  return {
    name: file,
    doneBy: "tick",
    async list() {
      const bytes = readBytes(join(root, file), file);
      if (!bytes) throw missing();
      return tasksIn(bytes, file, readAs);
    },
  };
}
