/** The proof and the claims that hold for a task's work as it now is. */
import type { GateResult } from "../gate/result.ts";
import { isLosingApproach, type Journey, type Visit } from "../journey/state.ts";
import type { ClaimCheck } from "./claims.ts";
import type { Proof } from "./proof.ts";

/** Only the newest gate counts, even when it proved nothing: an older gate's answer is about older work. */
function newestGate(journey: Journey, visits: readonly Visit[]): GateResult | undefined {
  return visits
    .findLast((visit) => visit.gates.length > 0 && !isLosingApproach(journey, visit))
    ?.gates.at(-1);
}

export function proofOf(journey: Journey, visits: readonly Visit[] = journey.visits): Proof | null {
  return newestGate(journey, visits)?.proof ?? null;
}

export function claimsOf(journey: Journey, visits: readonly Visit[] = journey.visits): ClaimCheck[] {
  return newestGate(journey, visits)?.claims ?? [];
}
