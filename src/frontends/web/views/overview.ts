/** The first view: what needs a person, then progress and spend. */
import type { Journey, Visit } from "../../../core/journey/state.ts";
import { openItemsOf, type StandingWait } from "../../../core/log/standing.ts";
import { NO_USAGE, totalTokens, type Usage } from "../../../core/usage.ts";
import type { ProjectRecords } from "./records.ts";
import { type Spend, spendOf, sumSpend, type TurnsUnderWay, turnCostsOf } from "./spend.ts";
import { journeyFinderOf, rowMakerOf, type TaskRow } from "./task-row.ts";

export interface UsageShare {
  name: string;
  visits: number;
  usage: Spend;
}

/** The totals over all visits up to `at`, which is in milliseconds since 1970. */
export interface RunningTotal {
  at: number;
  done: number;
  usd: number;
  tokens: number;
}

export interface OverviewView
  extends Pick<ProjectRecords, "project" | "running" | "faults" | "untested" | "redBase" | "needs"> {
  /** How many events wait in the inbox for a run. */
  unheard: number;
  tasks: TaskRow[];
  waits: StandingWait[];
  usage: Spend;
  /** The part of `usage` that is in no row, since its tasks have left the backlog. */
  unlisted: Spend;
  totals: RunningTotal[];
  /** The 24 hours up to the last of `totals`. */
  lastDay: { landed: number; usage: Spend };
  byStep: UsageShare[];
  byMode: UsageShare[];
}

/** A visit's start, a turn's cost or a landing. */
interface Change {
  at: number;
  done: number;
  usage: Usage;
}

const MAX_TOTALS = 240;
const DAY_MS = 86_400_000;

const visitsOf = (journeys: readonly Journey[]): Visit[] => journeys.flatMap(({ visits }) => visits);

export function overviewViewOf(records: ProjectRecords): OverviewView {
  const { project, running, faults, untested, redBase, needs, statuses, journeys, underWay } = records;
  const withAgent = visitsOf(journeys).filter((visit) => visit.turns.length > 0 || underWay.has(visit));
  const listed = new Set(statuses.flatMap(journeyFinderOf(journeys)));
  const changes = changesOf(journeys, underWay);
  const sharesBy = (nameOf: (visit: Visit) => string): UsageShare[] =>
    [...new Set(withAgent.map(nameOf))].map((name) => {
      const own = withAgent.filter((visit) => nameOf(visit) === name);
      return { name, visits: own.length, usage: spendOf(own, underWay) };
    });
  return {
    project,
    running,
    unheard: records.posted.length,
    faults,
    untested,
    redBase,
    needs,
    tasks: statuses.map(rowMakerOf(records)),
    waits: openItemsOf(records.entries).waits,
    usage: spendOf(withAgent, underWay),
    unlisted: spendOf(visitsOf(journeys.filter((journey) => !listed.has(journey))), underWay),
    totals: totalsOf(changes),
    lastDay: lastDayOf(changes),
    byStep: sharesBy((visit) => visit.step),
    byMode: sharesBy((visit) => visit.memory?.used ?? "fresh"),
  };
}

/** Oldest first. A person's decision is not among them, so it moves no period. */
function changesOf(journeys: readonly Journey[], underWay: TurnsUnderWay): Change[] {
  const changes = journeys.flatMap(({ visits, phase }) =>
    visits.flatMap((visit) => [
      { at: Date.parse(visit.startedAt), done: 0, usage: NO_USAGE },
      ...turnCostsOf(visit, underWay).map((cost) => ({ ...cost, done: 0 })),
      ...(phase === "landed" && visit === visits.at(-1)
        ? [{ at: Date.parse(visit.endedAt ?? visit.startedAt), done: 1, usage: NO_USAGE }]
        : []),
    ]),
  );
  return changes.sort((a, b) => a.at - b.at);
}

function lastDayOf(changes: readonly Change[]): OverviewView["lastDay"] {
  const since = (changes.at(-1)?.at ?? 0) - DAY_MS;
  const recent = changes.filter(({ at }) => at >= since);
  return {
    landed: recent.filter(({ done }) => done).length,
    usage: sumSpend(recent.map(({ usage }) => usage)),
  };
}

/** Running totals, thinned to what a chart can show. The first and the last are always kept. */
function totalsOf(changes: readonly Change[]): RunningTotal[] {
  const every = Math.ceil(changes.length / MAX_TOTALS);
  let sum: RunningTotal = { at: 0, done: 0, usd: 0, tokens: 0 };
  return changes
    .map(({ at, done, usage }) => {
      const [usd, tokens] = [usage.usd ?? 0, totalTokens(usage)];
      sum = { at, done: sum.done + done, usd: sum.usd + usd, tokens: sum.tokens + tokens };
      return sum;
    })
    .filter((_, index) => index % every === 0 || index === changes.length - 1);
}
