/** What a kind of step must say of itself: its traits, and its own decisions within a visit. */
import type { Fact, Ruling } from "../events.ts";
import type { Journey, Visit } from "../journey/state.ts";
import type { AgentKind, Artifact, MemoryMode, Step, StepKind } from "../line.ts";
import type { Finding, Report } from "../report.ts";
import type { Cause } from "../verdict.ts";

/**
 * What a step is for. The shared rules go by this, and never by a kind's name.
 * - `plan` edits nothing, and its report is the `plan` artifact.
 * - `build` edits the work, and its report is the account of the task.
 * - `judge` passes or fails the work as it is. An agent that judges is sealed from the author's session.
 * - `land` ends the line. Its agent is called only to repair a landing.
 */
export type Role = "plan" | "build" | "judge" | "land";

export interface AtStep<Kind extends StepKind> {
  journey: Journey;
  step: Step<Kind>;
  visit: Visit;
}

/**
 * What a visit does next: some rulings, or none while it waits. A kind may also ask for a turn of its
 * agent, and the shared rules then choose the memory and keep to the budget and the limit on repairs.
 */
export type Next = Ruling[] | { turn: "work" } | { turn: "repair"; cause: Cause; findings: Finding[] };

/** The facts that answer the actions which a kind may ask for, and a person's decision at a step. */
export type Answer = Extract<
  Fact,
  { type: "gated" | "checked" | "scored" | "landing-tried" | "sent-back" | "approved" | "rejected" }
>;

interface Decisions<Kind extends StepKind> {
  role: Role;
  /** The setting that holds the command which a `check` or `score` action runs. A fleet's server is not told its value. */
  commandSetting?: keyof Step<Kind>;
  begin(at: AtStep<Kind>): Next;
  /** What follows each answer that this kind can get. Any other answer is a bug. */
  on: { [Type in Answer["type"]]?: (at: AtStep<Kind>, answer: Extract<Answer, { type: Type }>) => Next };
}

export interface WorkedByAgent<Kind extends AgentKind> extends Decisions<Kind> {
  workedBy: "agent";
  /** The name of the template in prompts/ that tells the agent its job. */
  agenda: string;
  defaults: { memory: MemoryMode; reads: readonly Artifact[]; maxVisits: number | null };
  afterReport(at: AtStep<Kind>, report: Report): Ruling[];
}

export type WorkedWithoutAgent<Kind extends StepKind> = Decisions<Kind> &
  ({ workedBy: "person" } | { workedBy: "command"; commandSetting: keyof Step<Kind> });

export type KindDefinition<Kind extends StepKind> = Kind extends AgentKind
  ? WorkedByAgent<Kind>
  : WorkedWithoutAgent<Kind>;
