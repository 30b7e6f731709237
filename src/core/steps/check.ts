/** `check`: a command judges the work by its exit code. */
import { describeCheck, isGreen } from "../check.ts";
import { findingOf } from "../gate/result.ts";
import { actionDue, endFailed, endPassed } from "../journey/rulings.ts";
import type { KindDefinition } from "./definition.ts";

export const check: KindDefinition<"check"> = {
  workedBy: "command",
  role: "judge",
  commandSetting: "run",
  begin: ({ step, visit }) => actionDue({ kind: "check", visit: visit.number, command: step.run }),
  on: {
    checked({ visit }, { check: result }) {
      if (isGreen(result)) return endPassed(visit);
      const reason = describeCheck(result);
      const finding = findingOf({ rule: "tests", text: reason, output: result.output });
      return endFailed(visit, { code: "check", reason }, [finding]);
    },
  },
};
