/** How a shell in this project starts Lineage. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type HookedAgent, hookSettingsOf } from "../../agents/registry.ts";
import { packageFile } from "../../system/package-file.ts";
import { findProgram } from "../../system/process/environment.ts";

export interface Invocation {
  /** For each agent's hooks, which should not wait for npx, and may start in any folder of the project. */
  hook: (agent: HookedAgent) => string;
  /** For an agent to type. */
  typed: string;
  /** Whether it would work on a colleague's machine too. */
  portable: boolean;
}

const LOCAL_COPY = "node_modules/.bin/lineage";

export function findInvocation(root: string): Invocation {
  if (existsSync(join(root, LOCAL_COPY))) {
    const hook = (agent: HookedAgent): string => `${hookSettingsOf(agent).projectRoot}/${LOCAL_COPY}`;
    return { hook, typed: "npx lineage", portable: true };
  }
  // npx puts its own copy on PATH, for this one command.
  const found = findProgram("lineage", root);
  const portable = Boolean(found && !found.includes("node_modules"));
  const typed = portable ? "lineage" : `node '${packageFile("dist/cli/main.js").replaceAll("'", "'\\''")}'`;
  return { hook: () => typed, typed, portable };
}
