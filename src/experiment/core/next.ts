/** What an experiment runs next. It is a fold over the finished parts, so carrying on needs no other state. */
import {
  type LeadIn,
  type Part,
  type Plan,
  partsBySlot,
  type Slot,
  type SlotParts,
  type Trial,
} from "./plan.ts";
import { armOrder } from "./random.ts";

/** A part that is still to be run. */
export interface DuePart extends Slot {
  kind: Part["kind"];
  number: number;
  arm: number;
  leadIn: number | null;
  /** The commit to land on. */
  onto: string;
}

export type Next = DuePart | { kind: "judge"; trial: Trial } | null;

/** Null when the experiment is finished. */
export function nextPart(plan: Plan, parts: readonly Part[], now: string): Next {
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

/** An arm must not pay for a cache that expired only because another arm, or a stop, came first. */
function usableLeadIn(
  plan: Plan,
  { leadIns, trials }: SlotParts,
  arm: number,
  now: string,
): LeadIn | undefined {
  const last = leadIns.at(-1);
  const used = trials.some(({ leadIn }) => leadIn === last?.number);
  if (!last || (used && plan.leadIn === "own")) return undefined;
  const cooled = plan.arms[arm]?.inherits && last.warmUntil !== null && now > last.warmUntil;
  // Stops that keep coming just after a lead-in must not have it paid for again and again.
  return cooled && (used || leadIns.length <= trials.length + 1) ? undefined : last;
}

/** A result that failed the judge is left off the stack, or it would fail every later task too. */
function goodLanding({ leadIns, trials }: SlotParts): string[] {
  const commit = (trials.find(({ passed }) => passed) ?? leadIns.at(-1))?.commit;
  return commit ? [commit] : [];
}
