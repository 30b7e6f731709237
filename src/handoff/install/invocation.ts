/** How a shell starts Lineage. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { packageFile } from "../../system/package-file.ts";
import { findProgram } from "../../system/process/environment.ts";

/** A copy of Lineage, as shell text. */
export interface Program {
  /** A command that succeeds if the copy is there. It runs before every hook, so it is one that the shell has built in. */
  exists: string;
  start: string;
}

export interface Invocation {
  /**
   * For an agent's settings, which should not wait for npx, and may be used in any folder of the project.
   * `projectRoot` is shell text that expands to its root.
   */
  program: (projectRoot: string) => Program;
  /** For an agent to type. */
  typed: string;
  /** Whether it would work on a colleague's machine too. */
  portable: boolean;
}

const LOCAL_COPY = "node_modules/.bin/lineage";

export const ON_PATH: Program = { exists: "command -v lineage >/dev/null", start: "lineage" };

/** With no `root`, it finds a copy that works in every project. */
export function findInvocation(root: string | null): Invocation {
  if (root !== null && existsSync(join(root, LOCAL_COPY))) {
    // A fresh worktree or clone has no node_modules.
    const program = (projectRoot: string): Program => ({
      exists: `{ lineage=${projectRoot}/${LOCAL_COPY}; test -x "$lineage" || lineage=$(command -v lineage); }`,
      start: '"$lineage"',
    });
    return { program, typed: "npx lineage", portable: true };
  }
  // npx puts its own copy on PATH, for this one command.
  const found = findProgram("lineage", root ?? process.cwd());
  if (found && !found.includes("node_modules"))
    return { program: () => ON_PATH, typed: "lineage", portable: true };
  const main = `'${packageFile("dist/cli/main.js").replaceAll("'", "'\\''")}'`;
  const typed = `node ${main}`;
  return { program: () => ({ exists: `test -f ${main}`, start: typed }), typed, portable: false };
}

/** A command line that succeeds in silence on a machine that lacks the program. */
export function ifInstalled({ exists, start }: Program, args: string): string {
  return `${exists} || exit 0; exec ${start} ${args}`;
}

/** Matches a command line that this or an earlier release wrote. `args` is a pattern. */
export function installedCommand(args: string): RegExp {
  return new RegExp(String.raw`(?:lineage|cli[\\/]main\.js)['"]? ${args}$`);
}
