/**
 * Decides what an experiment runs next, from its finished parts alone, so that resuming needs no other state.
 */
import {
  type ExperimentPart,
  type ExperimentPlan,
  type LeadIn,
  partsBySlot,
  type Slot,
  type SlotParts,
  type Trial,
} from "./plan.ts";
import { armOrder } from "./random.ts";

/** A part that is still to be run. */
export interface DuePart extends Slot {
  kind: ExperimentPart["kind"];
  number: number;
  arm: number;
  leadIn: number | null;
  /** The commit to land on. */
  onto: string;
}

export type NextWork = DuePart | { kind: "judge"; trial: Trial } | null;

/** Null when the experiment is finished. */
export function nextPart(plan: ExperimentPlan, parts: readonly ExperimentPart[], now: string): NextWork {
  const unjudged = parts.filter((part) => part.kind === "trial").find(({ passed }) => passed === null);
  if (unjudged) return { kind: "judge", trial: unjudged };

  const slots = partsBySlot(plan, parts);
  const index = slots.findIndex(({ paired, missed }) => !paired && !missed);
  const slot = slots[index];
  if (!slot) return null;
  const earlier = slots.slice(0, index);
  // Counting pairs, and not slots, keeps the order balanced among the tasks that reach the step.
  const order = armOrder(plan.seed, plan.arms.length, earlier.filter(({ paired }) => paired).length);
  const arm = order[slot.trials.length] ?? 0;
  const leadIn = usableLeadIn(plan, slot, arm, now);
  const landed = earlier.filter(({ round }) => plan.stacked && round === slot.round).flatMap(goodLanding);
  return {
    kind: leadIn || plan.leadIn === "none" ? "trial" : "lead-in",
    number: parts.length + 1,
    task: slot.task,
    round: slot.round,
    arm,
    leadIn: leadIn?.number ?? null,
    onto: landed.at(-1) ?? plan.commit,
  };
}

/**
 * The lead-in that this arm can start from, or undefined when a new one must run. An arm that resumes a
 * session gets a new one once the cache has expired, or it would pay for having come second or after a stop.
 */
function usableLeadIn(
  plan: ExperimentPlan,
  { leadIns, trials }: SlotParts,
  arm: number,
  now: string,
): LeadIn | undefined {
  const last = leadIns.at(-1);
  const used = trials.some(({ leadIn }) => leadIn === last?.number);
  if (!last || (used && plan.leadIn === "own")) return undefined;
  const expired = plan.arms[arm]?.inherits && last.warmUntil !== null && now > last.warmUntil;
  // Allow one such rerun for each trial, so that repeated stops do not pay for the lead-in again and again.
  return expired && (used || leadIns.length <= trials.length + 1) ? undefined : last;
}

/**
 * The commit that the next stacked task lands on, if any. One that failed the judge would fail every later
 * task too.
 */
function goodLanding({ leadIns, trials }: SlotParts): string[] {
  const commit = (trials.find(({ passed }) => passed) ?? leadIns.at(-1))?.commit;
  return commit ? [commit] : [];
}
