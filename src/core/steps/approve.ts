/** `approve`: the task waits until a person approves or rejects its work. */
import { endFailed, endPassed } from "../journey/rulings.ts";
import { oneLine } from "../text.ts";
import type { KindDefinition } from "./definition.ts";

export const approve: KindDefinition<"approve"> = {
  workedBy: "person",
  role: "judge",
  begin: () => [],
  on: {
    approved: ({ visit }) => endPassed(visit),
    rejected({ step, visit }, { why }) {
      const reason = `A person rejected it at "${step.name}": ${oneLine(why, 300)}`;
      // Each rejection is a new decision, so its identity is the visit's: it is never the same failure twice.
      const identity = `visit ${visit.number}`;
      return endFailed(visit, { code: "rejected", reason }, [{ severity: "blocker", text: why }], identity);
    },
  },
};
