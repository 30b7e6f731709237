/** The place on the line where the arms part: the varied step, or the way back from it. */
import { inherits, isAgentStep, type Line, type MemoryMode, type Step, stepNamed } from "../line.ts";
import type { Plan } from "./plan.ts";

export type Parting = Pick<Plan, "step" | "sentBack">;

export function partingOf({ step, sentBack }: Parting): string {
  return sentBack ? `the first failure of "${step}"` : `"${step}"`;
}

export function leadInSteps(line: Line, { step, sentBack }: Parting): Step[] {
  return line.slice(0, line.findIndex(({ name }) => name === step) + Number(sentBack));
}

/** The step at which a trial starts, and the memory that is asked for there. */
export function variedEntry(line: Line, parting: Parting): { step: Step; memory?: MemoryMode } | undefined {
  const edge = parting.sentBack ? stepNamed(line, parting.step)?.onFail : null;
  const step = stepNamed(line, edge?.to ?? parting.step);
  return step && { step, memory: isAgentStep(step) ? (edge?.memory ?? step.memory) : undefined };
}

/** Whether a trial's first visit may carry on a session of the lead-in, by its step's settings or an edge's. */
export function startsFromSession(line: Line, parting: Parting): boolean {
  const { step, memory } = variedEntry(line, parting) ?? {};
  if (!step || !isAgentStep(step) || !memory) return false;
  if (parting.sentBack) return inherits(memory);
  const edges = line.flatMap(({ next, onFail }) => [next, onFail]).filter((edge) => edge?.to === step.name);
  return [null, ...edges].some(
    (edge) => inherits(edge?.memory ?? memory) && (edge?.from ?? step.from) !== undefined,
  );
}
