/** One task: its line with the path taken, and every visit of each journey. */

import type { Purpose } from "../../../core/actions.ts";
import type { Check } from "../../../core/check.ts";
import type { Landing } from "../../../core/events.ts";
import type { GateResult } from "../../../core/gate/result.ts";
import { ofTask } from "../../../core/identity.ts";
import { unheardAnswers } from "../../../core/journey/answers.ts";
import {
  type Answer,
  findingsOf,
  isLosingApproach,
  type Journey,
  type Visit,
  visitNumbered,
} from "../../../core/journey/state.ts";
import type { Line, StepKind } from "../../../core/line.ts";
import { type LoggedEntry, reportsWork } from "../../../core/log/entry.ts";
import type { ClaimCheck } from "../../../core/proof/claims.ts";
import { claimsOf, proofOf } from "../../../core/proof/of-journey.ts";
import { evidenceOf } from "../../../core/proof/of-task.ts";
import type { Proof } from "../../../core/proof/proof.ts";
import type { Finding, Report } from "../../../core/report.ts";
import type { TaskStatus } from "../../../core/status.ts";
import { isBuild, waitsForPerson } from "../../../core/steps/kinds.ts";
import { type TreeVisit, treeOf } from "../../../core/tree.ts";
import type { TurnEnd } from "../../../core/turn.ts";
import { NO_USAGE, type Usage } from "../../../core/usage.ts";
import type { CauseCode } from "../../../core/verdict.ts";
import { type Submission, submissionOf } from "./approval.ts";
import type { ProjectRecords } from "./records.ts";
import { type Spend, spendOf, type TurnsUnderWay } from "./spend.ts";
import { rowMakerOf, type TaskRow } from "./task-row.ts";

export interface TurnView {
  purpose: Purpose;
  /** Milliseconds. `to` is null while it is under way. */
  from: number;
  to: number | null;
  /** How it ended, when that was not with a report. */
  end: Exclude<TurnEnd["kind"], "reported"> | null;
  report: Report | null;
  usage: Usage;
  /** The context at its last request. */
  contextTokens: number | null;
  windowTokens: number | null;
}

export interface VisitView extends Omit<TreeVisit, "turns"> {
  usage: Spend;
  kind: StepKind;
  /** What the page needs to know of the kind, so that its script need not hold the rules of every step. */
  isBuild: boolean;
  waitsForPerson: boolean;
  /** What a person was asked to approve, if the visit waits for one. */
  submission: Submission | null;
  /** What that person decided, whether or not a run has acted on it. */
  decision: "approved" | "rejected" | null;
  /** Whether it was ended by a person's answer, rewording or taking over, and not on its merits. */
  cutShort: boolean;
  /** Whether a person did its work. */
  byHand: boolean;
  /** Whether a later build has changed the work that it left. */
  superseded: boolean;
  round: number;
  /** Whether it is an approach in a race that another approach won. */
  outrun: boolean;
  from: number;
  to: number | null;
  turns: TurnView[];
  /** The report that Lineage wrote, when the agent gave none. */
  written: Report | null;
  findings: Finding[];
  gates: GateResult[];
  /** The commands that it ran outside a gate. */
  checks: Check[];
  landings: Landing[];
}

export interface StepGraph {
  steps: { name: string; kind: StepKind; visits: number }[];
  /** `taken` counts the times that the task went this way. */
  edges: { from: string; to: string; onFail: boolean; taken: number }[];
}

export interface JourneyView {
  id: string;
  /** The time of its last event, in milliseconds since 1970. */
  now: number;
  graph: StepGraph;
  visits: VisitView[];
  usage: Spend;
  /** The commit with which it landed. */
  commit: string | null;
  proof: Proof | null;
  claims: ClaimCheck[];
  /** Oldest first. */
  answers: (Answer & { heard: boolean })[];
  /** Those who submitted work on it. */
  people: string[];
}

export interface TaskView extends TaskRow {
  description: string;
  /** The claims that Lineage ran on the same work as `proof`. */
  claims: ClaimCheck[];
  /** The line as it is now, for a task with no journey in this clone. */
  graph: StepGraph;
  /** Oldest first. A task that is done again has more than one. */
  journeys: JourneyView[];
  entries: LoggedEntry[];
}

/**
 * Finds a task by id, in the backlog or else in the journal: the work log links to tasks that have left the
 * backlog.
 */
export function statusNamed({ statuses, journeys }: ProjectRecords, id: string): TaskStatus | undefined {
  const listed = statuses.find(({ task }) => task.id === id);
  const journey = journeys.findLast(({ task }) => task.id === id);
  if (listed || !journey) return listed;
  const { task, phase, commit } = journey;
  const [state, reason] = [phase === "landed" ? "done" : "open", "It is no longer in the backlog."] as const;
  return { task, state, reason, commit, branch: null, proof: proofOf(journey), journey, approvable: false };
}

/** A task that was done twice has two commits, and its status gives only the newer. */
export function landedCommitOf(status: TaskStatus, journey: Journey | undefined): string | null {
  return journey?.commit ?? (journey?.id === status.journey?.id ? status.commit : null);
}

export function taskViewOf(records: ProjectRecords, status: TaskStatus): TaskView {
  const { statuses, journeys, entries, line } = records;
  const { description } = status.task;
  const own = ofTask(entries, status.task);
  return {
    ...rowMakerOf(records)(status),
    ...(!statuses.includes(status) && {
      needsPerson: false,
      stopped: false,
      answerable: false,
      decided: null,
    }),
    description,
    claims: evidenceOf(status, own.findLast(reportsWork)).claims,
    graph: graphOf(line, []),
    journeys: ofTask(journeys, status.task).map((journey) => journeyViewOf(records, status, journey)),
    entries: own,
  };
}

function journeyViewOf(
  { line, underWay }: ProjectRecords,
  status: TaskStatus,
  journey: Journey,
): JourneyView {
  const unheard = unheardAnswers(journey);
  const given = Math.max(0, ...journey.visits.map((visit) => (underWay.has(visit) ? visit.answersGiven : 0)));
  return {
    id: journey.id,
    now: Date.parse(journey.now),
    graph: graphOf(line, journey.visits),
    visits: treeOf(journey).map((node) => visitViewOf(journey, node, underWay)),
    usage: spendOf(journey.visits, underWay),
    commit: landedCommitOf(status, journey),
    proof: proofOf(journey),
    claims: claimsOf(journey),
    answers: journey.answers.map((answer, index) => ({
      ...answer,
      heard: index < given || !unheard.includes(answer),
    })),
    people: journey.people,
  };
}

const CUT_SHORT: readonly (CauseCode | undefined)[] = ["reworded", "steered", "taken"];

function visitViewOf(journey: Journey, node: TreeVisit, underWay: TurnsUnderWay): VisitView {
  const visit = visitNumbered(journey, node.visit);
  const { kind, round, written, gates, landings, last, verdict, work } = visit;
  const gated = new Set(gates.flatMap(({ checks }) => checks.map(({ at }) => at)));
  return {
    ...node,
    usage: spendOf([visit], underWay),
    kind,
    isBuild: isBuild(kind),
    waitsForPerson: waitsForPerson(kind),
    submission: waitsForPerson(kind) ? submissionOf(journey, visit) : null,
    decision: last?.type === "approved" || last?.type === "rejected" ? last.type : null,
    cutShort: verdict !== null && verdict.kind !== "passed" && CUT_SHORT.includes(verdict.code),
    byHand: visit.route.byHand === true,
    superseded:
      Boolean(work?.files.length) &&
      journey.visits.some(
        (later) => later.round > round && later.work?.tree !== work?.tree && isBuild(later.kind),
      ),
    round,
    outrun:
      isLosingApproach(journey, visit) &&
      journey.winners.some((won) => visitNumbered(journey, won).round >= round),
    from: Date.parse(visit.startedAt),
    to: visit.endedAt === null ? null : Date.parse(visit.endedAt),
    turns: turnsOf(visit, underWay.get(visit)?.usage),
    written,
    findings: findingsOf(visit),
    gates,
    checks: visit.checks.filter(({ at }) => !gated.has(at)),
    landings,
  };
}

function turnsOf({ turns, due, turnBegun, startedAt }: Visit, soFar = NO_USAGE): TurnView[] {
  const ended = turns.map(({ purpose, at, seconds, end, usage, ...turn }, index) => ({
    purpose,
    from: Math.max(Date.parse(at) - seconds * 1000, Date.parse(turns[index - 1]?.at ?? startedAt)),
    to: Date.parse(at),
    end: end.kind === "reported" ? null : end.kind,
    report: end.kind === "reported" ? end.report : null,
    usage,
    contextTokens: turn.contextTokens ?? null,
    windowTokens: turn.windowTokens ?? null,
  }));
  if (due?.kind !== "turn" || !turnBegun) return ended;
  const unknown = { to: null, end: null, report: null, contextTokens: null, windowTokens: null };
  return [...ended, { ...unknown, purpose: due.purpose, from: Date.parse(turnBegun), usage: soFar }];
}

type PathVisit = Pick<Visit, "step" | "kind" | "round" | "route">;

/**
 * The line as a graph, with counts of the path that the visits took. The line may have changed since, so any
 * step or edge of the path that it lacks is added.
 */
export function graphOf(line: Line, visits: readonly PathVisit[]): StepGraph {
  const path = [...new Map(visits.map((visit) => [visit.round, visit])).values()];
  const steps: StepGraph["steps"] = line.map(({ name, kind }) => ({ name, kind, visits: 0 }));
  const edges: StepGraph["edges"] = line.flatMap(({ name: from, next, onFail }) => [
    ...(next ? [{ from, to: next.to, onFail: false, taken: 0 }] : []),
    ...(onFail && onFail.to !== next?.to ? [{ from, to: onFail.to, onFail: true, taken: 0 }] : []),
  ]);
  for (const [index, { step: to, kind, route }] of path.entries()) {
    const from = path[index - 1]?.step;
    const step = steps.find(({ name }) => name === to);
    if (step) step.visits++;
    else steps.splice(steps.findIndex(({ name }) => name === from) + 1, 0, { name: to, kind, visits: 1 });
    if (from === undefined) continue;
    const edge = edges.find((each) => each.from === from && each.to === to);
    if (edge) edge.taken++;
    else edges.push({ from, to, onFail: from === to || route.sentBackBy === from, taken: 1 });
  }
  return { steps, edges };
}

/** Names a long text: a turn's prompt or output, a visit's commands or diff, or a whole task's diff. */
export interface TextQuery {
  task: string;
  part: "prompt" | "output" | "commands" | "diff";
  journey?: string;
  visit?: number;
  turn?: number;
  /** For a diff: an earlier visit, to show only what has changed since it. */
  since?: number;
}

/** Every long text that the task's page can open. */
export function textsOf({ id: task, journeys }: TaskView): TextQuery[] {
  const ofVisits = journeys.flatMap(({ id: journey, visits }) =>
    visits.flatMap(({ visit, turns, submission }): TextQuery[] => [
      ...(submission?.rejection
        ? [{ task, journey, visit, part: "diff" as const, since: submission.rejection.visit }]
        : []),
      { task, journey, visit, part: "diff" },
      { task, journey, visit, part: "commands" },
      ...turns.flatMap((_, index) =>
        (["prompt", "output"] as const).map((part) => ({ task, journey, visit, part, turn: index + 1 })),
      ),
    ]),
  );
  return ofVisits.length > 0 ? ofVisits : [{ task, part: "diff" }];
}
