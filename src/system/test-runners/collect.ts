/** Gets each test's result by name from the user's own test command. See docs/test-runners.md. */
import { realpathSync } from "node:fs";
import { join } from "node:path";
import type { TestResults } from "../../core/proof/results.ts";
import { listFolder } from "../paths.ts";
import { WINDOWS } from "../process/table.ts";
import { installHooks, runsFolder } from "./hooks.ts";
import { readRecords } from "./records.ts";
import { UnreadableFile } from "./result-file.ts";
import { ResultList } from "./result-list.ts";

export interface CollectOptions {
  /** The checkout in which the command runs (real path). */
  directory: string;
  /** A new, empty folder outside it, which the command can read and write. The caller makes and removes it. */
  scratch: string;
  /** The `results` setting. When not empty, results come from these files alone, and no runner is hooked. */
  globs: readonly string[];
  /** Test files (as in TestResult.file) that need not run. May be thousands. */
  skip: readonly string[];
}

export interface Collector {
  /** The shell line to run in place of the user's. */
  command: string;
  /** Call once, after the command has ended. Never throws for bad input. */
  read(): Promise<TestResults>;
}

export async function prepareCollector(command: string, options: CollectOptions): Promise<Collector> {
  // Node knows a hook by its real path, and the hook finds itself in the variables by that.
  const scratch = realpathSync.native(options.scratch);
  // PATH cannot hold a folder with a colon.
  if (WINDOWS || scratch.includes(":")) return { command, read: async () => ({ kind: "unnamed" }) };
  return {
    command: installHooks(options.directory, scratch, options.skip) + command,
    read: async () => {
      const results = new ResultList({ ...options, scratch });
      const runs = listFolder(runsFolder(scratch));
      try {
        for (const run of runs) {
          const cause = readRecords(join(runsFolder(scratch), run), run.split(".")[0] ?? "", results);
          if (cause) return { kind: "unreadable", cause };
        }
      } catch (error) {
        if (error instanceof UnreadableFile) return { kind: "unreadable", cause: error.message };
        throw error;
      }
      return runs.length > 0 ? { kind: "named", tests: results.tests } : { kind: "unnamed" };
    },
  };
}
