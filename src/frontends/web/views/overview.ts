/** The first view: what needs a person, then progress and spend. */
import type { RedBase } from "../../../core/check.ts";
import { awaitedApproval } from "../../../core/journey/evolve-decision.ts";
import { type Journey, usageOf, type Visit } from "../../../core/journey/state.ts";
import type { LoggedEntry } from "../../../core/log/entry.ts";
import { outcomeOf } from "../../../core/log/from-journey.ts";
import { openItemsOf, type StandingWait } from "../../../core/log/standing.ts";
import type { Memory } from "../../../core/memory/memory.ts";
import type { Proof } from "../../../core/proof/proof.ts";
import type { Outcome } from "../../../core/report.ts";
import { statusFields, type TaskState, type TaskStatus } from "../../../core/status.ts";
import { sumUsage, totalTokens, type Usage } from "../../../core/usage.ts";

export type UsedMemory = Memory["used"];

/** One visit in a task's row. `mode` is null if no agent ran. */
export interface VisitMarker {
  step: string;
  mode: UsedMemory | null;
  outcome: Outcome | null;
}

export interface TaskRow {
  id: string;
  title: string;
  state: TaskState;
  reason: string | null;
  commit: string | null;
  branch: string | null;
  proof: Proof | null;
  /** False for a task that only waits for other tasks. True for an open one that a run left part-way. */
  needsPerson: boolean;
  /** The decisions that a person can make on it now. */
  words: ("approve" | "reject" | "retry")[];
  /** Set while it waits out a usage limit. */
  asleep: { until: string; why: string } | null;
  marks: VisitMarker[];
  usage: Usage;
  /** The time of its last event. */
  at: string | null;
}

export interface UsageShare {
  name: string;
  visits: number;
  usage: Usage;
}

/** The totals over all visits up to `at`, which is in milliseconds since 1970. */
export interface RunningTotal {
  at: number;
  done: number;
  usd: number;
  tokens: number;
}

export interface OverviewView {
  project: string;
  running: boolean;
  /** How many human decisions wait in the inbox for a run. */
  unheard: number;
  /** What could not be read. */
  faults: string[];
  untested: boolean;
  /** What the last run stopped on, until another begins. */
  redBase: RedBase | null;
  tasks: TaskRow[];
  waits: StandingWait[];
  usage: Usage;
  totals: RunningTotal[];
  /** The 24 hours up to the newest record. */
  lastDay: { landed: number; usage: Usage };
  byStep: UsageShare[];
  byMode: UsageShare[];
}

export interface ProjectRecords
  extends Pick<OverviewView, "project" | "running" | "unheard" | "faults" | "untested" | "redBase"> {
  statuses: readonly TaskStatus[];
  journeys: readonly Journey[];
  entries: readonly LoggedEntry[];
}

const MAX_TOTALS = 240;
const DAY_MS = 86_400_000;

export function overviewViewOf(records: ProjectRecords): OverviewView {
  const { project, running, unheard, faults, untested, redBase, statuses, journeys, entries } = records;
  const visits = journeys.flatMap((journey) => journey.visits);
  const withAgent = visits.filter((visit) => visit.turns.length > 0);
  return {
    project,
    running,
    unheard,
    faults,
    untested,
    redBase,
    tasks: statuses.map((status) => rowOf(status, running)),
    waits: openItemsOf(entries).waits,
    usage: sumUsage(visits.map(usageOf)),
    totals: totalsOf(journeys),
    lastDay: lastDayOf(journeys),
    byStep: sharesOf(withAgent, (visit) => visit.step),
    byMode: sharesOf(withAgent, (visit) => visit.memory?.used ?? "fresh"),
  };
}

export function rowOf(status: TaskStatus, running: boolean): TaskRow {
  const { state, journey } = status;
  const visits = journey?.visits ?? [];
  return {
    ...statusFields(status),
    needsPerson:
      state === "parked" ||
      (state === "waiting" && status.waitsFor === undefined) ||
      (!running && isStopped(status)),
    words: decisionsFor(status),
    asleep: visits.map(({ due }) => due).find((due) => due?.kind === "sleep") ?? null,
    marks: visits.map((visit) => ({
      step: visit.step,
      mode: visit.memory?.used ?? null,
      outcome: outcomeOf(visit),
    })),
    usage: sumUsage(visits.map(usageOf)),
    at: journey?.now ?? null,
  };
}

/**
 * Whether a run ended in the middle of this task. False just after a human decision, which only awaits the
 * next run.
 */
function isStopped({ state, journey }: TaskStatus): boolean {
  if (state !== "open" || journey?.phase !== "moving") return false;
  return journey.visits.length > journey.forgiven && !awaitedApproval(journey) && !journey.alreadyDone;
}

function decisionsFor({ state, approvable }: TaskStatus): TaskRow["words"] {
  if (state === "parked") return approvable ? ["retry", "approve"] : ["retry"];
  return approvable ? ["approve", "reject"] : [];
}

function lastDayOf(journeys: readonly Journey[]): OverviewView["lastDay"] {
  const since = journeys.reduce((newest, { now }) => Math.max(newest, Date.parse(now)), 0) - DAY_MS;
  const recent = journeys.filter(({ now }) => Date.parse(now) >= since);
  const turns = recent.flatMap(({ visits }) => visits.flatMap((visit) => visit.turns));
  return {
    landed: recent.filter(({ phase }) => phase === "landed").length,
    usage: sumUsage(turns.filter(({ at }) => Date.parse(at) >= since).map(({ usage }) => usage)),
  };
}

function sharesOf(visits: readonly Visit[], nameOf: (visit: Visit) => string): UsageShare[] {
  return [...new Set(visits.map(nameOf))].map((name) => {
    const own = visits.filter((visit) => nameOf(visit) === name);
    return { name, visits: own.length, usage: sumUsage(own.map(usageOf)) };
  });
}

/** Running totals, thinned to what a chart can show. The first and the last are always kept. */
function totalsOf(journeys: readonly Journey[]): RunningTotal[] {
  const changes = journeys.flatMap(({ visits, phase }) =>
    visits.flatMap((visit) => [
      { at: Date.parse(visit.startedAt), done: 0, usd: 0, tokens: 0 },
      ...visit.turns.map(({ at, usage }) => ({
        at: Date.parse(at),
        done: 0,
        usd: usage.usd ?? 0,
        tokens: totalTokens(usage),
      })),
      ...(phase === "landed" && visit === visits.at(-1)
        ? [{ at: Date.parse(visit.endedAt ?? visit.startedAt), done: 1, usd: 0, tokens: 0 }]
        : []),
    ]),
  );
  const every = Math.ceil(changes.length / MAX_TOTALS);
  let sum: RunningTotal = { at: 0, done: 0, usd: 0, tokens: 0 };
  return changes
    .toSorted((a, b) => a.at - b.at)
    .map(({ at, done, usd, tokens }) => {
      sum = { at, done: sum.done + done, usd: sum.usd + usd, tokens: sum.tokens + tokens };
      return sum;
    })
    .filter((_, index) => index % every === 0 || index === changes.length - 1);
}
