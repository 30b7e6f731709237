/** What this repository's own journal says of an agent, in place of the published figures. */
import { secondsBetween } from "../journey/sessions.ts";
import { type Journey, requestsOf } from "../journey/state.ts";
import { USUAL_FRESH_START } from "./choose.ts";
import type { Experience } from "./memory.ts";

export const RECENT_JOURNEYS = 20;
const RECENT_RESUMES = 3;
/** Misses are forgotten in time, or an agent that is never resumed could never prove itself again. */
const MISS_LIFETIME_SECONDS = 86_400;

function median(values: readonly number[]): number | undefined {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

export function experienceOf(
  journeys: readonly Journey[],
  agent: string,
  step: string,
  now: string,
): Experience {
  const visits = journeys
    .slice(-RECENT_JOURNEYS)
    .flatMap((journey) => journey.visits)
    .filter((visit) => visit.assignee?.agent === agent);
  const atStep = visits.filter((visit) => visit.step === step && visit.verdict);
  const openings = atStep.flatMap((visit) => visit.turns).filter((turn) => turn.start.how === "new");
  const resumes = visits
    .flatMap((visit) => visit.turns)
    .filter((turn) => turn.expectedWarm && secondsBetween(turn.at, now) < MISS_LIFETIME_SECONDS)
    .toSorted((a, b) => a.at.localeCompare(b.at))
    .slice(-RECENT_RESUMES);
  const misses = resumes.filter((turn) => (turn.cacheHit ?? 1) < 0.5).length;
  // An agent that does not tell its requests apart says nothing of how many a visit takes.
  const counted = atStep.filter((visit) => visit.turns.some((turn) => turn.firstRequest));
  return {
    fresh: {
      ...USUAL_FRESH_START,
      baseTokens:
        median(openings.flatMap((turn) => turn.firstRequest?.tokens ?? [])) ?? USUAL_FRESH_START.baseTokens,
      rereadTokens:
        median(openings.flatMap((turn) => turn.orientationTokens ?? [])) ?? USUAL_FRESH_START.rereadTokens,
    },
    pastVisits: counted.map(requestsOf).slice(-RECENT_JOURNEYS),
    cacheMisses: misses > 0 && misses * 2 >= resumes.length,
  };
}
