/** The part of the fold that keeps each visit. */
import type { Event, EventOf } from "../events.ts";
import { edits, waitsForPerson } from "../steps/kinds.ts";
import type { Work } from "../task.ts";
import { needsSteering } from "./answers.ts";
import { isPause, pauseReport } from "./pauses.ts";
import { beginSession, endSessionTurn, observeCache, withWorkSeen } from "./sessions.ts";
import { type Journey, type Visit, visitNumbered } from "./state.ts";

export function evolveVisit(journey: Journey, event: Extract<Event, { visit: number }>): Journey {
  if (event.type === "visit-started") {
    // An approach that stopped short goes on from its own work.
    const own =
      event.approach && event.route.unfinished
        ? journey.visits.findLast(({ approach }) => approach === event.approach)
        : undefined;
    const begun = beginVisit(event, own?.work ?? journey.work);
    const submitted = event.route.byHand && {
      written: journey.handedBack?.report ?? null,
      answersHeard: journey.answers.length,
      // Nobody knows what the person kept, so all of the work counts as changed.
      changedFrom: journey.work && {
        base: journey.work.base,
        commit: journey.work.base,
        tree: "",
        files: [],
      },
    };
    return {
      ...journey,
      route: null,
      handedBack: null,
      visits: [...journey.visits, { ...begun, ...submitted }],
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
      const { verdict, written = visit.route.byHand ? visit.written : null, at: endedAt } = event;
      const ended = change({ verdict, written, endedAt, due: null });
      // While a person had the task, the base and its own branch may both have moved.
      return waitsForPerson(visit.kind) ? { ...ended, prepared: false } : ended;
    }
    case "cache-warmed":
      return change({ warmed: true });
    case "turn-started": {
      const editing = edits(visit.kind);
      const changedFrom = visit.changedFrom ?? (editing ? visit.work : null);
      const { session, at: turnBegun, answers: answersGiven = 0 } = event;
      return {
        ...change({ session, turnBegun, unsaved: editing, changedFrom, answersGiven }),
        sessions: beginSession(journey, visit, event),
        passedGate: journey.passedGate && !(editing && visit.approach === undefined),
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
        ...change({
          due: null,
          last: event,
          gates: [...visit.gates, { ...gate, afterTurn: visit.turns.length }],
          checks,
        }),
        takenOut,
        setAside,
      };
      if (!gate.work) return gated;
      const passedGate = visit.approach === undefined ? gate.problems.length === 0 : journey.passedGate;
      return { ...withWork(gated, visit, gate.work), passedGate };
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
      // A person spoke while it was being published, so it goes back, and is offered again later.
      if (journey.reworded || needsSteering(journey)) return change({ offer: { url: event.url }, due: null });
      return {
        ...change({ offer: { url: event.url } }),
        held: { reason: event.reason, pausesRun: false, code: event.code ?? "offered" },
      };
    case "sent-back": {
      const { url, items, limit } = event;
      const rounds = [...journey.rounds, { visit: visit.number, url, items, limit }];
      return { ...change({ due: null, last: event, offer: { url } }), rounds };
    }
    case "landing-tried": {
      const { landing } = event;
      const tried = { due: null, last: event, landings: [...visit.landings, landing] };
      if (landing.kind === "landed")
        return {
          ...change(tried),
          phase: "landed",
          commit: landing.commit,
          entry: landing.entry,
          taken: null,
        };
      const freeRepairs =
        (visit.freeRepairs ?? 0) + Number(landing.kind === "conflict" && visit.memory !== null);
      return {
        ...change({ ...tried, work: landing.work, freeRepairs }),
        work: landing.work,
        passedGate: landing.kind !== "conflict" && landing.kind !== "red",
      };
    }
  }
}

function beginVisit(event: EventOf<"visit-started">, work: Work | null): Visit {
  const {
    visit: number,
    step,
    kind,
    round,
    approach,
    approachPrompt,
    assignee,
    route,
    at: startedAt,
  } = event;
  return {
    number,
    step,
    kind,
    round,
    approach,
    approachPrompt,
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
    answersGiven: 0,
    answersHeard: 0,
    warmed: false,
    unsaved: false,
    work,
    changedFrom: null,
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
  // A turn that was stopped before the model answered may not have saved its prompt, and a wrap-up gets no answers.
  const wasHeard = purpose !== "wrap-up" && !(isPause(turn.end) && turn.requests === 0);
  const heard = wasHeard ? { answersHeard: visit.answersGiven } : {};
  return {
    ...withVisit(journey, visit.number, { due: null, last: event, warmed: true, turns, written, ...heard }),
    sessions: endSessionTurn(journey, turn, visit.turnBegun ?? event.at).map((session) =>
      session.id === turn.session ? { ...session, ...heard } : session,
    ),
  };
}

/** Drops the visits' due actions, but for a turn that has begun and the saving of edits. None may be under way. */
export function withoutDueActions(journey: Journey): Journey {
  const stays = ({ due, turnBegun }: Visit): boolean =>
    due?.kind === "save" || (due?.kind === "turn" && turnBegun !== null);
  return {
    ...journey,
    visits: journey.visits.map((visit) => (stays(visit) ? visit : { ...visit, due: null })),
  };
}

export function withVisit(journey: Journey, number: number, fields: Partial<Visit>): Journey {
  return {
    ...journey,
    visits: journey.visits.with(number - 1, { ...visitNumbered(journey, number), ...fields }),
  };
}

/** An approach's work becomes the task's only when it wins. */
function withWork(journey: Journey, visit: Visit, work: Work): Journey {
  const changedFrom = visit.changedFrom?.tree === work.tree ? null : visit.changedFrom;
  return {
    ...withVisit(journey, visit.number, { work, changedFrom, unsaved: false }),
    sessions: withWorkSeen(journey, visit, work),
    work: visit.approach === undefined ? work : journey.work,
  };
}
