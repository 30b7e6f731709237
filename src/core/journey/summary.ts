/** What is kept of a journey whose visits are not: one that landed long ago, or one whose lines are damaged. */
import { proofOf } from "../proof/of-journey.ts";
import { unheardAnswers } from "./answers.ts";
import type { Answer, Journey } from "./state.ts";

export interface JourneySummary extends Pick<Journey, "id" | "task" | "startedAt" | "now" | "commit"> {
  /** Nothing goes on from a damaged journey. Its task stands as the work log has it, as it does in another clone. */
  phase: "landed" | "damaged";
  /** When its last visit began. */
  workedAt: string;
  /** The commit of its proof. Its entry has all the rest of that proof. */
  provedOn?: string;
  /** The answers that came too late for any session. */
  unheard?: Answer[];
}

export type KnownJourney = Journey | JourneySummary;

export function isWhole(journey: KnownJourney | undefined): journey is Journey {
  return journey !== undefined && "visits" in journey;
}

export function workedAtOf(journey: KnownJourney): string {
  return isWhole(journey) ? (journey.visits.at(-1)?.startedAt ?? journey.startedAt) : journey.workedAt;
}

export function summarise(journey: Journey): JourneySummary {
  const { id, task, startedAt, now, commit, phase } = journey;
  const [workedAt, provedOn] = [workedAtOf(journey), proofOf(journey)?.commit];
  const unheard = unheardAnswers(journey);
  return {
    id,
    task,
    startedAt,
    now,
    commit,
    workedAt,
    provedOn,
    ...(unheard.length > 0 && { unheard }),
    phase: phase === "landed" ? phase : "damaged",
  };
}
