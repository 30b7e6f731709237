/** The table of every kind of step, and the questions that the rest of the code asks of a kind. */
import {
  type AgentKind,
  type AgentStep,
  type Assignee,
  assigneeOf,
  assigneeWith,
  isRace,
  type Line,
  type Step,
  type StepKind,
} from "../line.ts";
import { approve } from "./approve.ts";
import { build } from "./build.ts";
import { check } from "./check.ts";
import type { KindDefinition, Role, WorkedByAgent, WorkedWithoutAgent } from "./definition.ts";
import { land } from "./land.ts";
import { plan } from "./plan.ts";
import { race } from "./race.ts";
import { review } from "./review.ts";

/** In the order in which messages and the reference list them. */
const KINDS: { [Kind in StepKind]: KindDefinition<Kind> } = {
  plan,
  build,
  review,
  check,
  approve,
  race,
  land,
};

export const STEP_KINDS = Object.keys(KINDS) as [StepKind, ...StepKind[]];

/** Call its decisions only with a step of that kind: the compiler cannot tie the two together. */
export function definitionOf(kind: AgentKind): WorkedByAgent<AgentKind>;
export function definitionOf(kind: StepKind): WorkedByAgent<AgentKind> | WorkedWithoutAgent<StepKind>;
export function definitionOf(kind: StepKind): unknown {
  return KINDS[kind];
}

export function roleOf(kind: StepKind): Role {
  return KINDS[kind].role;
}

export function isAgentKind(kind: StepKind): kind is AgentKind {
  return KINDS[kind].workedBy === "agent";
}

export function isAgentStep(step: Step): step is AgentStep {
  return isAgentKind(step.kind);
}

/** Whether the step's agent may change the worktree. */
export function edits(kind: StepKind): boolean {
  return isBuild(kind) || lands(kind);
}

/** Whether the step's agent does the task itself. */
export function isBuild(kind: StepKind): boolean {
  return isAgentKind(kind) && roleOf(kind) === "build";
}

/** Whether an agent judges the work there. */
export function isReview(kind: StepKind): boolean {
  return isAgentKind(kind) && roleOf(kind) === "judge";
}

/** Whether the step puts the work on the base. */
export function lands(kind: StepKind): boolean {
  return roleOf(kind) === "land";
}

/** Whether a visit waits there until a person approves or rejects the work. */
export function waitsForPerson(kind: StepKind): boolean {
  return KINDS[kind].workedBy === "person";
}

/** The step's own shell command, such as a check's `run` or a race's `score`. */
export function commandOf(step: Step): string | undefined {
  const setting = KINDS[step.kind].commandSetting;
  return setting && Reflect.get(step, setting);
}

/** The step with another value in place of its command, if it has one. */
export function withCommand(step: Step, command: string): Step {
  const setting = KINDS[step.kind].commandSetting;
  return setting && commandOf(step) !== undefined ? { ...step, [setting]: command } : step;
}

/** The commands with which a line judges work. */
export function commandsOn(line: Line): string[] {
  return line.flatMap((step) => commandOf(step) ?? []);
}

/** All who may work a visit of a line, fallbacks and escalations included. */
export function assigneesOn(line: Line): Assignee[] {
  return line
    .filter(isAgentStep)
    .flatMap((step) => [
      ...(isRace(step) ? step.approaches.map(({ name }) => assigneeOf(step, name)) : [step]),
      ...(step.escalate ? [assigneeWith(step, step.escalate)] : []),
      ...(step.fallback ? [step.fallback] : []),
    ]);
}

/** The names of all the agents that a line may call. */
export function agentsOn(line: Line): string[] {
  return [...new Set(assigneesOn(line).map(({ agent }) => agent))];
}
