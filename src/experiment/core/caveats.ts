/**
 * Keeps a verdict from claiming more than was run. An unfinished experiment has none until it is settled, nor
 * has an arm that never ran as set.
 */
import { count, oneLine } from "../../core/text.ts";
import type { ArmVerdict } from "./compare.ts";
import type { Arm, ExperimentPlan, Fallback, Trial } from "./plan.ts";

/** The `asked` of a fallback to another agent. */
export const OWN_AGENT = "its own agent";

export interface ArmTrials {
  label: string;
  trials: readonly Trial[];
}

/** The varied setting within its step: "on_fail.memory". */
export function variedSetting({ vary, step }: Pick<ExperimentPlan, "vary" | "step">): string {
  return vary.slice(step.length + 1).split("=")[0] ?? "";
}

export const variesEscalation = (plan: Pick<ExperimentPlan, "vary" | "step">): boolean =>
  /^escalate(\.|$)/.test(variedSetting(plan));

/** An arm's label, less the number that tells a control from its twin. */
export const valueOfArm = ({ label }: Pick<Arm, "label">): string => label.replace(/ \(\d\)$/, "");

/** Says so when a review or a check is switched off, and no hidden test can show what it would have caught. */
export function unjudgedText({ step, bypassesJudge, judge, history }: ExperimentPlan): string | false {
  return (
    bypassesJudge === true &&
    judge === null &&
    !history &&
    `With no judge, a trial passes when it lands, so the arm without "${step}" cannot lose, whatever faults it lets through. Add --history or --judge to learn what "${step}" catches.`
  );
}

/** Whether a fallback replaced the very thing that is varied. Any other is only part of what the arm costs. */
function replacesVaried(plan: ExperimentPlan, trial: Trial, fallback: Fallback): boolean {
  const setting = variedSetting(plan);
  if (!plan.sentBack && fallback.step !== plan.step) return false;
  if (fallback.asked === OWN_AGENT) return /^(agent|model|effort)$/.test(setting);
  return (
    /^on_fail$|(^|\.)(memory|from)$/.test(setting) && !trial.modes.some((mode) => mode === fallback.asked)
  );
}

/** A way in which an arm did not run as it was set. It has a `caveat` when that is so of every trial. */
interface Lapse {
  caveat?: ArmVerdict["caveat"];
  text: string;
}

function lapsesOf(plan: ExperimentPlan, arm: ArmTrials): Lapse[] {
  const { trials } = arm;
  const name = oneLine(arm.label, 60);
  const isOff = variedSetting(plan) === "escalate" && ["none", "unset"].includes(valueOfArm(arm));
  const mayEscalate = variesEscalation(plan) && !isOff && trials.length > 0;
  if (mayEscalate && !trials.some(({ escalated }) => escalated))
    return [{ caveat: "never-escalated", text: `No trial of arm ${name} escalated.` }];

  const fallbacks = trials.flatMap(
    (trial) => trial.fallbacks.find((each) => replacesVaried(plan, trial, each)) ?? [],
  );
  if (fallbacks.length === 0) return [];
  const fell = `Arm ${name} fell back to ${[...new Set(fallbacks.map((each) => each.used))].join(" or ")}`;
  return fallbacks.length === trials.length
    ? [{ caveat: "fell-back", text: `${fell} in every trial.` }]
    : [{ text: `${fell} in ${fallbacks.length} of ${count(trials.length, "trial")}.` }];
}

export function isTested(plan: ExperimentPlan, arm: ArmTrials): boolean {
  return !unjudgedText(plan) && !lapsesOf(plan, arm).some(({ caveat }) => caveat);
}

/**
 * The verdict on two `arms`, with what limits it put first. Its `cost` and `quality` still describe the figures.
 * `settled` is whether they already support one of the two.
 */
export function withCaveats(
  verdict: ArmVerdict,
  plan: ExperimentPlan,
  arms: readonly ArmTrials[],
  { done, total, settled }: { done: number; total: number; settled: boolean },
): ArmVerdict {
  const lapses = arms.flatMap((arm) => lapsesOf(plan, arm));
  const replaced = lapses.find((lapse) => lapse.caveat)?.caveat;
  const caveat = replaced ?? (unjudgedText(plan) ? "unjudged" : undefined);
  const waiting = done < total && !settled;
  const state = settled ? "but this is settled already" : "so there is no verdict yet";
  const text = [
    ...(done < total ? [`Only ${done} of ${total} have run, ${state}.`] : []),
    ...lapses.map((each) => each.text),
    ...(replaced ? ["The figures are for what ran in its place."] : []),
    ...(caveat === "unjudged" ? ["With no judge, the pass rate says only how many tasks landed."] : []),
    `${waiting && verdict.cost !== "not-enough-data" ? "So far: " : ""}${verdict.text}`,
  ].join(" ");
  if (waiting) return { ...verdict, caveat: "unfinished", headline: "Unfinished", text };
  return caveat ? { ...verdict, caveat, headline: "Not tested", text } : { ...verdict, text };
}
