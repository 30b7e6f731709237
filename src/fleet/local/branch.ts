/**
 * The fleet's branch on the remote, which tells every clone whether a run is going and has the unfinished journeys.
 * It is a branch so that any `git fetch` brings it, and a local run can read it without the network.
 */

import type { Event } from "../../core/events.ts";
import type { Journey } from "../../core/journey/state.ts";
import { isWhole } from "../../core/journey/summary.ts";
import { awaitsMerge, proposalsOf } from "../../core/proposal/proposal.ts";
import { branchOf } from "../../core/task.ts";
import { FLEET_BRANCH } from "../../project/journal/fleet-note.ts";
import { journalLine } from "../../project/journal/inbox.ts";
import type { Journal } from "../../project/journal/journal.ts";
import { parseLine, readEventsOf } from "../../project/journal/lines.ts";
import { Remote } from "../../repo/git/remote.ts";
import { readLocalBranchState } from "../../repo/landing/propose.ts";
import type { Repository } from "../../repo/repository.ts";
import { InputError } from "../../system/input-error.ts";
import { parseStored, storedText } from "../../system/stored.ts";
import { fleetRef, proposalBranchTip } from "../core/refs.ts";
import { missingEvents } from "../core/sharing.ts";

const STATE = "fleet.json";
const EVENTS = "journal.jsonl";

interface BranchState {
  /** The run that was started, until some clone has seen it end. That run's own events are on the server. */
  going: { run: string; namespaceId: string } | null;
  base: string;
  /** The tip of the remote's base when this was written. */
  tip: string;
}

export interface FleetBranch extends BranchState {
  commit: string;
  events: Event[];
}

export interface JournalledClone {
  repository: Repository;
  journal: Journal;
  notice: (text: string) => void;
}

/** What a person can do when the branch names a run whose server is gone. */
export function lostServerAdvice(remote: string): string {
  return `If that server is gone for good, stop its workers, pull, and delete the branch: git push ${remote} :${FLEET_BRANCH}`;
}

/** Reads the branch as it was last fetched. */
export async function readFleetBranch(
  repository: Repository,
  remote: string,
): Promise<FleetBranch | undefined> {
  const name = `${remote}/${FLEET_BRANCH}`;
  const commit = await repository.resolveCommit(`refs/remotes/${name}`);
  if (commit === null) return undefined;
  const textOf = async (file: string): Promise<string> =>
    String((await repository.readFile(commit, file)) ?? "");
  const state = parseStored<BranchState>("fleetBranch", `${name}:${STATE}`, await textOf(STATE));
  const events = (await textOf(EVENTS))
    .split("\n")
    .flatMap((text, index) => parseLine(Buffer.from(text), `${name}:${EVENTS}`, index + 1).event ?? []);
  return { going: null, base: "", tip: "", ...state, commit, events };
}

/** Creates the branch's next commit. It has no parent, so that events which are no longer shared do not pile up. */
export async function createFleetCommit(
  { git }: Repository,
  state: BranchState,
  events: readonly Event[],
): Promise<string> {
  const row = async (name: string, input: string): Promise<string> =>
    `100644 blob ${await git.run(["hash-object", "-w", "--stdin"], { input })}\t${name}\n`;
  const rows = await Promise.all([
    row(STATE, `${storedText("fleetBranch", state)}\n`),
    row(EVENTS, events.map((event) => journalLine(event)).join("")),
  ]);
  const tree = await git.run(["mktree"], { input: rows.join("") });
  return git.commitTree(tree, [], "The begun tasks of a Lineage fleet\n\n[skip ci]");
}

/** Journals the branch's events that this clone lacks, and updates those tasks' local branches. */
export async function importJourneys(
  clone: JournalledClone,
  remote: string,
  { events }: FleetBranch,
): Promise<void> {
  const tasks = events.map(({ task }) => task);
  const lacked =
    events.length > 0 ? missingEvents(readEventsOf(clone.repository.records, tasks), events) : [];
  if (lacked.length === 0) return;
  clone.journal.append(lacked);
  await updateTaskBranches(clone, remote);
}

/**
 * Brings the tasks' local branches up to the remote's. Otherwise the next local run would continue from stale work.
 * A local branch that has diverged is renamed to lineage-kept/….
 */
export async function updateTaskBranches(
  { repository, journal, notice }: JournalledClone,
  remote: string,
): Promise<void> {
  const { git } = repository;
  const journeys = new Map(journal.history.journeys.map((each) => [branchOf(each.task), each]));
  await updateProposalBranches(repository, remote, [...journeys.values()].filter(isWhole));
  for (const branch of await repository.listBranches("lineage/")) {
    const journey = journeys.get(branch);
    if (journey && (!isWhole(journey) || proposalsOf(journey.visits).length > 0)) continue;
    const theirs = `refs/remotes/${remote}/${branch}`;
    await git.attempt(["fetch", "-q", "--no-write-fetch-head", ".", `${theirs}:refs/heads/${branch}`]);
    const [work, own] = [journey?.work?.commit, await repository.readTip(branch)];
    if (!work || !own || (await git.isAncestor(work, own)) || !(await git.isAncestor(work, theirs))) continue;
    const aside = `${branch.replace("lineage/", "lineage-kept/")}-${own.slice(0, 7)}`;
    if ((await git.attempt(["branch", "-M", branch, aside])).ok)
      notice(`The fleet has gone on with ${branch}. What this clone had there is now on ${aside}.`);
  }
}

/**
 * Points each proposal's local branch at what the fleet has left, unless a person has taken the branch over. A
 * proposal is rebuilt on each new base, so a fast-forward would not do.
 */
async function updateProposalBranches(
  repository: Repository,
  remote: string,
  journeys: Iterable<Journey>,
): Promise<void> {
  for (const journey of journeys) {
    const [newest, branch] = [proposalBranchTip(journey), branchOf(journey.task)];
    if (!newest || newest === (await repository.readTip(branch))) continue;
    if (awaitsMerge(journey) && !(await repository.resolveCommit(`refs/remotes/${remote}/${branch}`)))
      continue;
    if ((await readLocalBranchState(repository, branch, proposalsOf(journey.visits))) === "taken") continue;
    if (!(await repository.resolveCommit(newest)))
      await new Remote(repository, remote)
        .fetchOnly([fleetRef("work", journey.task)])
        .catch((error: unknown) => {
          if (!(error instanceof InputError)) throw error;
        });
    await repository.git.attempt(["update-ref", `refs/heads/${branch}`, newest]);
  }
}
