/** Reads what the hooks for Node's runners and for pytest write: a line of JSON for each test, and one to end. */
import { join } from "node:path";
import { z } from "zod";
import { parseJson } from "../parse-json.ts";
import { readResultLines, Unreadable } from "./result-file.ts";
import type { ResultList } from "./result-list.ts";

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

export function readRecords(folder: string, runner: string, results: ResultList): void {
  const label = `the record of ${runner}`;
  let count = 0;
  let hasFinished = false;
  readResultLines(join(folder, "records"), label, (text) => {
    const line = parseJson(RecordLine, text);
    if (!line || hasFinished || ("count" in line && line.count !== count))
      throw new Unreadable(`${label} is damaged`);
    if ("cause" in line) throw new Unreadable(line.cause);
    if ("count" in line) hasFinished = true;
    else {
      count++;
      results.add(line);
    }
  });
  if (!hasFinished) throw new Unreadable(`${runner} crashed, or exited before its end`);
}
