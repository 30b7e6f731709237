/** The backlog as the user's own copy has it, so that they need not commit a task to have it built. */
import { join } from "node:path";
import type { InputError } from "../system/input-error.ts";
import { readBytes } from "../system/text-file.ts";
import { tasksIn } from "./backlog.ts";
import { closeBead, isManagedByBeads } from "./beads-program.ts";
import { parse } from "./parse.ts";
import type { BacklogSource } from "./source.ts";

export function fileSource(
  root: string,
  file: string,
  missing: () => InputError,
  notice: (text: string) => void,
): BacklogSource {
  let warned: string | undefined;
  return {
    name: file,
    doneBy: "tick",
    async list() {
      const bytes = readBytes(join(root, file), file);
      if (!bytes) throw missing();
      const { warning } = parse(bytes);
      if (warning && warning !== warned) notice(`${file}: ${warning}`);
      warned = warning;
      return tasksIn(bytes, file);
    },
    ...(isManagedByBeads(join(root, file)) && { close: (task) => closeBead(join(root, file), task) }),
  };
}
