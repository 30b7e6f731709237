/** `plan`: a read-only session works out how to do the task. */
import { endPassed } from "../journey/rulings.ts";
import { endUnlessDone } from "./agent-work.ts";
import type { KindDefinition } from "./definition.ts";

export const plan: KindDefinition<"plan"> = {
  workedBy: "agent",
  role: "plan",
  agenda: "plan",
  defaults: { memory: "fresh", reads: ["task", "summary", "findings"], maxVisits: 4 },
  begin: () => ({ turn: "work" }),
  afterReport: (at, report) => endUnlessDone(at, report) ?? endPassed(at.visit),
  on: {},
};
