/** Keeps a verdict from claiming more than was run: an unfinished experiment has none, nor has an arm that never ran as set. */
import { count, oneLine } from "../../core/text.ts";
import type { ArmVerdict } from "./compare.ts";
import type { ExperimentPlan, Fallback, Trial } from "./plan.ts";

/** The `asked` of a fallback to another agent. */
export const OWN_AGENT = "its own agent";

export interface ArmTrials {
  label: string;
  trials: readonly Trial[];
}

/** Whether a fallback replaced the very thing that is varied. Any other is only part of what the arm costs. */
function replacesVaried({ vary, step, sentBack }: ExperimentPlan, trial: Trial, fallback: Fallback): boolean {
  const [setting = ""] = vary.slice(step.length + 1).split("=");
  if (!sentBack && fallback.step !== step) return false;
  if (fallback.asked === OWN_AGENT) return /^(agent|model|effort)$/.test(setting);
  return (
    /^on_fail$|(^|\.)(memory|from)$/.test(setting) && !trial.modes.some((mode) => mode === fallback.asked)
  );
}

/** `always` is set when no trial ran as the arm says. Null when all did. */
function fallingBackOf(
  plan: ExperimentPlan,
  { label, trials }: ArmTrials,
): { always: boolean; text: string } | null {
  const fallbacks = trials.flatMap(
    (trial) => trial.fallbacks.find((each) => replacesVaried(plan, trial, each)) ?? [],
  );
  if (fallbacks.length === 0) return null;
  const always = fallbacks.length === trials.length;
  const used = [...new Set(fallbacks.map((each) => each.used))].join(" or ");
  const often = always ? "every trial" : `${fallbacks.length} of ${count(trials.length, "trial")}`;
  return { always, text: `Arm ${oneLine(label, 60)} fell back to ${used} in ${often}.` };
}

/** The verdict on two `arms`, with what limits it put first. Its `cost` and `quality` still describe the figures. */
export function withCaveats(
  verdict: ArmVerdict,
  plan: ExperimentPlan,
  arms: readonly ArmTrials[],
  { done, total }: { done: number; total: number },
): ArmVerdict {
  const fallen = arms.flatMap((arm) => fallingBackOf(plan, arm) ?? []);
  const [unfinished, untested] = [done < total, fallen.some(({ always }) => always)];
  const text = [
    ...(unfinished ? [`Only ${done} of ${total} have run, so there is no verdict yet.`] : []),
    ...fallen.map((each) => each.text),
    ...(untested ? ["The figures are for what ran in its place."] : []),
    `${unfinished && verdict.cost !== "not-enough-data" ? "So far: " : ""}${verdict.text}`,
  ].join(" ");
  if (unfinished) return { ...verdict, caveat: "unfinished", headline: "Unfinished", text };
  return untested ? { ...verdict, caveat: "fell-back", headline: "Not tested", text } : { ...verdict, text };
}
