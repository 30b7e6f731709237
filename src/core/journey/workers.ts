/** In a fleet, a session and an agent's uncommitted edits are on one worker. Stored fields call it `machine`. */
import type { Action } from "../actions.ts";
import type { Fact } from "../events.ts";
import { inherits, type Line, stepNamed } from "../line.ts";
import { isAgentStep } from "../steps/kinds.ts";
import { type Journey, type Session, sessionNamed, type Visit, visitNumbered } from "./state.ts";

/** Where the sessions of a local run are. No worker has this name. */
const LOCAL = "the machine of a local run";

const workerOf = (session: Session): string => session.machine ?? LOCAL;

/** The session that the visit's due action carries on or starts from, or whose edits it needs. */
function neededBy(journey: Journey, { due, unsaved, session, assignee }: Visit): Session | undefined {
  if (unsaved) return sessionNamed(journey, session);
  const start = due?.kind === "turn" && due.start.how !== "new" ? due.start.session : session;
  const id = due?.kind === "survey" ? (due.source ?? session) : due?.kind === "turn" ? start : null;
  const needed = sessionNamed(journey, id);
  return needed && !needed.gone && needed.assignee.agent === assignee?.agent ? needed : undefined;
}

/** The worker that has the session or the edits which the action needs. Null when any worker will do. */
export function workerNeededFor(line: Line, journey: Journey, action: Action): string | null {
  if (!("visit" in action)) return null;
  const visit = visitNumbered(journey, action.visit);
  const step = stepNamed(line, visit.step);
  const startsAnew =
    !visit.memory && step && isAgentStep(step) && !inherits(visit.route.memory ?? step.memory);
  const session = startsAnew ? undefined : neededBy(journey, visit);
  return session ? workerOf(session) : null;
}

/** The `stranded` fact that a local run must record first, if the action needs a session or edits on a fleet's worker. */
export function strandedLocally(line: Line, journey: Journey, action: Action): Fact | undefined {
  const worker = workerNeededFor(line, journey, action);
  return worker === null || worker === LOCAL ? undefined : { type: "stranded", machine: worker };
}

/** The worker that took a visit's turn, counted from 1, or is taking it. Undefined for a local run's. */
export function workerOfTurn(journey: Journey, visit: Visit, number: number): string | undefined {
  return sessionNamed(journey, visit.turns[number - 1]?.session ?? visit.session)?.machine;
}

/** Marks the lost worker's sessions as gone. A visit that was relying on one has to be decided again. */
export function withWorkerLost(journey: Journey, event: { type: "stranded"; machine: string }): Journey {
  const isThere = (session: Session | undefined): boolean =>
    session !== undefined && workerOf(session) === event.machine;
  return {
    ...journey,
    sessions: journey.sessions.map((session) => (isThere(session) ? { ...session, gone: true } : session)),
    visits: journey.visits.map((visit) =>
      visit.memory && isThere(neededBy(journey, visit))
        ? { ...visit, due: null, unsaved: false, last: event }
        : visit,
    ),
  };
}
