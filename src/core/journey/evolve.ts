/** The fold from events to a journey. It reads no configuration, so the past always replays the same. */
import type { Event, EventOf } from "../events.ts";
import { hasSameText, type Task } from "../task.ts";
import { applyDecision, reopen } from "./evolve-decision.ts";
import { evolveVisit, withoutDueActions, withVisit } from "./evolve-visit.ts";
import { type Journey, visitNumbered } from "./state.ts";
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
    rewordings: 0,
    rounds: [],
    reopenedAfter: 0,
    answers: [],
    reopens: false,
    steered: 0,
    taken: null,
    handedBack: null,
    people: [],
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
    case "task-resumed": {
      const resumed = withWording({ ...journey, held: null }, event.definition);
      const isNews = resumed.reworded && !hasSameText(journey.task, event.definition);
      return isNews ? withoutDueActions(resumed) : resumed;
    }
    case "reworded": {
      const edited = withWording(journey, event.definition);
      return { ...edited, rewordings: journey.rewordings + Number(edited.reworded && !journey.reworded) };
    }
    case "routed": {
      const { route } = event;
      const beginsRound = journey.rounds.at(-1)?.visit === journey.visits.length;
      const startsOver = journey.reworded || journey.handedBack !== null || route.steered || beginsRound;
      return {
        ...journey,
        route,
        reworded: false,
        prepared: journey.prepared && journey.handedBack === null && !(beginsRound && !journey.route),
        ...(journey.reworded && { rewordedAt: event.at }),
        forgiven: startsOver ? journey.visits.length : journey.forgiven,
        ...(route.steered && { steered: journey.answers.length, alreadyDone: false }),
      };
    }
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
    case "parked": {
      const entry = event.entry ?? journey.entry;
      const parked: Journey = { ...journey, phase: "parked", due: null, broken: null, entry, reopens: false };
      return journey.reopens && !journey.taken ? reopen(parked) : parked;
    }
    case "merged":
      return {
        ...journey,
        phase: "landed",
        commit: event.commit,
        entry: event.entry,
        prepared: true,
        due: null,
        held: null,
        broken: null,
        parking: null,
        visits: journey.visits.map((visit) => ({ ...visit, due: null, unsaved: false })),
      };
    case "held": {
      const { reason, pausesRun, code } = event;
      return { ...journey, held: { reason, pausesRun, ...(code && { code }) } };
    }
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
    case "answered":
    case "taken":
    case "submitted":
      return applyDecision(journey, event);
    default:
      return evolveVisit(journey, event);
  }
}

function withWording(journey: Journey, task: Task): Journey {
  const isNews = !hasSameText(journey.task, task) && journey.visits.length > 0;
  return isNews ? { ...journey, task, reworded: true, alreadyDone: false } : { ...journey, task };
}
