/** Nothing lands while an agent has changed the work since a judging step last passed it. */
import { type Line, type Step, stepNamed } from "../line.ts";
import { commandOf, isBuild, roleOf } from "../steps/kinds.ts";
import { changesSincePass } from "./changes.ts";
import type { Journey } from "./state.ts";

/** The first step of the line that must judge the work again before it may land. */
export function stepToJudgeAgain(line: Line, journey: Journey): Step | undefined {
  const path = passingPath(line);
  // A step ahead of the first build passes a plan, or the state that the task starts from, and not the work.
  const beforeBuild = path.slice(0, path.findIndex(({ kind }) => isBuild(kind)) + 1);
  // A check ahead of a later build may be meant to hold only there, as one that looks for a stub does.
  const midway = path.slice(0, path.findLastIndex(({ kind }) => isBuild(kind)) + 1).filter(commandOf);
  // Approving a task as already done stands for every step's pass, but a step on no way that it took has no say.
  const hasASay = (step: Step): boolean =>
    path.includes(step) || journey.visits.some((visit) => visit.step === step.name);
  return line
    .filter(
      (step) => roleOf(step.kind) === "judge" && ![...beforeBuild, ...midway].includes(step) && hasASay(step),
    )
    .find((step) => changesSincePass(journey, step.name).length > 0);
}

/** The steps that a task visits when each one passes it. */
export function passingPath(line: Line): Step[] {
  const path = new Set([line[0]]);
  for (const { next } of path) path.add((next && stepNamed(line, next.to)) ?? line[0]);
  return [...path];
}
