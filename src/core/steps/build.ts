/** `build`: a session does the task, and passes when the gate does. */
import { endPassed } from "../journey/rulings.ts";
import { afterRefusedGate, gateIfDone } from "./agent-work.ts";
import type { KindDefinition } from "./definition.ts";

export const build: KindDefinition<"build"> = {
  workedBy: "agent",
  role: "build",
  agenda: "build",
  defaults: { memory: "auto", reads: ["task", "summary", "plan", "findings"], maxVisits: 4 },
  begin: () => ({ turn: "work" }),
  afterReport: gateIfDone,
  on: { gated: ({ visit }, { gate }) => afterRefusedGate(visit, gate) ?? endPassed(visit) },
};
