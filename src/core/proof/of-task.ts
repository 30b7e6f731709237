/** Which proof is shown for a task: its journey's in this clone, or else its newest entry's. */
import { isWhole, type KnownJourney } from "../journey/summary.ts";
import type { Entry } from "../log/entry.ts";
import type { EntryOutline } from "../log/outline.ts";
import type { TaskStatus } from "../status.ts";
import type { ClaimCheck } from "./claims.ts";
import { claimsOf, proofOf } from "./of-journey.ts";
import type { Proof } from "./proof.ts";

export interface TaskEvidence {
  proof: Proof | null;
  claims: ClaimCheck[];
}

/** `entry` is the task's newest entry that reports work. That of an unmerged proposal names its `branch`. */
export function evidenceOf(
  { task, state, journey }: Pick<TaskStatus, "task" | "state" | "journey">,
  entry: (EntryOutline & Pick<Entry, "claims">) | undefined,
): TaskEvidence {
  // A done task whose journey here did not land was finished elsewhere, or by hand.
  const isCurrent = state !== "done" || journey?.phase === "landed";
  const isOvertaken = journey && entry && entry.journey !== journey.id && entry.at > journey.now;
  if (journey && isCurrent && !isOvertaken) return { proof: proofOf(journey), claims: claimsOf(journey) };
  // Parked work is not what made a task done, and landed work is not what a reopened task asks for.
  const isOtherWork = state === "done" ? entry?.kind === "parked" : entry?.kind === "landed" && !entry.branch;
  // The title guards against a reused id.
  const fits = entry?.task?.title === task.title && !isOtherWork;
  return { proof: (fits && entry.proof) || null, claims: (fits && entry.claims) || [] };
}

/** The proof that a summarised journey had, from the entry that it landed with. An entry may cite no commit. */
export function summarisedProof(
  journey: KnownJourney | undefined,
  entry: EntryOutline | undefined,
): Proof | undefined {
  if (!journey || isWhole(journey) || entry?.kind !== "landed" || entry.journey !== journey.id)
    return undefined;
  return entry.proof && { ...entry.proof, commit: journey.provedOn ?? entry.proof.commit };
}

/** Whether the proof leaves nothing for a person to look into. */
export function isSettled({ verdict, weak }: Proof): boolean {
  return (verdict === "proved" && !weak) || verdict === "not-needed";
}
