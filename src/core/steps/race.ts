/** `race`: several approaches build the task side by side, each in a visit of its own. `journey/race.ts` picks the winner. */
import { describeCheck, isGreen } from "../check.ts";
import { lastNumber } from "../journey/race.ts";
import { actionDue, endFailed, endPassed } from "../journey/rulings.ts";
import { afterRefusedGate, gateIfDone } from "./agent-work.ts";
import { build } from "./build.ts";
import type { AtStep, KindDefinition } from "./definition.ts";

export const race: KindDefinition<"race"> = {
  workedBy: "agent",
  role: "build",
  agenda: build.agenda,
  defaults: { ...build.defaults, memory: "fork" },
  commandSetting: "score",
  begin: (at) => (waitsForCache(at) ? [] : { turn: "work" }),
  afterReport: gateIfDone,
  on: {
    gated: ({ step, visit }, { gate }) =>
      afterRefusedGate(visit, gate) ??
      (step.score
        ? actionDue({ kind: "score", visit: visit.number, command: step.score })
        : endPassed(visit)),
    scored({ visit }, { check }) {
      if (isGreen(check) && lastNumber(check.output) !== null) return endPassed(visit);
      const why = isGreen(check) ? `\`${check.command}\` printed no number` : describeCheck(check);
      return endFailed(visit, { code: "no-score", reason: `It has no score: ${why}` }, [], why);
    },
  },
};

/** Forks of one session share a cache, so the others wait until the first approach's request has written it. */
function waitsForCache({ journey, visit }: AtStep<"race">): boolean {
  const lead = journey.visits.find(({ round }) => round === visit.round);
  const sharesCache =
    lead?.assignee?.agent === visit.assignee?.agent && lead?.assignee?.model === visit.assignee?.model;
  if (!lead || lead === visit || !sharesCache) return false;
  return !lead.verdict && !lead.warmed && (lead.memory?.used ?? "fork") === "fork";
}
