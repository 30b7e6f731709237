/** Tells from a `.beads` folder whether Beads' own program keeps the tasks. `status` asks each time, so it is light. */
import { basename, dirname, join } from "node:path";
import { listFolder } from "../system/paths.ts";
import { findProgram } from "../system/process/environment.ts";
import { readText } from "../system/text-file.ts";

/** The names that its database has had, newest first. Git ignores them, so a fresh clone has none. */
const STORE = /^(embeddeddolt|proxieddb|dolt|dolt-server\.port|redirect|.*\.db)$/;

export function isBeadsExport(file: string): boolean {
  return basename(dirname(file)) === ".beads" && file.endsWith(".jsonl");
}

/** The file need not exist. With no database, or no `bd` to reach it with, it is a backlog like any other. */
export function isManagedByBeads(file: string): boolean {
  const folder = dirname(file);
  return isBeadsExport(file) && hasStore(folder) && findProgram("bd", dirname(folder)) !== undefined;
}

/** bd writes this file when an issue is created or updated. Some changes, such as closing one, leave no such trace. */
export function lastTouchedFile(file: string): string {
  return join(dirname(file), "last-touched");
}

function hasStore(folder: string): boolean {
  const names = listFolder(folder);
  if (names.some((name) => STORE.test(name))) return true;
  const metadata =
    names.includes("metadata.json") && readText(join(folder, "metadata.json"), ".beads/metadata.json");
  return /"dolt_mode"\s*:\s*"server"/.test(metadata || "");
}
