/**
 * The part of the fold that applies what a person decided. A decision that no longer applies changes nothing: the
 * inbox may deliver it late, or twice.
 */
import type { EventOf, HumanDecision } from "../events.ts";
import { isReview, waitsForPerson } from "../steps/kinds.ts";
import { isOutdated, needsSteering } from "./answers.ts";
import { withoutDueActions, withVisit } from "./evolve-visit.ts";
import { type Journey, reportsOf, type Visit } from "./state.ts";

/** The visit at which the task waits for a person's approval, if it does. */
export function awaitedApproval(journey: Journey): Visit | undefined {
  const visit = journey.visits.at(-1);
  const waits = journey.phase === "moving" && visit && waitsForPerson(visit.kind) && !visit.verdict;
  return waits && !isOutdated(journey) && !journey.handedBack ? visit : undefined;
}

/** What the agent asked, if the task is parked on that. */
export function questionOf({ phase, parking, visits }: Journey): string | undefined {
  const visit = visits.at(-1);
  const end = visit?.turns.at(-1)?.end;
  const asks = phase === "parked" && visit && end?.kind === "reported" && end.report.outcome === "blocked";
  // A journal written by 0.1 has no codes.
  return asks && (parking?.code ?? "reported") === "reported"
    ? reportsOf(visit).at(-1)?.why_stopped
    : undefined;
}

export function applyDecision(journey: Journey, event: EventOf<HumanDecision["type"]>): Journey {
  if (event.type === "answered") return withAnswer(journey, event);
  if (journey.phase === "landed") return journey;
  const awaited = awaitedApproval(journey);
  switch (event.type) {
    case "taken":
      return { ...journey, taken: event.folder, held: null };
    case "submitted": {
      const standsStill = journey.taken || journey.phase === "parked" || awaited;
      // A journey that was begun for the submission has done nothing yet.
      if (!standsStill && (journey.prepared || journey.due || journey.visits.length > 0)) return journey;
      const people = [...new Set([...journey.people, ...event.people])];
      return { ...handBack(journey), people, handedBack: { report: event.report } };
    }
    case "retried":
      return !journey.taken ? reopen(journey) : handBack(journey);
    default:
      if (event.commit !== undefined && event.commit !== journey.work?.commit) return journey;
      if (awaited) return withVisit(journey, awaited.number, { last: event });
      if (event.type === "rejected" || !journey.parking?.unchanged || journey.phase !== "parked")
        return journey;
      return {
        ...reopen(journey),
        passedGate: true,
        alreadyDone: true,
        approvedAsDoneAfter: journey.visits.length,
      };
  }
}

/** Opens a parked task again. */
export function reopen(journey: Journey): Journey {
  if (journey.phase !== "parked" || !journey.parking) return journey;
  return {
    ...journey,
    phase: "moving",
    prepared: false,
    passedGate: false,
    alreadyDone: false,
    route: journey.handedBack ? null : journey.parking.retry,
    forgiven: journey.visits.length,
    reopenedAfter: journey.visits.length,
    rewordings: 0,
    parking: null,
  };
}

function withAnswer(journey: Journey, { id, text, fromBacklog }: EventOf<"answered">): Journey {
  if (journey.answers.some((each) => each.id === id)) return journey;
  const question = questionOf(journey);
  const answers = [...journey.answers, { id, text, ...(question && { question }) }];
  // A reviewer that asked gets its answer with no visit to the builder in between.
  const last = journey.visits.at(-1);
  const isForOther = question && last && isReview(last.kind) && !needsSteering(journey);
  const answered = {
    ...journey,
    answers,
    reopens: journey.due?.kind === "park",
    rewordings: journey.rewordings + Number(fromBacklog === true),
    steered: isForOther ? answers.length : journey.steered,
  };
  return !journey.taken ? reopen(answered) : answered;
}

/** The branch may hold a person's commits, so whatever was under way is dropped. */
function handBack(journey: Journey): Journey {
  return {
    ...withoutDueActions(reopen(journey)),
    taken: null,
    held: null,
    handedBack: {},
    reopens: journey.due?.kind === "park",
    route: null,
    prepared: journey.prepared,
    passedGate: false,
    alreadyDone: false,
  };
}
