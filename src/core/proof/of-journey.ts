/** The proof and the claims that hold for a task's work as it now is. */
import type { GateResult } from "../gate/result.ts";
import { isLosingApproach, type Journey, type Visit } from "../journey/state.ts";
import type { Work } from "../task.ts";
import type { ClaimCheck } from "./claims.ts";
import type { Proof } from "./proof.ts";

/** Only the newest gate counts, and only until the work changes: an older answer is about older work. */
function newestGate(journey: Journey, visits: readonly Visit[]): GateResult | undefined {
  const own = visits.filter(
    (visit) => visit.number > (journey.editedAfter ?? 0) && !isLosingApproach(journey, visit),
  );
  const index = own.findLastIndex(({ gates }) => gates.length > 0);
  const gate = own[index]?.gates.at(-1);
  const isCurrent = ({ work }: Visit): boolean => !work || !gate?.work || isSameChange(work, gate.work);
  return own.slice(index).every(isCurrent) ? gate : undefined;
}

/** Lineage's own rebase gives the same change another tree. */
function isSameChange(a: Work, b: Work): boolean {
  return a.base === b.base ? a.tree === b.tree : a.files.join("\0") === b.files.join("\0");
}

export function proofOf(journey: Journey, visits: readonly Visit[] = journey.visits): Proof | null {
  return newestGate(journey, visits)?.proof ?? null;
}

export function claimsOf(journey: Journey, visits: readonly Visit[] = journey.visits): ClaimCheck[] {
  return newestGate(journey, visits)?.claims ?? [];
}
