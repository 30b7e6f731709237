/**
 * An experiment as data: the plan that is fixed before it begins, and the parts that it runs. An arm is one
 * value of the varied setting. A part is a lead-in (a task's steps before the varied one) or a trial (one
 * arm's steps from there on). A pair is a task that has a result in every arm.
 */
import type { MemoryMode } from "../../core/line.ts";
import type { Task } from "../../core/task.ts";
import type { Usage } from "../../core/usage.ts";
import type { Seal } from "./seal.ts";

export interface Arm {
  /** The value as it was typed. Arms with the same value are numbered. */
  label: string;
  /** Whether the varied step may carry on an earlier session, whose cache must then be as warm as in a run. */
  inherits: boolean;
  /** The lines of lineage.yaml that give this arm, from `steps:` down. Null when it has them. 0.1 stored none. */
  change?: string | null;
}

/** What an experiment keeps of a past task, beside its text. */
export interface PastCommit {
  commit: string;
  parent: string;
  /** The commit that it is built from: its parent, or an earlier one when the landing is varied. */
  start: string;
  thin: boolean;
  /** The commit's tests that a result must pass. */
  passing: { file: string; name: string }[];
}

export interface ExperimentHistory {
  /** How many of the newest commits were searched. */
  commits: number;
  /** By the task's id, which is only a number, since a commit's id could lead an agent to the answer. */
  tasks: Record<string, PastCommit>;
  seal: Seal;
}

export interface ExperimentPlan {
  /** As it was typed: "land.memory=fresh,resume". */
  vary: string;
  /** The ready question that this stands for, as a sentence. */
  question?: string;
  /** Set when the tasks are past tasks. */
  history?: ExperimentHistory;
  step: string;
  /** The first is the one that the others are compared with. */
  arms: Arm[];
  tasks: Task[];
  repeat: number;
  judge: string | null;
  /** The files that the judge names and that only the user's checkout has. */
  judgeFiles: string[];
  /** The loss in pass rate that is still acceptable: 0.1 is ten points. */
  margin: number;
  seed: number;
  /** Every task is built from this commit. */
  commit: string;
  /** The steps before the varied one: there are none, or they run once for a pair, or once for each arm. */
  leadIn: "none" | "shared" | "own";
  /**
   * The varied setting matters only when a landing needs its agent, as for a conflict. To bring that about,
   * each task lands on top of those before it, as if all had been built in parallel.
   */
  stacked: boolean;
  /** The setting is the step's `on_fail`, so the arms split only where the step first sends a task back. */
  sentBack: boolean;
  /**
   * Set when the step itself is on or off: the step to which a line without it goes instead. An arm without
   * it may spend nothing after the split, so each trial's cost and time include its lead-in's.
   */
  bypass?: string;
  /** Whether that step is one that can only hold a task back, such as a review. */
  bypassesJudge?: boolean;
  /** Set once it has been carried on by another release of Lineage. */
  upgraded?: true;
}

/** One task in one round of repeats. All arms run it, and it gives at most one pair. */
export interface Slot {
  task: string;
  round: number;
}

/** What every finished part records. */
export interface PartResult extends Slot {
  /** Counts from 1 over all parts, and names the part's journal. */
  number: number;
  /** The job in whose folders it ran, from 0. 0.1 had only one, and stored none. */
  job?: number;
  /** This part's alone, unless it has `spent`. */
  usage: Usage;
  /** This part's alone. It is set on a trial whose `usage` includes its lead-in's, as with `bypass`. */
  spent?: Usage;
  /** The commit that it landed on its scratch base, or else why it did not. */
  commit: string | null;
  reason: string | null;
}

/** The steps before the varied one. */
export interface LeadIn extends PartResult {
  kind: "lead-in";
  /** Whether the task got as far as the varied step. */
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
export interface Trial extends PartResult {
  kind: "trial";
  arm: number;
  /** The number of the lead-in that it goes on from. */
  leadIn: number | null;
  /** It landed, and the judge agreed. Null while the judge has yet to run. */
  passed: boolean | null;
  /** How many turns ran and reported no usage, such as one that crashed. */
  untold: number;
  /** How many reviews the whole task had, those in its lead-in included. */
  reviews: number;
  /** Spent in turns and checks, so that neither a stop nor set-up counts. */
  seconds: number;
  /** The memory mode used by each visit that the varied setting governs. */
  modes: MemoryMode[];
  fallbacks: Fallback[];
  /** Null for an agent that reports no usage for single requests. */
  firstRequest: { tokens: number; cacheRead: number } | null;
  /** A stop or a usage limit interrupted it, so its prompt cache may have expired. */
  paused: boolean;
  /** Set when it began after its lead-in's prompt cache had expired, in an arm that may carry that session on. */
  cooled?: true;
  /** Whether a stronger model took a step over. 0.1 stored none. */
  escalated?: boolean;
}

export type ExperimentPart = LeadIn | Trial;

/** The commit that a task is built from. */
export function startOf({ history, commit }: ExperimentPlan, task: string): string {
  return history?.tasks[task]?.start ?? commit;
}

/** Every task runs once before any is repeated, since a repeat adds no pair. */
function slotsOf({ tasks, repeat }: ExperimentPlan): Slot[] {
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

export function partsBySlot(plan: ExperimentPlan, parts: readonly ExperimentPart[]): SlotParts[] {
  return slotsOf(plan).map((slot) => {
    const own = parts.filter(({ task, round }) => task === slot.task && round === slot.round);
    const leadIns = own.filter((part) => part.kind === "lead-in");
    const trials = own.filter((part) => part.kind === "trial");
    const paired = trials.filter(({ passed }) => passed !== null).length === plan.arms.length;
    return { ...slot, leadIns, trials, missed: leadIns.find(({ reached }) => !reached), paired };
  });
}

/** Tasks to add to a plan. `past` is set for a past task, whose id is given only then. */
export type NewTask = Task | (Pick<Task, "title" | "description"> & { past: PastCommit });

/** The plan with those of these tasks that it lacks, after its own. */
export function withTasks(plan: ExperimentPlan, offered: readonly NewTask[]): ExperimentPlan {
  const [tasks, commits] = [[...plan.tasks], { ...plan.history?.tasks }];
  for (const task of offered) {
    if (!("past" in task)) {
      if (!tasks.some(({ id }) => id === task.id)) tasks.push(task);
    } else if (!Object.values(commits).some(({ commit }) => commit === task.past.commit)) {
      const id = String(tasks.length + 1);
      tasks.push({ id, title: task.title, description: task.description, source: "text" });
      commits[id] = task.past;
    }
  }
  return { ...plan, tasks, ...(plan.history && { history: { ...plan.history, tasks: commits } }) };
}
