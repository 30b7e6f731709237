/** The fold from events to a journey. It reads no configuration, so the past always replays the same. */
import type { Event, EventOf } from "../events.ts";
import { waitsForPerson } from "../steps/kinds.ts";
import { hasSameText, type Task } from "../task.ts";
import { evolveVisit, withVisit } from "./evolve-visit.ts";
import { type Journey, type Visit, visitNumbered } from "./state.ts";
import { withWorkerLost } from "./workers.ts";

export function beginJourney(event: EventOf<"task-started">): Journey {
  return {
    id: event.journey,
    task: event.definition,
    startedAt: event.at,
    now: event.at,
    phase: "moving",
    held: null,
    broken: null,
    prepared: false,
    work: null,
    passedGate: false,
    alreadyDone: false,
    approvedAsDoneAfter: null,
    reworded: false,
    route: null,
    due: null,
    visits: [],
    sessions: [],
    winners: [],
    forgiven: 0,
    parking: null,
    setAside: [],
    takenOut: [],
    entry: null,
    commit: null,
  };
}

export function evolve(before: Journey, event: Event): Journey {
  const journey = { ...before, now: event.at };
  switch (event.type) {
    case "task-started":
      return beginJourney(event);
    case "task-resumed":
      return resume(journey, event.definition);
    case "routed":
      return {
        ...journey,
        route: event.route,
        reworded: false,
        forgiven: journey.reworded ? journey.visits.length : journey.forgiven,
      };
    case "action-due": {
      const { action } = event;
      if ("visit" in action) return withVisit(journey, action.visit, { due: action, turnBegun: null });
      return { ...journey, due: action, parking: action.kind === "park" ? action : journey.parking };
    }
    case "prepared":
      return {
        ...journey,
        due: null,
        prepared: true,
        work: event.work,
        ...(event.edited && { editedAfter: journey.visits.length }),
      };
    case "adopted": {
      const winners =
        journey.due?.kind === "adopt" ? [...journey.winners, journey.due.winner] : journey.winners;
      return { ...journey, due: null, work: event.work, passedGate: true, winners };
    }
    case "parked":
      return { ...journey, phase: "parked", due: null, broken: null, entry: event.entry ?? journey.entry };
    case "held":
      return { ...journey, held: { reason: event.reason, pausesRun: event.pausesRun } };
    case "stranded":
      return withWorkerLost(journey, event);
    case "paused":
      return { ...journey, held: { reason: event.reason, pausesRun: true } };
    case "broke": {
      if (event.visit === undefined) return { ...journey, due: null, broken: event.reason };
      // Edits are still to be saved, unless saving them is what broke.
      const { unsaved, due } = visitNumbered(journey, event.visit);
      return withVisit(journey, event.visit, {
        due: null,
        unsaved: unsaved && due?.kind !== "save",
        last: event,
      });
    }
    case "approved":
    case "rejected":
    case "retried":
      return applyHumanDecision(journey, event);
    default:
      return evolveVisit(journey, event);
  }
}

/** If the task was reworded, its due actions are dropped, but for a turn that has begun and the saving of edits. */
function resume(journey: Journey, task: Task): Journey {
  const resumed = { ...journey, task, held: null };
  if (hasSameText(journey.task, task) || journey.visits.length === 0) return resumed;
  const visits = journey.visits.map((visit) =>
    (visit.due?.kind === "turn" && visit.turnBegun) || visit.due?.kind === "save"
      ? visit
      : { ...visit, due: null },
  );
  return { ...resumed, visits, reworded: true, alreadyDone: false };
}

/** The visit at which the task waits for a person's approval, if it does. */
export function awaitedApproval({ phase, visits }: Journey): Visit | undefined {
  const visit = visits.at(-1);
  return phase === "moving" && visit && waitsForPerson(visit.kind) && !visit.verdict ? visit : undefined;
}

/** A decision that no longer applies changes nothing: the inbox may deliver it late, or twice. */
function applyHumanDecision(journey: Journey, event: EventOf<"approved" | "rejected" | "retried">): Journey {
  const awaited = awaitedApproval(journey);
  if (awaited && event.type !== "retried") return withVisit(journey, awaited.number, { last: event });
  if (journey.phase !== "parked" || !journey.parking) return journey;
  const alreadyDone = event.type === "approved";
  if (event.type === "rejected" || (alreadyDone && !journey.parking.unchanged)) return journey;
  return {
    ...journey,
    phase: "moving",
    prepared: false,
    passedGate: alreadyDone,
    alreadyDone,
    approvedAsDoneAfter: alreadyDone ? journey.visits.length : journey.approvedAsDoneAfter,
    route: journey.parking.retry,
    forgiven: journey.visits.length,
    parking: null,
  };
}
