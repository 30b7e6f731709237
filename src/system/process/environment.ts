/** A child process's environment, and finding programs on PATH. */
import { accessSync, constants, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { WINDOWS } from "./table.ts";

/** Set when Lineage runs under a git hook. They would point every child at the user's own checkout. */
const GIT_LOCATIONS = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR"];

/** The user's environment, with `extra` on top. An undefined value removes a variable. */
export function childEnvironment(extra: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv {
  const environment = { ...process.env, ...extra };
  for (const name of GIT_LOCATIONS) delete environment[name];
  return environment;
}

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The full path of a program, given as a path from `directory` or as a name on PATH. */
export function findProgram(
  name: string,
  directory: string,
  path = process.env.PATH ?? "",
): string | undefined {
  const folders = /[\\/]/.test(name) ? [directory] : path.split(delimiter).filter(Boolean);
  const endings = WINDOWS ? [...(process.env.PATHEXT ?? ".EXE;.CMD").split(";"), ""] : [""];
  return folders
    .flatMap((folder) => endings.map((ending) => resolve(folder, name + ending)))
    .find(isExecutable);
}
