/** The journey function: state and an event in, state and actions out. */
import type { Action } from "../actions.ts";
import type { Event, Fact, Ruling, Stamped } from "../events.ts";
import { detourOf, unlessSteered } from "./detours.ts";
import { beginJourney, evolve } from "./evolve.ts";
import { enterStep, leaveStep, parkBroken, parkIfAlwaysReworded } from "./route.ts";
import { actionDue } from "./rulings.ts";
import { dueActions, type Journey, type Rules } from "./state.ts";
import { decideVisit } from "./visit.ts";

export interface Advance {
  journey: Journey;
  /** The fact, then what was decided of it. They are journalled together, before any action begins. */
  events: Event[];
  /** Everything that is now due, including what the runner has already begun. */
  actions: Action[];
}

export function advance(rules: Rules, before: Journey | undefined, fact: Stamped<Fact>): Advance {
  let journey = fact.type === "task-started" ? beginJourney(fact) : before && evolve(before, fact);
  if (!journey) throw new Error(`Task ${fact.task} has not started`);
  const events: Event[] = [fact.type === "task-resumed" ? { ...fact, journey: journey.id } : fact];
  for (let rulings = decide(rules, journey); rulings.length > 0; rulings = decide(rules, journey)) {
    for (const ruling of rulings) {
      const event = { ...ruling, task: fact.task, at: fact.at };
      journey = evolve(journey, event);
      events.push(event);
    }
  }
  return { journey, events, actions: dueActions(journey) };
}

/** The next thing to record. Nothing, when the journey is over or waits for an action or a person. */
function decide(rules: Rules, journey: Journey): Ruling[] {
  if (journey.phase === "parked" || journey.held || journey.due || journey.taken) return [];
  if (journey.broken) return parkBroken(rules, journey, journey.broken);
  if (!journey.prepared) return actionDue({ kind: "prepare" });

  const busy = journey.visits.filter((visit) => !visit.verdict || visit.unsaved);
  for (const visit of busy.filter((each) => !each.due)) {
    const rulings = visit.verdict
      ? actionDue({ kind: "save", visit: visit.number })
      : decideVisit(rules, journey, visit);
    if (rulings.length > 0) return rulings;
  }
  if (busy.length > 0 || journey.phase === "landed") return [];

  const parking = parkIfAlwaysReworded(rules, journey);
  if (parking) return parking;
  // A task that was handed back has its branch prepared between the route and the visit.
  const detour = journey.handedBack && journey.route ? undefined : detourOf(rules, journey);
  if (detour) return [{ type: "routed", route: detour }];
  if (journey.route) return unlessSteered(journey, enterStep(rules, journey, journey.route));
  const last = journey.visits.at(-1);
  if (!last) return [{ type: "routed", route: { to: rules.line[0].name } }];
  return unlessSteered(journey, leaveStep(rules, journey, last));
}
