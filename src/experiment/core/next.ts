/**
 * Decides what an experiment runs next, from its finished parts and those under way, so that resuming needs no
 * other state. Tasks run side by side, and one task's parts run one after another.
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
  job: number;
  arm: number;
  leadIn: number | null;
  /** The commit to land on. */
  onto: string;
}

export type NextWork = DuePart | { kind: "judge"; trial: Trial } | null;

/** A part that is running, stopped half-way or being judged. It holds its task and its job. */
export type BusyPart = Slot & Pick<ExperimentPart, "number" | "job">;

const isOpen = ({ paired, missed }: SlotParts): boolean => !paired && !missed;

/** Agents find their sessions by folder, so a task stays with the job that began it. */
function jobOf({ leadIns, trials }: SlotParts): number | undefined {
  const [first] = [...leadIns, ...trials];
  return first && (first.job ?? 0);
}

/** Null when nothing can start now. With nothing `busy`, the experiment is then finished. */
export function nextPart(
  plan: ExperimentPlan,
  parts: readonly ExperimentPart[],
  now: string,
  busy: readonly BusyPart[] = [],
): NextWork {
  const slots = partsBySlot(plan, parts);
  const busyJobs = busy.map(({ job = 0 }) => job);
  const held = new Set([...busyJobs, ...slots.filter(isOpen).map(jobOf)]);
  const freeJob = Array.from({ length: held.size + 1 }, (_, job) => job).find((job) => !held.has(job)) ?? 0;
  const isStacked = plan.stacked && !plan.history;
  const beneath = (slot: SlotParts): SlotParts[] =>
    isStacked ? slots.slice(0, slots.indexOf(slot)).filter(({ round }) => round === slot.round) : [];
  const ready = slots.filter(
    (slot) =>
      (isOpen(slot) || slot.trials.some(({ passed }) => passed === null)) &&
      !busy.some(({ task, round }) => task === slot.task && round === slot.round) &&
      !busyJobs.includes(jobOf(slot) ?? freeJob) &&
      !beneath(slot).some(isOpen),
  );
  // A begun task goes first, while its caches are warm.
  const slot = ready.find((each) => jobOf(each) !== undefined) ?? ready[0];
  if (!slot) return null;
  const unjudged = slot.trials.find(({ passed }) => passed === null);
  if (unjudged) return { kind: "judge", trial: unjudged };

  // Counting pairs, and not slots, keeps the order balanced among the tasks that reach the step.
  const pair = slots.slice(0, slots.indexOf(slot)).filter(({ missed }) => !missed).length;
  const order = armOrder(plan.seed, plan.arms.length, pair);
  const arm = order.find((each) => !slot.trials.some((trial) => trial.arm === each)) ?? 0;
  const leadIn = usableLeadIn(plan, slot, arm, now);
  return {
    kind: leadIn || plan.leadIn === "none" ? "trial" : "lead-in",
    number: Math.max(0, ...[...parts, ...busy].map(({ number }) => number)) + 1,
    job: jobOf(slot) ?? freeJob,
    task: slot.task,
    round: slot.round,
    arm,
    leadIn: leadIn?.number ?? null,
    onto: plan.history?.tasks[slot.task]?.parent ?? beneath(slot).flatMap(goodLanding).at(-1) ?? plan.commit,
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
