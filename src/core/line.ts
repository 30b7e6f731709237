/** The line: the graph of steps that a task travels. */

export const STEP_KINDS = ["plan", "build", "review", "check", "approve", "race", "land"] as const;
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

export type StepKind = (typeof STEP_KINDS)[number];
export type AgentKind = Exclude<StepKind, "check" | "approve">;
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

export interface Approach extends Partial<Assignee> {
  name: string;
  prompt: string;
}

interface Node {
  name: string;
  /** Null only for `land`, where the line ends. */
  next: Edge | null;
  onFail: Edge | null;
  maxVisits: number | null;
}

interface AgentNode extends Node, Assignee {
  memory: MemoryMode;
  from?: string;
  /** Who works the step while its own agent is at a usage limit. */
  fallback?: Assignee;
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

export interface RaceStep extends AgentNode {
  kind: "race";
  approaches: readonly Approach[];
  score?: string;
  prefer: "highest" | "lowest";
}

export const VIAS = ["merge", "branch", "pr"] as const;

export interface LandStep extends AgentNode {
  kind: "land";
  via: (typeof VIAS)[number];
  /** Whether to test the landing commit even when the base has not moved since the gate. */
  retest: boolean;
}

export type AgentStep = RaceStep | LandStep | (AgentNode & { kind: "plan" | "build" | "review" });
export type Step = AgentStep | (Node & { kind: "check"; run: string }) | (Node & { kind: "approve" });

/** A task starts at the first step. */
export type Line = readonly [Step, ...Step[]];

type KindDefaults = Pick<AgentNode, "memory" | "reads" | "maxVisits">;

const BUILD_READS = ["task", "summary", "plan", "findings"] as const;

/** A review has no limit of its own: it runs once for every build that passes. */
export const KIND_DEFAULTS: Record<AgentKind, KindDefaults> = {
  plan: { memory: "fresh", reads: ["task", "summary", "findings"], maxVisits: 4 },
  build: { memory: "auto", reads: BUILD_READS, maxVisits: 4 },
  review: { memory: "cold", reads: ["task", "diff", "checks", "keeps", "findings"], maxVisits: null },
  race: { memory: "fork", reads: BUILD_READS, maxVisits: 4 },
  land: { memory: "fresh", reads: ["task", "plan", "commits", "diff", "conflicts"], maxVisits: 4 },
};

export const DEFAULT_BUDGET: Budget = { seconds: 3600, idleSeconds: 600 };
export const DEFAULT_REPAIRS = 2;

export function stepNamed(line: Line, name: string): Step | undefined {
  return line.find((step) => step.name === name);
}

export function isAgentStep(step: Step): step is AgentStep {
  return step.kind !== "check" && step.kind !== "approve";
}

/** Whether an agent at this kind of step may change the worktree. */
export function edits(kind: StepKind): boolean {
  return kind === "build" || kind === "race" || kind === "land";
}

/** Whether this mode can carry on an earlier session's conversation. */
export function inherits(mode: MemoryMode): boolean {
  return mode === "resume" || mode === "fork" || mode === "auto";
}

export function assigneeOf(step: AgentStep, approachName?: string): Assignee {
  const approach =
    step.kind === "race" ? step.approaches.find(({ name }) => name === approachName) : undefined;
  const agent = approach?.agent ?? step.agent;
  // One agent's model means nothing to another.
  const shared = agent === step.agent ? step : undefined;
  return { agent, model: approach?.model ?? shared?.model, effort: approach?.effort ?? shared?.effort };
}

/** All who may work a visit of a line, fallbacks included. */
export function assigneesOn(line: Line): Assignee[] {
  return line
    .filter(isAgentStep)
    .flatMap((step) => [
      ...(step.kind === "race" ? step.approaches.map(({ name }) => assigneeOf(step, name)) : [step]),
      ...(step.fallback ? [step.fallback] : []),
    ]);
}

/** The names of all the agents that a line may call. */
export function agentsOn(line: Line): string[] {
  return [...new Set(assigneesOn(line).map(({ agent }) => agent))];
}

/** The commands with which a line judges work: those of its check steps, and its races' scores. */
export function commandsOn(line: Line): string[] {
  return line.flatMap((step) =>
    step.kind === "check" ? step.run : step.kind === "race" ? (step.score ?? []) : [],
  );
}
