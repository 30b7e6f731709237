/** An experiment's report: a fold over its plan and its parts. It is also what `--json` prints. */
import { NO_USAGE, sumUsage, totalTokens, type Usage } from "../../core/usage.ts";
import { withCaveats } from "./caveats.ts";
import { type ArmComparison, compare, type Pair, type TaskFigures } from "./compare.ts";
import {
  type ExperimentPart,
  type ExperimentPlan,
  type Fallback,
  partsBySlot,
  type SlotParts,
  type Trial,
} from "./plan.ts";
import { mean, sum } from "./statistics.ts";

/** Means over the paired tasks, from the varied step on. They are null with no pair, and `usd` when unpriced. */
export interface ArmReport {
  label: string;
  trials: number;
  usd: number | null;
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
  /** Turns that reported no usage, and are counted as free. 0 when the arm is unpriced anyway. */
  untold_turns: number;
}

export interface ExperimentReport {
  vary: string;
  step: string;
  commit: string;
  judge: string | null;
  repeat: number;
  margin: number;
  seed: number;
  lead_in: ExperimentPlan["leadIn"];
  sent_back: boolean;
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
  /** All that was spent, each turn once. */
  usage: Usage;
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
    usd: meanOf(outcomes.map(({ usd }) => usd)),
    pass_rate: meanOf(outcomes.map(({ passed }) => passed)),
    reviews: meanOf(outcomes.map(({ reviews }) => reviews)),
    seconds: meanOf(outcomes.map(({ seconds }) => seconds)),
    first_cache_read: sent > 0 ? sum(firsts.map(({ cacheRead }) => cacheRead)) / sent : null,
    modes,
    fallbacks: fallbacksIn(trials),
    paused: trials.filter(({ paused }) => paused).length,
    untold_turns: lacksUsage(trials) ? 0 : sum(trials.map(({ untold }) => untold)),
  };
}

function unreachedIn(
  { sentBack }: ExperimentPlan,
  { task, round, missed }: SlotParts,
): ExperimentReport["unreached"] {
  const landed = `It landed without ${sentBack ? "being sent back" : "needing the step's agent"}.`;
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
  const arms = plan.arms.map(({ label }, index) => {
    const trials = paired.flatMap((slot) => slot.trials).filter(({ arm }) => arm === index);
    return {
      label,
      trials,
      outcomes: tasks.map((id) =>
        taskFiguresOf(
          trials.filter(({ task }) => task === id),
          lacksUsage(trials),
        ),
      ),
    };
  });
  const [first, ...others] = arms;
  const pairsWith = (outcomes: readonly TaskFigures[]): Pair[] =>
    outcomes.map((outcome, index) => [first?.outcomes[index] ?? outcome, outcome]);
  const unreached = slots.flatMap((slot) => unreachedIn(plan, slot));
  const progress = { done: paired.length + unreached.length, total: slots.length };
  const comparisons = others.map((arm) => {
    const comparison = compare(first?.label ?? "", arm.label, pairsWith(arm.outcomes), margin);
    const compared = arms.filter((each) => each === first || each === arm);
    return { ...comparison, verdict: withCaveats(comparison.verdict, plan, compared, progress) };
  });
  return {
    vary,
    step,
    commit,
    judge,
    repeat,
    margin,
    seed,
    lead_in: plan.leadIn,
    sent_back: plan.sentBack,
    upgraded: plan.upgraded ?? false,
    finished: progress.done === progress.total,
    progress,
    pairs: tasks.length,
    arms: arms.map(({ label, trials, outcomes }) => armReport(label, trials, outcomes)),
    comparisons,
    lead_in_usd: meanOf(paired.flatMap(({ leadIns }) => leadIns.map(({ usage }) => usage.usd))),
    unreached,
    trials: parts
      .filter((part) => part.kind === "trial")
      .map((trial) => ({
        number: trial.number,
        task: trial.task,
        round: trial.round,
        arm: plan.arms[trial.arm]?.label ?? "",
        passed: trial.passed,
        reason: trial.reason,
        commit: trial.commit,
        usage: trial.usage,
      })),
    usage: sumUsage([...parts.map(({ usage }) => usage), underWay]),
  };
}
