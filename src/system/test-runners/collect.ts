/** Gets each test's result by name from the user's own test command. See docs/reference/test-runners.md. */
import { realpathSync } from "node:fs";
import { join } from "node:path";
import type { TestResults } from "../../core/proof/results.ts";
import { listFolder } from "../paths.ts";
import { WINDOWS } from "../process/table.ts";
import { mask } from "../secrets/mask.ts";
import { installHooks, runsFolder } from "./hooks.ts";
import { Unreadable } from "./result-file.ts";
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

const MAX_CAUSE_LENGTH = 300;
const UNNAMED: TestResults = { kind: "unnamed" };

export async function prepareCollector(command: string, options: CollectOptions): Promise<Collector> {
  const { directory, globs, skip } = options;
  // Node knows a hook by its real path, and the hook finds itself in the variables by that.
  const scratch = realpathSync.native(options.scratch);

  /** `fill` returns whether any runner gave names. */
  async function gather(fill: (results: ResultList) => Promise<boolean>): Promise<TestResults> {
    try {
      const results = new ResultList({ directory, scratch, skip });
      if (!(await fill(results))) return UNNAMED;
      return { kind: "named", tests: results.tests, ...(results.sharesProcess && { sharesProcess: true }) };
    } catch (error) {
      const cause =
        error instanceof Unreadable ? error.message : `the results could not be read (${String(error)})`;
      return { kind: "unreadable", cause: mask(cause).slice(0, MAX_CAUSE_LENGTH) };
    }
  }

  if (globs.length > 0) {
    const { watchReports } = await import("./reports.ts");
    const readReports = watchReports(directory, globs);
    return { command, read: () => gather((results) => readReports(results).then(() => true)) };
  }
  // PATH cannot hold a folder with a colon.
  if (WINDOWS || scratch.includes(":")) return { command, read: async () => UNNAMED };
  return {
    command: installHooks(directory, scratch, skip) + command,
    read: () =>
      gather(async (results) => {
        let isNamed = false;
        for (const run of listFolder(runsFolder(scratch))) {
          const runner = run.split(".")[0] ?? "";
          if (await readRun(join(runsFolder(scratch), run), runner, results)) isNamed = true;
        }
        return isNamed;
      }),
  };
}

/** False for a runner that ended before it came to any test, as when nothing compiles. */
async function readRun(folder: string, runner: string, results: ResultList): Promise<boolean> {
  switch (runner) {
    case "go":
      return (await import("./go.ts")).readGo(folder, results);
    case "cargo":
      return (await import("./cargo.ts")).readCargo(folder, results);
    case "dotnet":
      return (await import("./reports.ts")).readDotnet(folder, results);
    default:
      results.sharesProcess ||= runner === "mocha" || runner === "pytest";
      (await import("./records.ts")).readRecords(folder, runner, results);
      return true;
  }
}
