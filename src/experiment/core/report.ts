/** An experiment's report: a fold over its plan and its parts. It is also what `--json` prints. */
import { NO_USAGE, sumUsage, totalTokens, type Usage } from "../../core/usage.ts";
import { type Advice, adviceOf } from "./advice.ts";
import { isTested, withCaveats } from "./caveats.ts";
import { type ArmComparison, compare } from "./compare.ts";
import { findingsOf, type Pair, sampleOf, type TaskFigures } from "./findings.ts";
import {
  type ExperimentPart,
  type ExperimentPlan,
  type Fallback,
  partsBySlot,
  type SlotParts,
  type Trial,
} from "./plan.ts";
import type { Seal } from "./seal.ts";
import { mean, sum } from "./statistics.ts";

/** Means over the paired tasks, from the varied step on. They are null with no pair, and `usd` when unpriced. */
export interface ArmReport {
  label: string;
  trials: number;
  usd: number | null;
  /** Tasks that are left out of `usd`, since a stop left one of their turns with no price. */
  lost_costs: number;
  pass_rate: number | null;
  reviews: number | null;
  seconds: number | null;
  /** The share of the trials' first requests that came from the cache. */
  first_cache_read: number | null;
  /** How many visits to the varied step used each memory mode. */
  modes: Record<string, number>;
  fallbacks: (Fallback & { trials: number })[];
  /** Trials that a stop or a usage limit interrupted. */
  paused: number;
  /** Trials that began after the cache of the session which they could carry on had expired. */
  cooled: number;
  /** Turns that reported no usage, and are counted as free. 0 when the arm is unpriced anyway. */
  untold_turns: number;
  /** Trials in which a stronger model took a step over. */
  escalated: number;
}

export interface TaskReport {
  id: string;
  title: string;
  /** A past task's commit, and whether its text was thin. Both are null for a task of the backlog. */
  commit: string | null;
  thin: boolean | null;
  /** For each arm in order: its judged trials, how many of them passed, and their mean cost. */
  results: { arm: string; trials: number; passed: number; usd: number | null }[];
}

export interface HistoryReport {
  /** How many of the newest commits were searched. */
  commits: number;
  /** How many of the tasks have a thin text. */
  thin: number;
  /** How many were built from a commit before their parent, as when the landing is varied. */
  built_earlier: number;
  seal: Seal;
}

export interface ExperimentReport {
  vary: string;
  /** The ready question that was asked, as a sentence. */
  question: string | null;
  /** Null unless the tasks are past tasks. */
  history: HistoryReport | null;
  step: string;
  commit: string;
  judge: string | null;
  repeat: number;
  margin: number;
  seed: number;
  lead_in: ExperimentPlan["leadIn"];
  sent_back: boolean;
  /** Whether the arms' cost and time include the lead-in's, as they do when a step is on or off. */
  whole_task: boolean;
  /** Whether Lineage was upgraded on the way, so that later trials had other prompts. */
  upgraded: boolean;
  finished: boolean;
  /** Counted in slots: tasks times repeats. */
  progress: { done: number; total: number };
  /** Tasks on which every arm has a result. Repeats do not add to them. */
  pairs: number;
  arms: ArmReport[];
  /** Each arm after the first, against the first. */
  comparisons: ArmComparison[];
  /** The mean cost of a paired task's lead-in, which is in no arm's figure. */
  lead_in_usd: number | null;
  unreached: { task: string; round: number; why: string }[];
  /** In the order in which they ran. `arm` is the label. */
  trials: (Pick<Trial, "number" | "task" | "round" | "passed" | "reason" | "commit" | "usage"> & {
    arm: string;
  })[];
  /** Every task of the plan, in its order. */
  tasks: TaskReport[];
  /** All that was spent, each turn once. */
  usage: Usage;
  advice: Advice;
}

/** Null for no values, or when one is unknown. */
function meanOf(values: readonly (number | null)[]): number | null {
  const known = values.filter((value) => value !== null);
  return known.length > 0 && known.length === values.length ? mean(known) : null;
}

/**
 * Whether an arm is unpriced because its agent never reports usage. One crashed turn among priced ones does
 * not make it so.
 */
function lacksUsage(trials: readonly Trial[]): boolean {
  return trials.some(({ untold }) => untold > 0) && trials.every(({ usage }) => usage.usd === null);
}

function taskFiguresOf(trials: readonly Trial[], unpriced: boolean): TaskFigures {
  return {
    usd: meanOf(trials.map(({ usage }) => usage.usd ?? (unpriced || totalTokens(usage) > 0 ? null : 0))),
    lostCost: trials.some(({ paused, usage }) => paused && usage.usd === null && totalTokens(usage) > 0),
    passed: mean(trials.map(({ passed }) => Number(passed))),
    reviews: mean(trials.map(({ reviews }) => reviews)),
    seconds: mean(trials.map(({ seconds }) => seconds)),
  };
}

function fallbacksIn(trials: readonly Trial[]): ArmReport["fallbacks"] {
  const kinds = new Map<string, Fallback & { trials: number }>();
  for (const { fallbacks } of trials) {
    const distinct = new Map(fallbacks.map((each) => [[each.step, each.asked, each.used].join("\n"), each]));
    for (const [key, each] of distinct)
      kinds.set(key, { ...each, trials: (kinds.get(key)?.trials ?? 0) + 1 });
  }
  return [...kinds.values()];
}

function armReport(label: string, trials: readonly Trial[], outcomes: readonly TaskFigures[]): ArmReport {
  const modes: Record<string, number> = {};
  for (const mode of trials.flatMap((trial) => trial.modes)) modes[mode] = (modes[mode] ?? 0) + 1;
  const firsts = trials.flatMap(({ firstRequest }) => firstRequest ?? []);
  const sent = sum(firsts.map(({ tokens }) => tokens));
  return {
    label,
    trials: trials.length,
    usd: meanOf(outcomes.flatMap(({ usd, lostCost }) => (lostCost ? [] : [usd]))),
    lost_costs: outcomes.filter(({ lostCost }) => lostCost).length,
    pass_rate: meanOf(outcomes.map(({ passed }) => passed)),
    reviews: meanOf(outcomes.map(({ reviews }) => reviews)),
    seconds: meanOf(outcomes.map(({ seconds }) => seconds)),
    first_cache_read: sent > 0 ? sum(firsts.map(({ cacheRead }) => cacheRead)) / sent : null,
    modes,
    fallbacks: fallbacksIn(trials),
    paused: trials.filter(({ paused }) => paused).length,
    cooled: trials.filter(({ cooled }) => cooled).length,
    untold_turns: lacksUsage(trials) ? 0 : sum(trials.map(({ untold }) => untold)),
    escalated: trials.filter(({ escalated }) => escalated).length,
  };
}

function taskReports(
  { tasks, history }: ExperimentPlan,
  judged: readonly Trial[],
  arms: readonly { label: string; unpriced: boolean }[],
): TaskReport[] {
  return tasks.map(({ id, title }) => ({
    id,
    title,
    commit: history?.tasks[id]?.commit ?? null,
    thin: history?.tasks[id]?.thin ?? null,
    results: arms.map(({ label, unpriced }, index) => {
      const own = judged.filter(({ task, arm }) => task === id && arm === index);
      const passed = own.filter((trial) => trial.passed).length;
      return { arm: label, trials: own.length, passed, usd: taskFiguresOf(own, unpriced).usd };
    }),
  }));
}

function historyReport({ history, tasks }: ExperimentPlan): HistoryReport | null {
  if (!history) return null;
  const past = tasks.flatMap(({ id }) => history.tasks[id] ?? []);
  return {
    commits: history.commits,
    thin: past.filter(({ thin }) => thin).length,
    built_earlier: past.filter(({ start, parent }) => start !== parent).length,
    seal: history.seal,
  };
}

/**
 * The tasks before the first that has trials to come. The rules hold for these at any time. They need not for
 * the rest, since quick trials finish first, and a repeat changes a task's figures.
 */
function completeTasks({ tasks }: ExperimentPlan, slots: readonly SlotParts[]): Set<string> {
  const due = new Set(slots.filter(({ paired, missed }) => !paired && !missed).map(({ task }) => task));
  const end = tasks.findIndex(({ id }) => due.has(id));
  return new Set(tasks.slice(0, end < 0 ? undefined : end).map(({ id }) => id));
}

function unreachedIn(
  { sentBack, step }: ExperimentPlan,
  { task, round, missed }: SlotParts,
): ExperimentReport["unreached"] {
  const landed = `It landed without ${sentBack ? `being sent back by "${step}"` : "needing the step's agent"}.`;
  return missed ? [{ task, round, why: missed.reason ?? landed }] : [];
}

/** `underWay` is what a stopped part has spent so far. */
export function experimentReportOf(
  plan: ExperimentPlan,
  parts: readonly ExperimentPart[],
  underWay = NO_USAGE,
): ExperimentReport {
  const { vary, step, commit, judge, repeat, margin, seed } = plan;
  const slots = partsBySlot(plan, parts);
  const paired = slots.filter((slot) => slot.paired);
  const tasks = [...new Set(paired.map(({ task }) => task))];
  const arms = plan.arms.map((arm, index) => {
    const trials = paired.flatMap((slot) => slot.trials).filter((trial) => trial.arm === index);
    const unpriced = lacksUsage(trials);
    const ofTask = (id: string): Trial[] => trials.filter(({ task }) => task === id);
    return { ...arm, trials, unpriced, outcomes: tasks.map((id) => taskFiguresOf(ofTask(id), unpriced)) };
  });
  const [first, ...others] = arms;
  if (!first) throw new Error("An experiment has no arm");
  const unreached = slots.flatMap((slot) => unreachedIn(plan, slot));
  const progress = { done: paired.length + unreached.length, total: slots.length };
  const finished = progress.done === progress.total;
  const rules = { margin, comparisons: others.length };
  const complete = completeTasks(plan, slots);
  const compared = others.map((arm) => {
    const pairs = arm.outcomes.map((outcome, index): Pair => [first.outcomes[index] ?? outcome, outcome]);
    const sample = sampleOf(pairs);
    const findings = findingsOf(sample, rules);
    const firm = findingsOf(sampleOf(pairs.filter((_, index) => complete.has(tasks[index] ?? ""))), rules);
    const tested = isTested(plan, first) && isTested(plan, arm);
    const holds = firm.cost === findings.cost && firm.quality === findings.quality;
    const winner = tested && holds && firm.winner === findings.winner ? findings.winner : null;
    const comparison = compare(first.label, arm.label, pairs, margin, others.length);
    const verdict = withCaveats(comparison.verdict, plan, [first, arm], {
      ...progress,
      settled: winner !== null,
    });
    return { arm, sample, findings: { ...findings, winner }, tested, comparison: { ...comparison, verdict } };
  });
  const rivals = compared.filter(({ tested }) => tested);
  const tried = new Set([...tasks, ...unreached.map(({ task }) => task)]).size;
  const trials = parts.filter((part) => part.kind === "trial");
  const wholeTask = plan.bypass !== undefined;
  const leadIns = wholeTask ? [] : paired.flatMap((slot) => slot.leadIns);
  const results = taskReports(
    plan,
    trials.filter(({ passed }) => passed !== null),
    arms,
  );
  return {
    vary,
    question: plan.question ?? null,
    history: historyReport(plan),
    step,
    commit,
    judge,
    repeat,
    margin,
    seed,
    lead_in: plan.leadIn,
    sent_back: plan.sentBack,
    whole_task: wholeTask,
    upgraded: plan.upgraded ?? false,
    finished,
    progress,
    pairs: tasks.length,
    arms: arms.map((arm) => armReport(arm.label, arm.trials, arm.outcomes)),
    comparisons: compared.map(({ comparison }) => comparison),
    lead_in_usd: meanOf(leadIns.map(({ usage }) => usage.usd)),
    unreached,
    trials: trials.map((trial) => ({
      number: trial.number,
      task: trial.task,
      round: trial.round,
      arm: plan.arms[trial.arm]?.label ?? "",
      passed: trial.passed,
      reason: trial.reason,
      commit: trial.commit,
      usage: trial.spent ?? trial.usage,
    })),
    tasks: results,
    usage: sumUsage([...parts.map(({ spent, usage }) => spent ?? usage), underWay]),
    advice: adviceOf({ plan, rules, first, rivals, pairs: tasks.length, tried, finished }),
  };
}
