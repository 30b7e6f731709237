/** Where one task stands, and what a person can do about it. */
import type { VisitAction } from "../../../core/actions.ts";
import { decisionEffectOf } from "../../../core/human-decision.ts";
import { ofTask } from "../../../core/identity.ts";
import { awaitedApproval, questionOf } from "../../../core/journey/evolve-decision.ts";
import type { Journey, Visit } from "../../../core/journey/state.ts";
import { outcomeOf } from "../../../core/log/from-journey.ts";
import type { Memory } from "../../../core/memory/memory.ts";
import { holdsTaskUp } from "../../../core/needs-you.ts";
import type { Proof } from "../../../core/proof/proof.ts";
import type { Outcome } from "../../../core/report.ts";
import { shortIdsOf } from "../../../core/short-ids.ts";
import { statusFields, type TaskState, type TaskStatus } from "../../../core/status.ts";
import { type Approval, approvalOf } from "./approval.ts";
import { type Decided, decidedOf } from "./decided.ts";
import type { ProjectRecords } from "./records.ts";
import { type Spend, spendOf, type TurnsUnderWay } from "./spend.ts";

export type UsedMemory = Memory["used"];

/** One visit in a task's row. `mode` is null if no agent ran. */
export interface VisitMarker {
  step: string;
  mode: UsedMemory | null;
  outcome: Outcome | null;
}

export interface TaskRow {
  id: string;
  shortId: string;
  title: string;
  state: TaskState;
  reason: string | null;
  commit: string | null;
  branch: string | null;
  proof: Proof | null;
  /** Whether it is `stopped`, or an item of what needs a person holds it up. */
  needsPerson: boolean;
  /** Whether a run ended in the middle of it, and none is going. */
  stopped: boolean;
  /** Whether a person has taken it over. */
  taken: boolean;
  /** The decisions that a person can make on it now, apart from an answer. */
  words: ("approve" | "reject" | "retry")[];
  answerable: boolean;
  /** What the agent asked, if it is parked on that. */
  question: string | null;
  approval: Approval | null;
  /** The newest commit of its work. */
  work: string | undefined;
  decided: Decided | null;
  /** Set while it waits out a usage limit. */
  asleep: { until: string; why: string } | null;
  /** Set while it is running. `since` is when the visit began, in milliseconds since 1970. */
  doing: { since: number; activity: string | null } | null;
  marks: VisitMarker[];
  /** Of all its journeys. */
  usage: Spend;
  /** The time of its last event. */
  at: string | null;
}

/** What Lineage is doing while no agent is. */
const OWN_ACTIVITIES: Partial<Record<VisitAction["kind"], string>> = {
  gate: "Lineage is testing the work",
  check: "Lineage is running the check",
  score: "Lineage is scoring the work",
  land: "Lineage is landing the work",
};

/** Returns a function that finds a task's journeys, at a cost that does not grow with the backlog. */
export function journeyFinderOf(journeys: readonly Journey[]): (status: TaskStatus) => Journey[] {
  const byId = new Map<string, Journey[]>();
  for (const journey of journeys) byId.set(journey.task.id, [...(byId.get(journey.task.id) ?? []), journey]);
  return ({ task }) => ofTask(byId.get(task.id) ?? [], task);
}

export function rowMakerOf(records: ProjectRecords): (status: TaskStatus) => TaskRow {
  const { statuses, needs, running, line, underWay } = records;
  const shortIdOf = shortIdsOf(statuses.map(({ task }) => task.id));
  const journeysOf = journeyFinderOf(records.journeys);
  const heldUp = new Set(needs.filter(holdsTaskUp).map(({ task }) => task));
  return (status) => {
    const { task, state, journey, approvable } = status;
    const visits = journey?.visits ?? [];
    const decided = decidedOf(status, records);
    const stopped = !running && !decided && state === "open" && journey?.phase === "moving";
    const awaited = journey && approvable ? awaitedApproval(journey) : undefined;
    const answer = decisionEffectOf({ type: "answered", id: "", text: "" }, status, { ticks: true });
    return {
      ...statusFields(status),
      shortId: shortIdOf(task.id),
      needsPerson: stopped || heldUp.has(task.id),
      stopped,
      taken: state === "waiting" && Boolean(journey?.taken),
      words: decisionsFor(status),
      answerable: answer.kind !== "refused",
      question: (journey && state === "parked" && questionOf(journey)) || null,
      approval: journey && awaited ? approvalOf(line, journey, awaited) : null,
      work: journey?.work?.commit,
      decided,
      asleep: visits.map(({ due }) => due).find((due) => due?.kind === "sleep") ?? null,
      doing: state === "running" ? doingOf(visits, underWay) : null,
      marks: visits.map((visit) => ({
        step: visit.step,
        mode: visit.memory?.used ?? null,
        outcome: visit.last?.type === "approved" ? "done" : outcomeOf(visit),
      })),
      usage: spendOf(
        journeysOf(status).flatMap((each) => each.visits),
        underWay,
      ),
      at: journey?.now ?? null,
    };
  };
}

function decisionsFor({ state, approvable }: TaskStatus): TaskRow["words"] {
  if (state === "parked") return approvable ? ["retry", "approve"] : ["retry"];
  return approvable ? ["approve", "reject"] : [];
}

function doingOf(visits: readonly Visit[], underWay: TurnsUnderWay): TaskRow["doing"] {
  const visit = visits.findLast(({ due }) => due) ?? visits.at(-1);
  if (!visit || visit.verdict) return null;
  const activity = underWay.get(visit)?.activity ?? (visit.due && OWN_ACTIVITIES[visit.due.kind]);
  return { since: Date.parse(visit.startedAt), activity: activity ?? null };
}
