/** The point on the line at which the arms split: the varied step, or its `on_fail` edge. */
import { inherits, type Line, type MemoryMode, type Step, stepNamed } from "../../core/line.ts";
import { isAgentStep } from "../../core/steps/kinds.ts";
import type { ExperimentPlan } from "./plan.ts";

export type Split = Pick<ExperimentPlan, "step" | "sentBack">;

export function leadInSteps(line: Line, { step, sentBack }: Split): Step[] {
  return line.slice(0, line.findIndex(({ name }) => name === step) + Number(sentBack));
}

/** The step at which a trial starts, and the memory that is asked for there. */
export function variedEntry(line: Line, split: Split): { step: Step; memory?: MemoryMode } | undefined {
  const edge = split.sentBack ? stepNamed(line, split.step)?.onFail : null;
  const step = stepNamed(line, edge?.to ?? split.step);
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
