/** How a shell in this project starts Lineage. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { packageFile } from "../input/package-file.ts";
import { findProgram } from "../process/environment.ts";

export interface Invocation {
  /** For a hook, which should not wait for npx. */
  hook: string;
  /** For an agent to type. */
  typed: string;
  /** Whether it would work on a colleague's machine too. */
  portable: boolean;
}

export function invocationIn(root: string): Invocation {
  if (existsSync(join(root, "node_modules/.bin/lineage")))
    return { hook: '"$CLAUDE_PROJECT_DIR"/node_modules/.bin/lineage', typed: "npx lineage", portable: true };
  // npx puts its own copy on PATH, for this one command.
  const found = findProgram("lineage", root);
  if (found && !found.includes("node_modules")) return { hook: "lineage", typed: "lineage", portable: true };
  const main = packageFile("dist/cli/main.js");
  const command = `node '${main.replaceAll("'", "'\\''")}'`;
  return { hook: command, typed: command, portable: false };
}
