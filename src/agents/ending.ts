/** Ends of a turn that do not depend on which agent took it. */
import { z } from "zod";
import { parseReport } from "../core/report-schema.ts";
import { oneLine } from "../core/text.ts";
import type { TurnEnd } from "../core/turn.ts";
import { parseJson } from "../system/parse-json.ts";
import { describeExit, type ProcessExit } from "../system/process/supervise.ts";

/** For a session whose agent picks its own ids, and was stopped before it had named one. */
export const NO_SESSION_ID: TurnEnd = {
  kind: "session-lost",
  why: "the session was cut off before its id was recorded",
};

const MAX_CANDIDATES = 200;
const MAX_CLOSINGS = 5;
const reportLike = z.looseObject({ outcome: z.string() });

/** Reads the report from a turn's last message. Models put it in a code fence or among prose, whatever is asked. */
export function endFromMessage(message: string): TurnEnd {
  const offsets = (pattern: RegExp): number[] => [...message.matchAll(pattern)].map(({ index }) => index);
  const openings = offsets(/\{\s*"/g).slice(0, MAX_CANDIDATES);
  for (const closing of offsets(/\}/g).slice(-MAX_CLOSINGS).reverse()) {
    for (const opening of openings) {
      const value = parseJson(reportLike, message.slice(opening, closing + 1));
      if (!value) continue;
      const parsed = parseReport(value);
      return "report" in parsed ? { kind: "reported", ...parsed } : { kind: "no-report", ...parsed };
    }
  }
  return {
    kind: "no-report",
    problem:
      "The agent's last message was not a report: it must be one JSON object, with `outcome` and `state`",
  };
}

/** For a program that exited before its turn was over. `strayLine` is its last line that was not in the protocol. */
export function earlyExitEnd(title: string, exit: ProcessExit, strayLine: string | undefined): TurnEnd {
  // The cause is at the end of stderr, after any warnings.
  const stderr = oneLine(exit.stderr.split("\n").slice(-3).join(" ").slice(-300));
  const printed = strayLine ? `, and printed what is not its protocol ("${oneLine(strayLine, 120)}")` : "";
  return {
    kind: "crashed",
    cause: `${title} ${describeExit(exit)} before its turn was over${printed}${stderr ? `: ${stderr}` : ""}`,
  };
}
