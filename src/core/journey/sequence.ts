/** Whether an event can come next in a journey. One that cannot shows that a stored line was lost, moved or changed. */
import type { Action } from "../actions.ts";
import type { Event, EventOf } from "../events.ts";
import type { Journey, Visit } from "./state.ts";

/** The action that must be due for each of these facts. */
const ANSWERS: Partial<Record<Event["type"], Action["kind"]>> = {
  prepared: "prepare",
  adopted: "adopt",
  parked: "park",
  surveyed: "survey",
  "turn-started": "turn",
  "turn-ended": "turn",
  slept: "sleep",
  gated: "gate",
  checked: "check",
  scored: "score",
  saved: "save",
  "landing-tried": "land",
  offered: "land",
  "sent-back": "land",
};

/** `evolve` does not throw on an event that can follow, and `advance` can go on from the result. */
export function canFollow(journey: Journey, event: Event): boolean {
  const subject = event.type === "action-due" ? event.action : event;
  const number = "visit" in subject ? subject.visit : undefined;
  if (event.type === "visit-started") return canStart(journey, event);
  const visit = number === undefined ? undefined : journey.visits[number - 1];
  if (number !== undefined && !visit) return false;
  const { due } = visit ?? journey;
  if (ANSWERS[event.type] && ANSWERS[event.type] !== due?.kind) return false;

  switch (event.type) {
    case "task-resumed":
    case "reworded":
      return event.definition.id === journey.task.id;
    case "turn-ended":
      return visit?.session !== null;
    case "routed":
      return isBetweenVisits(journey, []);
    case "visit-ended":
      return !visit?.verdict && !due;
    case "action-due":
      return !due && journey.phase !== "parked" && canBeDue(journey, visit, event.action);
    default:
      return true;
  }
}

/** Whether nothing is under way, apart from these visits. */
function isBetweenVisits({ phase, due, prepared, visits }: Journey, apart: readonly Visit[]): boolean {
  const isOver = (visit: Visit): boolean => (visit.verdict !== null && !visit.due) || apart.includes(visit);
  return phase === "moving" && prepared && !due && visits.every(isOver);
}

function canStart(journey: Journey, { visit, round, approach }: EventOf<"visit-started">): boolean {
  const race = approach === undefined ? [] : journey.visits.filter((each) => each.round === round);
  return visit === journey.visits.length + 1 && isBetweenVisits(journey, race);
}

function canBeDue(journey: Journey, visit: Visit | undefined, action: Action): boolean {
  if (action.kind === "adopt") return Boolean(journey.visits[action.winner - 1]?.work);
  if (action.kind === "prepare") return !journey.prepared;
  if (action.kind === "turn" && !(visit?.memory && visit.assignee)) return false;
  return !visit?.verdict || action.kind === "save";
}
