/**
 * A proposal is a task's one commit, left on its branch for a person to merge: `via: branch` or `pr`.
 * Its landing stays due meanwhile, so each run decides afresh what it needs.
 */
import type { Proposal } from "../events.ts";
import type { Journey, Visit } from "../journey/state.ts";
import type { LoggedEntry } from "../log/entry.ts";
import { reportOf } from "../report.ts";
import type { ListedTask, Sources } from "../status.ts";

export interface PullRequest {
  number: number;
  url: string;
  state: "open" | "closed" | "merged";
  /** The commit at its head. */
  commit: string;
  body: string;
}

/** Where a proposal's branch stands, here and on the host. */
export interface Whereabouts {
  baseTip: string;
  /** `work` while the branch holds the work alone. `taken` when a person has it checked out, or has committed to it. */
  local: "proposal" | "work" | "taken" | "gone";
  /** `foreign` when its tip is no commit that this journey proposed or worked on. Null when nothing is pushed. */
  remote: "own" | "foreign" | "gone" | null;
  /** Every pull request that was ever opened from the branch, newest first. */
  pulls: readonly PullRequest[];
}

export type Move =
  /** Make the commit anew, on the newest base. */
  | { kind: "rebuild" }
  /** Put the commit on its branch, and wherever else it is to be seen. */
  | { kind: "offer"; pull: PullRequest | undefined }
  | { kind: "leave"; why: "merged" | "foreign" | "taken"; pull: PullRequest | undefined }
  | { kind: "decline"; reason: string };

/** The visit's newest commit, unless a later try to make one has failed. */
export function proposalOf(visit: Visit): Proposal | undefined {
  const landing = visit.landings.at(-1);
  return landing?.kind === "proposed" ? landing : undefined;
}

export function proposalsOf(visits: readonly Visit[]): Proposal[] {
  return visits.flatMap(({ landings }) => landings).filter((landing) => landing.kind === "proposed");
}

/** Whether all that is left of the journey is for a person to merge it. */
export function isOffered(journey: Journey | undefined): boolean {
  return journey?.phase === "moving" && Boolean(journey.visits.at(-1)?.offer);
}

/** Whether it is offered, and was made and tested on this tip of the base. */
export function isOfferedOn(journey: Journey | undefined, baseTip: string): boolean {
  const visit = journey?.visits.at(-1);
  return isOffered(journey) && visit !== undefined && proposalOf(visit)?.work.base === baseTip;
}

/** The entry that shows the journey's work, as it now stands, to be among these. */
export function landedEntry(journey: Journey, entries: readonly LoggedEntry[]): LoggedEntry | undefined {
  return entries.findLast(
    (entry) =>
      entry.kind === "landed" &&
      entry.journey === journey.id &&
      !journey.visits.some(({ startedAt }) => startedAt > entry.at),
  );
}

/** A person has merged it, and no run has yet recorded that. The entry survives a squash and a rebase. */
export function isMerged(journey: Journey, onBase: readonly LoggedEntry[]): boolean {
  return (
    journey.phase === "moving" &&
    proposalsOf(journey.visits).length > 0 &&
    landedEntry(journey, onBase) !== undefined
  );
}

/** The backlog and the journal as the next run will leave them, once it has seen what was merged. */
export function withMerged(
  listed: readonly ListedTask[],
  journeys: readonly Journey[],
  onBase: readonly LoggedEntry[],
): Pick<Sources, "listed" | "journeys"> {
  const merged = new Set(journeys.filter((journey) => isMerged(journey, onBase)));
  const ids = new Set([...merged].map(({ task }) => task.id));
  return {
    listed: listed.map((task) => (ids.has(task.id) ? { ...task, done: true } : task)),
    journeys: journeys.map((each) => (merged.has(each) ? { ...each, phase: "landed", held: null } : each)),
  };
}

export function nextMove(visit: Visit, proposal: Proposal, where: Whereabouts): Move {
  const pull = pullOf(visit, where.pulls);
  if (pull?.state === "merged") return { kind: "leave", why: "merged", pull };
  if (pull?.state === "closed")
    return { kind: "decline", reason: `Its pull request was closed without being merged: ${pull.url}` };
  if (visit.offer && (where.remote ?? where.local) === "gone")
    return { kind: "decline", reason: "Its branch was deleted, and its work is not on the base" };
  if (where.remote === "foreign") return { kind: "leave", why: "foreign", pull };
  if (where.local === "taken") return { kind: "leave", why: "taken", pull };
  return proposal.work.base === where.baseTip ? { kind: "offer", pull } : { kind: "rebuild" };
}

/**
 * The open pull request, else the one in which this visit's work was judged. A visit that follows a
 * `retry` has made a commit of its own, so an earlier refusal does not bind it.
 */
function pullOf(visit: Visit, pulls: readonly PullRequest[]): PullRequest | undefined {
  const own = new Set(proposalsOf([visit]).map(({ commit }) => commit));
  return (
    pulls.find(({ state }) => state === "open") ??
    pulls.find(({ url, commit }) => url === visit.offer?.url || own.has(commit))
  );
}

/** Of the entries on tasks' branches, those that the log has neither taken in nor overruled. */
export function stillProposed(
  onBranches: readonly LoggedEntry[],
  log: readonly LoggedEntry[],
): LoggedEntry[] {
  const endings = log.filter(({ kind }) => kind === "landed" || kind === "parked");
  const landed = new Set(endings.flatMap(({ kind, journey }) => (kind === "landed" ? [journey] : [])));
  const endedAt = new Map(endings.map(({ task, at }) => [task?.id, at]));
  const standing = onBranches.filter(
    ({ kind, journey, task, at }) =>
      kind === "landed" && !landed.has(journey) && (endedAt.get(task?.id) ?? "") < at,
  );
  return [...new Map(standing.map((entry) => [entry.task?.id, entry])).values()];
}

/** What counts of a proposal before it is merged. What it closes, or claims of the code, is not yet so. */
export function keepsOf(entry: LoggedEntry): LoggedEntry[] {
  const { keep } = entry.report;
  const report = reportOf({ outcome: "done", state: "It waits to be merged.", keep });
  return keep.length === 0 ? [] : [{ ...entry, kind: "amendment", report, blobs: {} }];
}
