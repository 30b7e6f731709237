/** Hands work from this clone to a fleet, and back, by way of the remote's refs. */

import { ofTask } from "../../core/identity.ts";
import { advance } from "../../core/journey/advance.ts";
import type { Journey } from "../../core/journey/state.ts";
import { isWhole } from "../../core/journey/summary.ts";
import { awaitsMerge, proposalsOf } from "../../core/proposal/proposal.ts";
import type { TaskStatus } from "../../core/status.ts";
import { branchOf, type Task } from "../../core/task.ts";
import { oneLine } from "../../core/text.ts";
import { readFleetNote } from "../../project/journal/fleet-note.ts";
import { readWholeJourneys } from "../../project/journal/journal.ts";
import { readBaseTip } from "../../repo/context.ts";
import type { RefUpdate, Remote } from "../../repo/git/remote.ts";
import { prepareToPush } from "../../repo/landing/outgoing.ts";
import { NeedsHumanError } from "../../repo/needs-human-error.ts";
import type { Repository } from "../../repo/repository.ts";
import type { Run } from "../../runner/context.ts";
import { newJourneyId } from "../../runner/context.ts";
import { catchUpBase } from "../../runner/host.ts";
import { readGivenCommit } from "../../runner/people-commits.ts";
import { InputError } from "../../system/input-error.ts";
import {
  begunBranches,
  branchRef,
  FLEET_REFS,
  fleetRef,
  obsoleteRefs,
  proposalBranchTip,
} from "../core/refs.ts";
import { saveFleetNote } from "../local/records.ts";
import type { Membership } from "../membership.ts";

const FORGOTTEN =
  "A fleet began this task, and its server has forgotten how far it got. `retry` goes on from what was pushed.";

/** Parks each task that has a lease on the remote but no journey here. A fleet began it, so a person must decide. */
export async function parkForgotten(
  run: Run,
  { remote }: Membership,
  statuses: readonly TaskStatus[],
): Promise<void> {
  const leases = new Set(await remote.listRefs(FLEET_REFS));
  const entries = await run.log.readAll(await readBaseTip(run));
  const isKnown = (task: Task): boolean =>
    ofTask(run.journal.history.journeys, task).length + ofTask(entries, task).length > 0;
  for (const { task, state } of statuses) {
    if (state !== "open" || !leases.has(fleetRef("leases", task)) || isKnown(task)) continue;
    const stamp = { task: task.id, at: new Date().toISOString() };
    const first = { type: "task-started", journey: newJourneyId(task), definition: task } as const;
    const started = advance(run.rules, undefined, { ...first, ...stamp });
    const broken = advance(run.rules, started.journey, { type: "broke", reason: FORGOTTEN, ...stamp });
    run.journal.append([...started.events, ...broken.events]);
  }
}

/**
 * Pushes the work that a local run has left. For the tasks in `asked` it then deletes the local branch, unless the
 * task is parked, since the fleet will move it on.
 */
export async function pushBegun(
  run: Run,
  { remote }: Membership,
  statuses: readonly TaskStatus[],
  asked: ReadonlySet<TaskStatus>,
): Promise<void> {
  const { repository } = run;
  for (const { state, journey } of statuses)
    if (journey?.handedBack && state !== "done") await pushHandedBack(run, remote, journey);
  const begun = statuses.flatMap((status) =>
    status.journey && status.state !== "done"
      ? begunBranches(status.journey).map((each) => ({ ...each, status }))
      : [],
  );
  for (const { status, branch, work } of begun) {
    const own = await repository.readTip(branch);
    if (!own) continue;
    const theirs = await repository.resolveCommit(`refs/remotes/${remote.name}/${branch}`);
    if (own !== (theirs ?? work.base)) {
      if (theirs && !(await supersedes(repository, own, theirs, work.commit))) continue;
      const to = await prepareToPush(run, branch, own, theirs);
      if (!to) continue;
      await remote.push(branch, theirs, to);
    }
    // Git refuses for a branch that the user has checked out.
    if (asked.has(status) && status.state !== "parked")
      await repository.git.attempt(["branch", "-q", "-D", branch]);
  }
}

/** A person may have rewritten the branch, so it replaces the remote's copy, unless that has work from elsewhere. */
async function pushHandedBack(run: Run, remote: Remote, journey: Journey): Promise<void> {
  const { repository } = run;
  const branch = branchOf(journey.task);
  const own = await repository.readTip(branch);
  const theirs = await repository.resolveCommit(`refs/remotes/${remote.name}/${branch}`);
  if (!own || own === theirs || proposalsOf(journey.visits).length > 0) return;
  const known = [own, journey.work?.commit, readGivenCommit(repository, journey.id)];
  const covers = known.map(async (commit) => theirs && commit && repository.git.isAncestor(theirs, commit));
  if (theirs && !(await Promise.all(covers)).some(Boolean))
    throw new InputError({
      cause: `${remote.name}/${branch} has commits that your work on task ${journey.task.id} lacks.`,
      fix: "Take the task again, merge them or push over them, and hand it back.",
    });
  const to = await prepareToPush(run, branch, own, theirs);
  if (to) await remote.push(branch, theirs, to);
}

/** Whether `own` is newer than `theirs`. After a rebase, only containing the journey's `work` shows which is. */
async function supersedes(
  repository: Repository,
  own: string,
  theirs: string,
  work: string,
): Promise<boolean> {
  if (await repository.git.isAncestor(theirs, own)) return true;
  return (await repository.git.isAncestor(work, own)) && !(await repository.git.isAncestor(work, theirs));
}

/** Brings the user's base up to the remote's, as a local run would have left it. */
export async function pullBase(run: Run, { remote }: Membership): Promise<void> {
  const { repository, base } = run;
  const theirs = (await remote.findUpstream(base)).ref;
  if (!(await repository.git.isAncestor(await readBaseTip(run), theirs)))
    throw new NeedsHumanError(
      `You have committed to ${base} meanwhile. Take in the fleet's work with \`git pull\`.`,
    );
  await catchUpBase(run, remote);
  const note = readFleetNote(repository.records);
  if (note) saveFleetNote(repository.records, { ...note, tip: null });
}

/** Moves the remote's base and then this clone's, so a refused push leaves no stray commit. False if it had moved. */
export async function pushBase(run: Run, remote: Remote, from: string, to: string): Promise<boolean> {
  const refusal = await remote.push(run.base, from, to).catch((error: unknown) => {
    if (error instanceof InputError) return error;
    throw error;
  });
  await remote.fetch(run.base);
  await catchUpBase(run, remote);
  if (refusal && (await run.repository.readTip(run.base)) === from)
    throw new NeedsHumanError(oneLine(refusal.message));
  return !refusal;
}

/** Deletes landed tasks' refs from the remote. No worker sees a person's merge, and one may die before it cleans up. */
export async function removeObsoleteRefs(run: Run, remote: Remote): Promise<void> {
  const { config, journal } = run;
  const leases = new Set(await remote.listRefs(FLEET_REFS));
  const refs = journal.history.journeys
    .filter(({ task }) => leases.has(fleetRef("leases", task)))
    .filter((journey) => journey.phase === "landed" && journal.history.journeyOf(journey.task.id) === journey)
    .flatMap((journey) => (isWhole(journey) ? journey : readWholeJourneys(run, journey.task.id).slice(-1)))
    .flatMap((journey) => obsoleteRefs(config.line, journey));
  if (refs.length === 0) return;
  const tips = await remote.readTips(refs);
  const moves = refs.map((ref, index) => ({ ref, from: tips[index] ?? null, to: null }));
  await remote.updateRefs(
    moves.filter(({ from }) => from !== null),
    { hooks: false },
  );
}

/** Pushes the proposals that a local run has made, and any later work on them, for the workers to find. */
export async function pushProposals(
  run: Run,
  { remote }: Membership,
  statuses: readonly TaskStatus[],
): Promise<void> {
  for (const { task, state, journey } of statuses) {
    const newest = state !== "done" && journey && proposalBranchTip(journey);
    const [branch, ref] = [branchOf(task), fleetRef("work", task)];
    const own = newest && (await run.repository.readTip(branch));
    if (!newest || !own || !(await run.repository.resolveCommit(newest))) continue;
    const [carried = null, offered = null] = await remote.readTips([ref, branchRef(task)]);
    const latest = journey.handedBack ? own : newest;
    if (carried === latest) continue;
    const to = own === latest ? await prepareToPush(run, branch, latest, null) : latest;
    const moves: RefUpdate[] = to ? [{ ref, from: carried, to }] : [];
    // A worker would take a branch that the remote lacks for one that a person has deleted.
    if (run.config.remote === null && awaitsMerge(journey) && carried === null && offered === null)
      moves.push({ ref: branchRef(task), from: null, to: newest });
    if (moves.length > 0) await remote.updateRefs(moves);
  }
}
