/** Reads what the hooks for Node's runners and for pytest write: a line of JSON for each test, and one to end. */
import { join } from "node:path";
import { z } from "zod";
import { parseJson } from "../parse-json.ts";
import { readResultLines } from "./result-file.ts";
import type { Cause, ResultList } from "./result-list.ts";

const RecordLine = z.union([
  z.object({
    file: z.string(),
    name: z.string(),
    status: z.enum(["passed", "failed", "skipped", "unloaded"]),
    message: z.string().optional(),
  }),
  /** The run finished, with this many results. */
  z.object({ count: z.number() }),
  /** The run did not finish, and the hook saw why. */
  z.object({ cause: z.string() }),
]);

export function readRecords(folder: string, runner: string, results: ResultList): Cause {
  const damaged = `the record of ${runner} is damaged`;
  let cause: Cause = `${runner} crashed, or exited before its end`;
  let count = 0;
  let isDamaged = false;
  readResultLines(join(folder, "records"), `the record of ${runner}`, (text) => {
    const line = parseJson(RecordLine, text);
    if (!line || cause === undefined) isDamaged = true;
    else if ("cause" in line) cause = line.cause;
    else if ("count" in line) cause = line.count === count ? undefined : damaged;
    else {
      count++;
      results.add(line);
    }
  });
  return cause ?? (isDamaged ? damaged : undefined);
}
