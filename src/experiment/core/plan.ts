/** An experiment as data: what was fixed before it began, and the parts that it has run. */
import type { MemoryMode } from "../../core/line.ts";
import type { Task } from "../../core/task.ts";
import type { Usage } from "../../core/usage.ts";

export interface Arm {
  /** The value as it was typed. Arms with the same value are numbered. */
  label: string;
  /** Whether the varied step may carry on an earlier session, whose cache must then be as warm as in a run. */
  inherits: boolean;
}

export interface Plan {
  /** As it was typed: "land.memory=fresh,resume". */
  vary: string;
  step: string;
  /** The first is the one that the others are compared with. */
  arms: Arm[];
  tasks: Task[];
  repeat: number;
  judge: string | null;
  /** The files that the judge names and that only the user's checkout has. */
  judgeFiles: string[];
  /** The loss in pass rate that is still acceptable, as a share. */
  margin: number;
  seed: number;
  /** Every task is built from this commit. */
  commit: string;
  /** The steps before the varied one: there are none, or they run once for a pair, or once for each arm. */
  leadIn: "none" | "shared" | "own";
  /**
   * The setting matters only when a landing needs its agent. So that one can, each task lands on top
   * of those before it, as if all had been built side by side.
   */
  stacked: boolean;
  /** The setting is the step's `on_fail`, so the arms split only where the step first sends a task back. */
  sentBack: boolean;
}

/** One task in one round of repeats. All arms run it, and it gives at most one pair. */
export interface Slot {
  task: string;
  round: number;
}

export interface Ended extends Slot {
  /** Counts from 1 over all parts, and names the part's journal. */
  number: number;
  /** This part's alone. */
  usage: Usage;
  /** The commit that it landed on its scratch base, or else why it did not. */
  commit: string | null;
  reason: string | null;
}

/** The steps before the varied one. */
export interface LeadIn extends Ended {
  kind: "lead-in";
  reached: boolean;
  /** The commit that its trials go on from. */
  work: string | null;
  /** When the first of its sessions' caches expires. Null when none was alive at its end. */
  warmUntil: string | null;
}

export interface Fallback {
  step: string;
  /** Memory modes, or the names of agents. */
  asked: string;
  used: string;
  why: string;
}

/** One arm's journey from the varied step to the end. */
export interface Trial extends Ended {
  kind: "trial";
  arm: number;
  /** The number of the lead-in that it goes on from. */
  leadIn: number | null;
  /** It landed, and the judge agreed. Null while the judge has yet to run. */
  passed: boolean | null;
  /** Turns that ran and told no usage, such as one that crashed. */
  untold: number;
  /** Over the whole task. */
  reviews: number;
  /** Spent in turns and checks, so that neither a stop nor set-up counts. */
  seconds: number;
  /** What the visits that the setting governs used. */
  modes: MemoryMode[];
  fallbacks: Fallback[];
  /** Null for an agent that does not tell its requests apart. */
  firstRequest: { tokens: number; cacheRead: number } | null;
  /** A stop or a usage limit cut into it, which may have cooled its cache. */
  paused: boolean;
}

export type Part = LeadIn | Trial;

/** Every task comes once before any comes again, since repeats are not new tasks. */
function slotsOf({ tasks, repeat }: Plan): Slot[] {
  return Array.from({ length: repeat }, (_, index) =>
    tasks.map(({ id }) => ({ task: id, round: index + 1 })),
  ).flat();
}

export interface SlotParts extends Slot {
  leadIns: LeadIn[];
  trials: Trial[];
  /** The lead-in that ended short of the varied step, if one did. */
  missed: LeadIn | undefined;
  /** Whether every arm has its result. */
  paired: boolean;
}

export function partsBySlot(plan: Plan, parts: readonly Part[]): SlotParts[] {
  return slotsOf(plan).map((slot) => {
    const own = parts.filter(({ task, round }) => task === slot.task && round === slot.round);
    const leadIns = own.filter((part) => part.kind === "lead-in");
    const trials = own.filter((part) => part.kind === "trial");
    const paired = trials.filter(({ passed }) => passed !== null).length === plan.arms.length;
    return { ...slot, leadIns, trials, missed: leadIns.find(({ reached }) => !reached), paired };
  });
}
