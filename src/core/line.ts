/** The line: the graph of steps that a task travels. `steps/` has what each kind of step does. */

/** The kinds of step that an agent works. */
export type AgentKind = "plan" | "build" | "review" | "race" | "land";
export type StepKind = AgentKind | "check" | "approve";

/** The settings that only one kind of step has. */
export interface OwnSettings {
  race: { approaches: readonly Approach[]; score?: string; prefer: "highest" | "lowest" };
  /** `retest` tests the landing commit even when the base has not moved since the gate. */
  land: { via: (typeof VIAS)[number]; retest: boolean };
  check: { run: string };
}

export const VIAS = ["merge", "branch", "pr"] as const;
export const MEMORY_MODES = ["fresh", "cold", "resume", "fork", "brief", "auto"] as const;
export const ARTIFACTS = [
  "task",
  "summary",
  "plan",
  "findings",
  "diff",
  "checks",
  "keeps",
  "commits",
  "conflicts",
] as const;

export type MemoryMode = (typeof MEMORY_MODES)[number];
export type Artifact = (typeof ARTIFACTS)[number];

/** A way from one step to another. It may override the memory of the step that it leads to. */
export interface Edge {
  to: string;
  memory?: MemoryMode;
  from?: string;
}

/** What one visit may spend, repairs included. `turns` counts requests to the model. */
export interface Budget {
  seconds: number;
  idleSeconds: number;
  turns?: number;
  usd?: number;
  contextTokens?: number;
}

/** Who does the work of a visit: an agent, with its model and effort. */
export interface Assignee {
  agent: string;
  model?: string;
  effort?: string;
}

/** One of the ways in which a race tries the task. */
export interface Approach extends Partial<Assignee> {
  name: string;
  prompt: string;
}

/** Who takes a step over, once so many of its visits have failed. */
export interface Escalation extends Partial<Assignee> {
  after: number;
}

/** The settings that every step has. */
export interface Routing {
  name: string;
  /** Null only for a step that lands, where the line ends. */
  next: Edge | null;
  onFail: Edge | null;
  maxVisits: number | null;
}

/** The settings of every step that an agent works. */
export interface SessionSettings extends Assignee {
  memory: MemoryMode;
  from?: string;
  /** Who works the step while its own agent is at a usage limit. */
  fallback?: Assignee;
  escalate?: Escalation;
  /** Liquid source that replaces the built-in agenda. */
  prompt?: string;
  reads: readonly Artifact[];
  allow: readonly string[];
  mcp: Readonly<Record<string, unknown>>;
  budget: Budget;
  repairs: number;
  /** `auto` does not resume a session that has been idle for longer. */
  maxAgeSeconds: number;
}

/** A step of the given kind, or of any kind. */
export type Step<Kind extends StepKind = StepKind> = Kind extends unknown
  ? { kind: Kind } & Routing &
      (Kind extends AgentKind ? SessionSettings : unknown) &
      (Kind extends keyof OwnSettings ? OwnSettings[Kind] : unknown)
  : never;

export type AgentStep = Step<AgentKind>;

/** A task starts at the first step. */
export type Line = readonly [Step, ...Step[]];

export const DEFAULT_BUDGET: Budget = { seconds: 3600, idleSeconds: 600 };
export const DEFAULT_REPAIRS = 2;

export function stepNamed(line: Line, name: string): Step | undefined {
  return line.find((step) => step.name === name);
}

/** Whether this mode can carry on an earlier session's conversation. */
export function inherits(mode: MemoryMode): boolean {
  return mode === "resume" || mode === "fork" || mode === "auto";
}

/** Whether the step is visited by several approaches at once. */
export function isRace(step: Step): step is Step<"race"> {
  return step.kind === "race";
}

/** Empty for a step that is no race. */
export function approachesAt(step: Step): readonly Approach[] {
  return isRace(step) ? step.approaches : [];
}

/** How the step puts work on the base. Undefined for a step that does not land, or is gone from the line. */
export function landingSettingsOf(step: Step | undefined): OwnSettings["land"] | undefined {
  return step?.kind === "land" ? step : undefined;
}

/** The `via` of each step that lands. */
export function viasOn(line: Line): OwnSettings["land"]["via"][] {
  return line.flatMap((step) => landingSettingsOf(step)?.via ?? []);
}

export function assigneeOf(step: AgentStep, approachName?: string): Assignee {
  return assigneeWith(
    step,
    approachesAt(step).find(({ name }) => name === approachName),
  );
}

/** The step's assignee, with the parts that an approach or an escalation sets in their place. */
export function assigneeWith(step: Assignee, own: Partial<Assignee> = {}): Assignee {
  const agent = own.agent ?? step.agent;
  // One agent's model means nothing to another.
  const shared = agent === step.agent ? step : undefined;
  return { agent, model: own.model ?? shared?.model, effort: own.effort ?? shared?.effort };
}
