/**
 * `land`: puts the work on the base. Its agent is called only when that conflicts or fails the tests, and
 * `journey/judged.ts` then has its change judged before the next try.
 */
import type { Landing, Ruling } from "../events.ts";
import { findingOf } from "../gate/result.ts";
import { actionDue, endBlocked, endFailed, endPassed } from "../journey/rulings.ts";
import type { Visit } from "../journey/state.ts";
import { describeItems, findingOfItem } from "../proposal/feedback.ts";
import { listed } from "../text.ts";
import { afterRefusedGate, gateIfDone } from "./agent-work.ts";
import type { KindDefinition, Next } from "./definition.ts";

/** A base that moves this often during one landing will not hold still for another try. */
const MAX_OVERTAKES = 10;

export const land: KindDefinition<"land"> = {
  workedBy: "agent",
  role: "land",
  agenda: "land",
  defaults: { memory: "fresh", reads: ["task", "plan", "commits", "diff", "conflicts"], maxVisits: 4 },
  // Whatever edges led here, nothing lands that has not passed the gate.
  begin: ({ journey, visit }) =>
    journey.passedGate ? landingDue(visit) : actionDue({ kind: "gate", visit: visit.number }),
  afterReport: gateIfDone,
  on: {
    gated: ({ visit }, { gate }) => afterRefusedGate(visit, gate) ?? landingDue(visit),
    "landing-tried": ({ visit }, { landing }) => afterLanding(visit, landing),
    "sent-back": ({ visit }, { items }) =>
      endFailed(
        visit,
        { code: "feedback", reason: `Its pull request has ${describeItems(items)}` },
        items.map(findingOfItem),
      ),
  },
};

function landingDue(visit: Visit): Ruling[] {
  return actionDue({ kind: "land", visit: visit.number });
}

function afterLanding(visit: Visit, landing: Landing): Next {
  switch (landing.kind) {
    case "landed":
      return endPassed(visit);
    case "proposed":
    case "called-off":
      return landingDue(visit);
    case "overtaken": {
      if (visit.landings.filter(({ kind }) => kind === "overtaken").length < MAX_OVERTAKES)
        return landingDue(visit);
      const reason = `The base moved during each of ${MAX_OVERTAKES} tries to land`;
      return endBlocked(visit, { code: "overtaken", reason });
    }
    case "conflict": {
      const reason = `The work conflicts with the base: ${listed(landing.conflicts)}`;
      const findings = [{ severity: "blocker", text: reason } as const];
      return { turn: "repair", cause: { code: "conflict", reason }, findings };
    }
    case "red": {
      const reason = `On the newest base, ${landing.cause}`;
      const findings = [findingOf({ rule: "tests", text: reason, output: landing.output })];
      return { turn: "repair", cause: { code: "red-landing", reason }, findings };
    }
  }
}
