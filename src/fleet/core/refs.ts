/** Which of the remote's refs carry a task from worker to worker. */

import type { Journey, Visit } from "../../core/journey/state.ts";
import { approachesAt, type Line } from "../../core/line.ts";
import { awaitsMerge, proposalsOf } from "../../core/proposal/proposal.ts";
import { branchOf, type NamedTask, refNameOf, type Work } from "../../core/task.ts";

export const FLEET_REFS = "refs/lineage/";

const KINDS = ["leases", "work", "proposed", "queued"] as const;

/** A task's ref that only the fleet reads, such as refs/lineage/leases/login. */
export function fleetRef(kind: (typeof KINDS)[number], task: NamedTask): string {
  return `${FLEET_REFS}${kind}/${refNameOf(task)}`;
}

export function fleetRefs(task: NamedTask): string[] {
  return KINDS.map((kind) => fleetRef(kind, task));
}

export function branchRef(task: NamedTask, approach?: string): string {
  return `refs/heads/${branchOf(task, approach)}`;
}

/**
 * The ref that carries the unfinished work. That is the task's branch until the task makes a proposal. From then on
 * a person may merge the branch at any time, so the work goes by a separate ref.
 */
export function workRef({ task, visits }: Journey, approach?: string): string {
  const apart = approach === undefined && proposalsOf(visits).length > 0;
  return apart ? fleetRef("work", task) : branchRef(task, approach);
}

/** Every approach that the task has taken, or that the line may give it. */
export function approachesOf(line: Line, { visits }: Journey): string[] {
  const ahead = line.flatMap(approachesAt).map(({ name }) => name);
  return [...new Set([...ahead, ...visits.flatMap(({ approach }) => approach ?? [])])];
}

/** The refs that the task no longer needs. A race that nobody won keeps its branches, which the park's reason names. */
export function obsoleteRefs(line: Line, journey: Journey): string[] {
  const { task, phase, visits } = journey;
  const approaches = approachesOf(line, journey).map((approach) => branchRef(task, approach));
  if (phase === "landed") {
    // A proposal's branch is a person's to delete: they may have added to it.
    const branch = proposalsOf(visits).length > 0 ? [] : [branchRef(task)];
    return [...fleetRefs(task), ...branch, ...approaches];
  }
  const isRaceOver = awaitsMerge(journey) || (phase === "parked" && openRace(journey).length === 0);
  return [fleetRef("queued", task), ...(isRaceOver ? approaches : [])];
}

/** The approaches of the newest race, unless one of them has won. */
function openRace({ visits, winners }: Journey): Visit[] {
  const last = visits.findLast(({ approach }) => approach !== undefined);
  const race = visits.filter(({ round }) => round === last?.round);
  return race.some(({ number }) => winners.includes(number)) ? [] : race;
}

/** The branches that another clone needs in order to continue a journey, apart from a proposal's. */
export function begunBranches(journey: Journey): { branch: string; work: Work }[] {
  const own = proposalsOf(journey.visits).length > 0 ? [] : [{ approach: undefined, work: journey.work }];
  return [...own, ...openRace(journey)].flatMap(({ approach, work }) =>
    work ? [{ branch: branchOf(journey.task, approach), work }] : [],
  );
}

/** Where the branch of a task with a proposal should point: the proposal, or any newer work. Null for other tasks. */
export function proposalBranchTip({ visits, work, phase }: Journey): string | null {
  const proposal = proposalsOf(visits).at(-1);
  if (!proposal || !work || phase === "landed") return null;
  return proposal.work.commit === work.commit ? proposal.commit : work.commit;
}
