/**
 * Decides what a proposal needs next. A proposal is a task's single commit, left on its branch for a person
 * to merge (`via: branch` or `pr`). Its landing stays due until then, so each run decides afresh.
 */
import type { Proposal } from "../events.ts";
import { ofTask } from "../identity.ts";
import type { Journey, Visit } from "../journey/state.ts";
import { isWhole, type KnownJourney } from "../journey/summary.ts";
import type { LoggedEntry } from "../log/entry.ts";
import type { EntryOutline } from "../log/outline.ts";
import { wasReverted } from "../log/revert.ts";
import { reportOf } from "../report.ts";
import type { ListedTask, StatusSources } from "../status.ts";
import { lands } from "../steps/kinds.ts";
import { branchOf } from "../task.ts";
import { openRoundOf, roundsSinceRetry } from "./rounds.ts";

export interface PullRequest {
  number: number;
  url: string;
  state: "open" | "closed" | "merged";
  /** The commit at its head. */
  commit: string;
  /** The commit that merging it put on the base. */
  mergeCommit?: string;
  body: string;
}

/** The state of a proposal's branch: locally, on the remote, and in pull requests. */
export interface ProposalBranchState {
  /** Whether the commit is to be made anew, since the base has moved. */
  isStale: boolean;
  /**
   * `proposal`: the branch is at a proposed commit. `work`: it holds the work, with no entry or tick.
   * `taken`: a person has checked it out, or has committed on top of a proposal.
   */
  local: "proposal" | "work" | "taken" | "gone";
  /** `foreign` when its tip is a commit that this journey did not make. Null when no remote is configured. */
  remote: "own" | "foreign" | "gone" | null;
  /** Every pull request that was ever opened from the branch, newest first. */
  pulls: readonly PullRequest[];
}

export type ProposalPlan =
  /** Make the commit anew, on the newest base. */
  | { kind: "rebuild"; pull: PullRequest | undefined }
  /** Put the commit on its branch and, if configured, push it and open or update its pull request. */
  | { kind: "publish"; pull: PullRequest | undefined }
  /** Leave the branch as it is. */
  | { kind: "leave"; why: "merged" | "foreign" | "taken"; pull: PullRequest | undefined }
  /** A person has turned the proposal down, by closing its pull request or deleting its branch. */
  | { kind: "decline"; reason: string };

/** The visit's latest proposal, unless a later attempt to make one has failed. */
export function proposalOf(visit: Visit): Proposal | undefined {
  const landing = visit.landings.at(-1);
  return landing?.kind === "proposed" ? landing : undefined;
}

export function proposalsOf(visits: readonly Visit[]): Proposal[] {
  return visits.flatMap(({ landings }) => landings).filter((landing) => landing.kind === "proposed");
}

/** The proposal that a round has sent back, if the work is still the same. There is then nothing to push. */
export function unchangedProposalOf(journey: Journey, visit: Visit): Proposal | undefined {
  const [last, { work }] = [proposalsOf(journey.visits).at(-1), journey];
  const isSame = last?.work.tree === work?.tree && last?.work.base === work?.base;
  return isSame && openRoundOf(journey) && visit.landings.length === 0 ? last : undefined;
}

/** Whether the journey's proposal is published, and only a person's merge remains. */
export function awaitsMerge(journey: Journey | undefined): boolean {
  return journey?.phase === "moving" && Boolean(journey.visits.at(-1)?.offer) && !openRoundOf(journey);
}

/** As `awaitsMerge`, and the proposal was also made and tested on this tip of the base. */
export function awaitsMergeOn(journey: Journey | undefined, baseTip: string): boolean {
  const visit = journey?.visits.at(-1);
  return awaitsMerge(journey) && visit !== undefined && proposalOf(visit)?.work.base === baseTip;
}

/**
 * The entry that records this journey as landed. One written before the journey's latest visit began does not
 * count, since the work has changed since. Going back to be judged and returning change nothing, and a person
 * may merge the earlier proposal meanwhile. So they may during a round, after which only new wording outdates an entry.
 */
export function landedEntry<Logged extends EntryOutline>(
  journey: Journey,
  entries: readonly Logged[],
): Logged | undefined {
  const visits = journey.visits.filter(
    ({ kind, route }, index) =>
      !route.returnTo && !(lands(kind) && journey.visits[index - 1]?.route.returnTo),
  );
  const since = (journey.rounds.length > 0 ? journey.rewordedAt : visits.at(-1)?.startedAt) ?? "";
  return entries.findLast(
    ({ kind, journey: id, at }) => kind === "landed" && id === journey.id && at >= since,
  );
}

/**
 * Whether a person has merged the proposal and no run has recorded that yet. It looks for the entry on the
 * base, since that survives a squash or a rebase and the commit does not.
 */
export function isMerged(journey: Journey, onBase: readonly EntryOutline[]): boolean {
  return (
    (journey.phase === "moving" || (journey.phase === "parked" && openRoundOf(journey) !== undefined)) &&
    proposalsOf(journey.visits).length > 0 &&
    landedEntry(journey, onBase) !== undefined
  );
}

/** The backlog and the journal as the next run will leave them, once it has seen what was merged. */
export function withMerged(
  listed: readonly ListedTask[],
  journeys: readonly KnownJourney[],
  onBase: readonly EntryOutline[],
): Pick<StatusSources, "listed" | "journeys"> {
  const merged = new Set(journeys.filter(isWhole).filter((journey) => isMerged(journey, onBase)));
  const ids = new Set(
    [...merged].flatMap((journey) => (wasReverted(onBase, journey) ? [] : journey.task.id)),
  );
  return {
    listed: listed.map((task) => (ids.has(task.id) ? { ...task, done: true } : task)),
    journeys: journeys.map((each) =>
      isWhole(each) && merged.has(each) ? { ...each, phase: "landed", held: null } : each,
    ),
  };
}

export function planProposal(journey: Journey, visit: Visit, where: ProposalBranchState): ProposalPlan {
  const pull = pullOf(journey, visit, where.pulls);
  if (pull?.state === "merged") return { kind: "leave", why: "merged", pull };
  if (pull?.state === "closed")
    return { kind: "decline", reason: `Its pull request was closed without being merged: ${pull.url}` };
  if (visit.offer && (where.remote ?? where.local) === "gone")
    return { kind: "decline", reason: "Its branch was deleted, and its work is not on the base" };
  if (where.remote === "foreign") return { kind: "leave", why: "foreign", pull };
  if (where.local === "taken") return { kind: "leave", why: "taken", pull };
  return { kind: where.isStale ? "rebuild" : "publish", pull };
}

/**
 * The pull request that decides this visit: the open one, or else one that showed this visit's proposal or sent the
 * work back. After a `retry` the new visit has its own commit, so one that was closed earlier does not count against it.
 */
function pullOf(journey: Journey, visit: Visit, pulls: readonly PullRequest[]): PullRequest | undefined {
  const own = new Set(proposalsOf([visit]).map(({ commit }) => commit));
  const round = openRoundOf(journey);
  const sentBack = ({ url, state }: PullRequest): boolean =>
    url === round?.url && (state === "merged" || roundsSinceRetry(journey).includes(round));
  return (
    pulls.find(({ state }) => state === "open") ??
    pulls.find((pull) => pull.url === visit.offer?.url || own.has(pull.commit) || sentBack(pull))
  );
}

/**
 * Filters the entries found on tasks' branches to those that still wait to be merged: the journey has not
 * landed, and the task has no later landed or parked entry in `log`. At most one a task is returned.
 */
export function stillProposed(
  onBranches: readonly LoggedEntry[],
  log: readonly EntryOutline[],
): LoggedEntry[] {
  const endings = log.filter(({ kind }) => kind === "landed" || kind === "parked");
  const landed = new Set(endings.flatMap(({ kind, journey }) => (kind === "landed" ? [journey] : [])));
  const standing = onBranches.filter(
    (entry) =>
      entry.kind === "landed" &&
      !landed.has(entry.journey) &&
      (ofTask(endings, entry.task).at(-1)?.at ?? "") < entry.at,
  );
  return [...new Map(standing.map((entry) => [entry.task && branchOf(entry.task), entry])).values()];
}

/**
 * Reduces a proposal's entry to its keeps, which bind other tasks at once. The rest, such as what it resolves
 * or says about the code, is not true until it is merged.
 */
export function proposedKeepsOf(entry: LoggedEntry): LoggedEntry[] {
  const { keep } = entry.report;
  const report = reportOf({ outcome: "done", state: "It waits to be merged.", keep });
  return keep.length === 0 ? [] : [{ ...entry, kind: "amendment", report, blobs: {} }];
}
