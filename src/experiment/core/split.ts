/** The point on the line at which the arms split: the varied step, its `on_fail` edge, or the way past it. */
import type { Route } from "../../core/actions.ts";
import { inherits, type Line, type MemoryMode, type Step, stepNamed } from "../../core/line.ts";
import { isAgentStep } from "../../core/steps/kinds.ts";
import type { ExperimentPlan } from "./plan.ts";

export type Split = Pick<ExperimentPlan, "step" | "sentBack" | "bypass">;

/** The varied step, or the one that has its place in an arm's line that lacks it. */
function stepAtSplit(line: Line, { step, bypass }: Split): Step | undefined {
  return stepNamed(line, step) ?? (bypass === undefined ? undefined : stepNamed(line, bypass));
}

export function leadInSteps(line: Line, split: Split): Step[] {
  const at = stepAtSplit(line, split);
  return at ? line.slice(0, line.indexOf(at) + Number(split.sentBack)) : [];
}

/** Whether the varied setting governs the visit that this route leads to. */
export function isVaried({ step, sentBack }: Split, route: Route): boolean {
  return (sentBack ? route.sentBackBy : route.to) === step;
}

/** Whether a journey's first such route ends its lead-in. The answer is the same by every arm's line. */
export function beginsTrial(split: Split, route: Route): boolean {
  return isVaried(split, route) || (route.returnTo ?? route).to === split.bypass;
}

/** The step at which a trial starts, and the memory that is asked for there. */
export function variedEntry(line: Line, split: Split): { step: Step; memory?: MemoryMode } | undefined {
  const edge = split.sentBack ? stepNamed(line, split.step)?.onFail : null;
  const step = edge ? stepNamed(line, edge.to) : stepAtSplit(line, split);
  return step && { step, memory: isAgentStep(step) ? (edge?.memory ?? step.memory) : undefined };
}

/** Whether a trial's first visit may carry on a session of the lead-in, by its step's settings or an edge's. */
export function startsFromSession(line: Line, split: Split): boolean {
  const { step, memory } = variedEntry(line, split) ?? {};
  if (!step || !isAgentStep(step) || !memory) return false;
  if (split.sentBack) return inherits(memory);
  const edges = line.flatMap(({ next, onFail }) => [next, onFail]).filter((edge) => edge?.to === step.name);
  return [null, ...edges].some(
    (edge) => inherits(edge?.memory ?? memory) && (edge?.from ?? step.from) !== undefined,
  );
}
