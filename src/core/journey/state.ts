/** A task's journey, as its events leave it, and the questions that are asked of it. */
import type { Action, ParkAction, Route, Start, TaskAction, TurnAction, VisitAction } from "../actions.ts";
import type { Check } from "../check.ts";
import type { Assignment, Fact, Hold, Landing, Survey } from "../events.ts";
import type { GateResult, TakenOut } from "../gate/result.ts";
import type { AgentStep, Assignee, Line } from "../line.ts";
import type { Memory } from "../memory/memory.ts";
import type { FeedbackItem } from "../proposal/feedback.ts";
import type { Finding, Report } from "../report.ts";
import type { Task, Work } from "../task.ts";
import type { Abilities, Turn } from "../turn.ts";
import { sumUsage, type Usage } from "../usage.ts";
import type { Verdict } from "../verdict.ts";

/** All of the configuration that a journey's decisions depend on. */
export interface Rules {
  line: Line;
  abilities: Readonly<Record<string, Abilities>>;
  /** The top-level `allow`, which advice on a denial repeats. A fleet's server is not told it. */
  allow?: readonly string[];
}

/** A visit to a step that has an agent, with all that its decisions depend on. */
export interface AgentVisit {
  rules: Rules;
  journey: Journey;
  step: AgentStep;
  visit: Visit;
}

export interface TakenTurn extends Turn {
  purpose: TurnAction["purpose"];
  start: Start;
  session: string;
  at: string;
  /** The share of the inherited context that came from the cache, where that could be seen. */
  cacheHit: number | null;
  /** Whether that context should still have been cached. */
  expectedWarm: boolean;
}

export interface Visit extends Assignment {
  /** Counts from 1 within the journey. */
  number: number;
  startedAt: string;
  endedAt: string | null;
  survey: Survey | null;
  memory: Memory | null;
  session: string | null;
  turns: TakenTurn[];
  /** `afterTurn` is how many turns the visit had taken when the gate ran. */
  gates: (GateResult & { afterTurn?: number })[];
  landings: Landing[];
  /** How many conflicts were sent back to a session that the visit already had. */
  freeRepairs?: number;
  /** Set once a proposal has been put before a person. */
  offer: { url: string | null } | null;
  checks: Check[];
  /** The visit's newest fact. What is `due` next is decided from it. */
  last: Fact | null;
  due: VisitAction | null;
  /** When the agent of the due turn was started, if it was. A repeat of the turn must not start it again. */
  turnBegun: string | null;
  /** How many of the task's answers its newest turn was given, and how many have surely reached its agent. */
  answersGiven: number;
  answersHeard: number;
  /** Whether the model has answered this visit, and so has cached its context. */
  warmed: boolean;
  /** Whether the worktree may hold edits that no commit has. */
  unsaved: boolean;
  /** The work as the visit found it, or has left it. */
  work: Work | null;
  /** The work as the visit's agent found it. Set when a turn may edit, and null again if nothing proves to have changed. */
  changedFrom: Work | null;
  verdict: Verdict | null;
  /** The report that the harness wrote, when the visit did not end on the agent's own, or a person's submission. */
  written: Report | null;
}

/** An agent's own conversation. */
export interface Session {
  id: string;
  assignee: Assignee;
  startedAt: string;
  lastUsedAt: string;
  directory: string;
  /** The worker that has it, in a fleet. */
  machine?: string;
  /** The commit that its last gate left, or that it was last shown. */
  commit: string | null;
  /** What it read or wrote. Null when the agent does not tell its reads. */
  files: string[] | null;
  /** The newest visit that it took part in, or inherited. */
  lastVisit: number;
  /** The steps whose agenda it has been given, and the task as it was worded then. */
  steps: string[];
  task: Task;
  /** How many of the task's answers it has heard. */
  answersHeard?: number;
  /** Whether it can no longer be resumed or forked. */
  gone: boolean;
  model?: string;
  contextTokens?: number;
  windowTokens?: number;
  cacheTtlSeconds?: number;
  runningTotal?: Usage;
  agentSession?: string;
}

/** What a person said to a task. */
export interface Answer {
  /** The inbox may deliver an answer twice, and a person may say the same words twice. */
  id: string;
  text: string;
  /** What the agent had asked, if the task was parked on that. */
  question?: string;
}

/** One time that a pull request sent its task back. */
export interface Round {
  /** The landing's visit that it ended. */
  visit: number;
  /** The pull request. */
  url: string;
  items: FeedbackItem[];
  /** How many rounds were allowed then. */
  limit: number;
}

export interface Journey {
  id: string;
  task: Task;
  startedAt: string;
  now: string;
  phase: "moving" | "parked" | "landed";
  /** Set while a person must act before the due actions can go on. */
  held: Hold | null;
  /** Why the journey cannot go on as it is. It parks once nothing is due. */
  broken: string | null;
  prepared: boolean;
  work: Work | null;
  /** Whether `work` has passed the gate since an agent last edited it. */
  passedGate: boolean;
  /** How many visits came before the last change to the branch that no visit made. */
  editedAfter?: number;
  /** A person approved the task as already done. */
  alreadyDone: boolean;
  /** How many visits came before the newest such approval. Unlike `alreadyDone`, it outlasts a `retry`. */
  approvedAsDoneAfter: number | null;
  /** The task's text has changed, so it must start along the line again. */
  reworded: boolean;
  /** How often that has happened in hand since the task was last opened by a person. */
  rewordings: number;
  /** When it last started along the line again for that. */
  rewordedAt?: string;
  rounds: Round[];
  /** How many visits came before a person last opened it again. */
  reopenedAfter: number;
  /** Oldest first. */
  answers: Answer[];
  /** How many of the answers the task has gone back for, or need not. */
  steered: number;
  /** A person answered it or handed it back while its parking was due, so it opens again as soon as it has parked. */
  reopens: boolean;
  /** The folder in which a person has the task. Nothing is due meanwhile. */
  taken: string | null;
  /** Set from when a person hands the task back until its next visit. `report` says that they finished it. */
  handedBack: { report?: Report } | null;
  /** Those who submitted work on it, each as "Name <email>". */
  people: string[];
  route: Route | null;
  due: TaskAction | null;
  visits: Visit[];
  sessions: Session[];
  /** The visits that won a race. */
  winners: number[];
  /** How many visits came before the last `retry`, rewording or round. They count against no limit. */
  forgiven: number;
  parking: ParkAction | null;
  /** Files that were kept out of git, by where they now are. */
  setAside: string[];
  takenOut: TakenOut[];
  /** The path of the newest entry on the base. */
  entry: string | null;
  commit: string | null;
}

export function visitNumbered(journey: Journey, number: number): Visit {
  const visit = journey.visits[number - 1];
  if (!visit) throw new Error(`Task ${journey.task.id} has no visit ${number}`);
  return visit;
}

export function sessionNamed(journey: Journey, id: string | null): Session | undefined {
  return journey.sessions.find((session) => session.id === id);
}

export function dueActions(journey: Journey): Action[] {
  if (journey.held || journey.taken) return [];
  return [journey.due, ...journey.visits.map((visit) => visit.due)].filter((action) => action !== null);
}

export function usageOf(visit: Visit): Usage {
  return sumUsage(visit.turns.map((turn) => turn.usage));
}

export function requestsOf(visit: Visit): number {
  return visit.turns.reduce((sum, turn) => sum + turn.requests, 0);
}

/** Every report of the visit, oldest first: a repair's report does not repeat what the first one said. */
export function reportsOf(visit: Visit): Report[] {
  const given = visit.turns.flatMap(({ end }) => ("report" in end && end.report ? [end.report] : []));
  return visit.written ? [...given, visit.written] : given;
}

export function findingsOf(visit: Visit): Finding[] {
  return reportsOf(visit).at(-1)?.findings ?? [];
}

/** Whether the visit is an approach whose work the task did not take. */
export function isLosingApproach(journey: Journey, visit: Visit): boolean {
  if (visit.approach === undefined || journey.winners.includes(visit.number)) return false;
  const continuation = journey.visits.find(
    ({ round, approach, route }) =>
      round === visit.round + 1 && approach === visit.approach && route.unfinished,
  );
  return !continuation || isLosingApproach(journey, continuation);
}

/** The journey as if this approach had won, so that its prompts treat its own work as the task's. */
export function asSeenBy(journey: Journey, visit: Visit): Journey {
  return visit.approach === undefined ? journey : { ...journey, winners: [...journey.winners, visit.number] };
}

/** The visits that `visit` may know of: all that came before, but not the other approaches of its race. */
export function visibleTo(journey: Journey, visit: Visit): Visit[] {
  return journey.visits.filter((other) => other.round < visit.round || other === visit);
}

/** The keeps and waits that these visits close. Only those that a gate accepted count, whatever a report claims. */
export function closedBy(visits: readonly Visit[]): Report["resolves"] {
  const accepted = visits.flatMap((visit) => visit.gates).flatMap((gate) => gate.closed);
  return [...new Map(accepted.map((each) => [each.id, each])).values()];
}
