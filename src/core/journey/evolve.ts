/** The fold from events to a journey. It reads no configuration, so the past always replays the same. */
import type { Event, Work } from "../events.ts";
import { edits } from "../line.ts";
import { sameWords, type Task } from "../task.ts";
import { strand } from "./machines.ts";
import { isPause, pauseReport } from "./pauses.ts";
import { beginSession, endSessionTurn, observeCache, settleSession } from "./sessions.ts";
import { awaitedApproval, type Journey, type Visit, visitNumbered } from "./state.ts";

type EventOf<Type extends Event["type"]> = Extract<Event, { type: Type }>;
type VisitEvent = Extract<Event, { visit: number }>;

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
    proved: false,
    alreadyDone: false,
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
      return { ...journey, due: null, prepared: true, work: event.work };
    case "adopted": {
      const winners =
        journey.due?.kind === "adopt" ? [...journey.winners, journey.due.winner] : journey.winners;
      return { ...journey, due: null, work: event.work, proved: true, winners };
    }
    case "parked":
      return { ...journey, phase: "parked", due: null, broken: null, entry: event.entry ?? journey.entry };
    case "held":
      return { ...journey, held: { reason: event.reason, pausesRun: event.pausesRun } };
    case "stranded":
      return strand(journey, event);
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
      return hear(journey, event);
    default:
      return evolveVisit(journey, event);
  }
}

/** What was due for the task as it used to be worded is due no more. A turn that began must still end. */
function resume(journey: Journey, task: Task): Journey {
  const resumed = { ...journey, task, held: null };
  if (sameWords(journey.task, task) || journey.visits.length === 0) return resumed;
  const visits = journey.visits.map((visit) =>
    (visit.due?.kind === "turn" && visit.turnBegun) || visit.due?.kind === "save"
      ? visit
      : { ...visit, due: null },
  );
  return { ...resumed, visits, reworded: true, alreadyDone: false };
}

/** A word that no longer applies changes nothing: the inbox may deliver it late, or twice. */
function hear(journey: Journey, event: EventOf<"approved" | "rejected" | "retried">): Journey {
  const awaited = awaitedApproval(journey);
  if (awaited && event.type !== "retried") return withVisit(journey, awaited.number, { last: event });
  if (journey.phase !== "parked" || !journey.parking) return journey;
  const alreadyDone = event.type === "approved";
  if (event.type === "rejected" || (alreadyDone && !journey.parking.unchanged)) return journey;
  return {
    ...journey,
    phase: "moving",
    prepared: false,
    proved: alreadyDone,
    alreadyDone,
    route: journey.parking.retry,
    forgiven: journey.visits.length,
    parking: null,
  };
}

function evolveVisit(journey: Journey, event: VisitEvent): Journey {
  if (event.type === "visit-started") {
    // An approach that stopped short goes on from its own work.
    const own =
      event.approach && event.route.unfinished
        ? journey.visits.findLast(({ approach }) => approach === event.approach)
        : undefined;
    return {
      ...journey,
      route: null,
      visits: [...journey.visits, beginVisit(event, own?.work ?? journey.work)],
    };
  }
  const visit = visitNumbered(journey, event.visit);
  const change = (fields: Partial<Visit>): Journey => withVisit(journey, visit.number, fields);
  switch (event.type) {
    case "handed-over":
      return change({ assignee: event.assignee });
    case "memory-chosen":
      return change({ memory: event.memory });
    case "visit-ended": {
      const { verdict, written = null, at: endedAt } = event;
      const ended = change({ verdict, written, endedAt, due: null });
      // While the task waited for a person, the base and its own branch may both have moved.
      return visit.kind === "approve" ? { ...ended, prepared: false } : ended;
    }
    case "cache-warmed":
      return change({ warmed: true });
    case "turn-started": {
      const editing = edits(visit.kind);
      return {
        ...change({ session: event.session, turnBegun: event.at, unsaved: editing }),
        sessions: beginSession(journey, visit, event),
        proved: journey.proved && !(editing && visit.approach === undefined),
      };
    }
    case "turn-ended": {
      const ended = endTurn(journey, visit, event);
      return event.work ? withWork(ended, visit, event.work) : ended;
    }
    case "surveyed":
      return change({ due: null, last: event, survey: event.survey });
    case "slept":
      return change({ due: null, last: event });
    case "checked":
    case "scored":
      return change({ due: null, last: event, checks: [...visit.checks, event.check] });
    case "gated": {
      const { gate } = event;
      const checks = [...visit.checks, ...gate.checks];
      const takenOut = [...journey.takenOut, ...gate.takenOut];
      const setAside = [...journey.setAside, ...gate.setAside];
      const gated = {
        ...change({ due: null, last: event, gates: [...visit.gates, gate], checks }),
        takenOut,
        setAside,
      };
      if (!gate.work) return gated;
      const proved = visit.approach === undefined ? gate.problems.length === 0 : journey.proved;
      return { ...withWork(gated, visit, gate.work), proved };
    }
    case "saved": {
      const setAside = [...journey.setAside, ...event.setAside];
      return {
        ...withWork(change({ due: null }), visit, event.work),
        setAside,
        takenOut: [...journey.takenOut, ...event.takenOut],
      };
    }
    case "offered":
      return { ...change({ offer: { url: event.url } }), held: { reason: event.reason, pausesRun: false } };
    case "landing-tried": {
      const { landing } = event;
      const tried = { due: null, last: event, landings: [...visit.landings, landing] };
      if (landing.kind === "landed")
        return { ...change(tried), phase: "landed", commit: landing.commit, entry: landing.entry };
      return {
        ...change({ ...tried, work: landing.work }),
        work: landing.work,
        proved: landing.kind === "overtaken" || landing.kind === "proposed",
      };
    }
  }
}

function beginVisit(event: EventOf<"visit-started">, work: Work | null): Visit {
  const { visit: number, step, kind, round, approach, assignee, route, at: startedAt } = event;
  return {
    number,
    step,
    kind,
    round,
    approach,
    assignee,
    route,
    startedAt,
    endedAt: null,
    survey: null,
    memory: null,
    session: null,
    turns: [],
    gates: [],
    landings: [],
    offer: null,
    checks: [],
    last: null,
    due: null,
    turnBegun: null,
    warmed: false,
    unsaved: false,
    work,
    verdict: null,
    written: null,
  };
}

function endTurn(journey: Journey, visit: Visit, event: EventOf<"turn-ended">): Journey {
  if (visit.due?.kind !== "turn" || visit.session === null) {
    throw new Error(`Visit ${visit.number} of task ${journey.task.id} ended a turn that it never began`);
  }
  const { purpose, start } = visit.due;
  const cache = observeCache(journey, visit, start, event.turn);
  const turn = { ...event.turn, ...cache, purpose, start, session: visit.session, at: event.at };
  const turns = [...visit.turns, turn];
  const written = isPause(turn.end) ? pauseReport({ ...visit, turns }) : null;
  return {
    ...withVisit(journey, visit.number, { due: null, last: event, warmed: true, turns, written }),
    sessions: endSessionTurn(journey, turn, visit.turnBegun ?? event.at),
  };
}

function withVisit(journey: Journey, number: number, fields: Partial<Visit>): Journey {
  return {
    ...journey,
    visits: journey.visits.with(number - 1, { ...visitNumbered(journey, number), ...fields }),
  };
}

/** An approach's work becomes the task's only when it wins. */
function withWork(journey: Journey, visit: Visit, work: Work): Journey {
  return {
    ...withVisit(journey, visit.number, { work, unsaved: false }),
    sessions: settleSession(journey, visit, work),
    work: visit.approach === undefined ? work : journey.work,
  };
}
