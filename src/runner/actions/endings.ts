/** Performs the two ways in which a journey ends: landing and parking. */

import { join } from "node:path";
import type { ParkAction } from "../../core/actions.ts";
import type { Fact, Landing } from "../../core/events.ts";
import { needsSteering } from "../../core/journey/answers.ts";
import type { Journey, Visit } from "../../core/journey/state.ts";
import { landingSettingsOf, stepNamed } from "../../core/line.ts";
import type { Entry, LoggedEntry } from "../../core/log/entry.ts";
import { entryText } from "../../core/log/entry-text.ts";
import { entryOf, type JourneyEnding } from "../../core/log/from-journey.ts";
import { recordedItemsFor } from "../../core/log/on-record.ts";
import { wasReverted } from "../../core/log/revert.ts";
import { landedEntry, unchangedProposalOf } from "../../core/proposal/proposal.ts";
import { openRoundOf } from "../../core/proposal/rounds.ts";
import type { Work } from "../../core/task.ts";
import { oneLine } from "../../core/text.ts";
import { branchIn, readBaseTip } from "../../repo/context.ts";
import { GitError } from "../../repo/git/git.ts";
import { createProposalDestination, type Destination } from "../../repo/landing/destination.ts";
import { commitEntry } from "../../repo/landing/entry-commit.ts";
import { tickEdits } from "../../repo/landing/harness-files.ts";
import { type LandingRequest, land } from "../../repo/landing/landing.ts";
import { updateBranch } from "../../repo/log/branch-writes.ts";
import { findEntryCommit } from "../../repo/log/entry-origin.ts";
import { NeedsHumanError } from "../../repo/needs-human-error.ts";
import type { Slot } from "../../repo/worktree/slot.ts";
import { mask } from "../../system/secrets/mask.ts";
import { replaceFile } from "../../system/text-file.ts";
import { chooseFollowUpMessage, chooseLandingMessage, entrySubject } from "../commit-message.ts";
import { outputFile, type Run } from "../context.ts";
import { findAddedOnBase } from "./base-wording.ts";
import { closeTask, holdOnHostError, tellParked } from "./news.ts";
import { readNotesWithBlobs } from "./notes.ts";
import { findProposalToFollow, publishProposal } from "./proposal.ts";
import { deleteBranches, ensureWorktree, releaseApproaches } from "./task-worktree.ts";

async function buildEntry(
  run: Run,
  journey: Journey,
  ending: Pick<JourneyEnding, "kind" | "reason">,
  work: Work | null,
  log: readonly LoggedEntry[],
): Promise<Entry> {
  const notes = await readNotesWithBlobs(run.repository, journey, journey.visits, log);
  const branch = ending.kind === "parked" && work !== null;
  return entryOf(journey, {
    ...ending,
    at: new Date().toISOString(),
    notes,
    branch,
    files: work?.files ?? [],
    base: work?.base,
  });
}

export async function landTask(
  run: Run,
  journey: Journey,
  visit: Visit,
  record: (fact: Fact) => void,
): Promise<Fact> {
  const landing =
    (await findEarlierLanding(run, journey)) ?? (await landOrOffer(run, journey, visit, record));
  if ("type" in landing) return landing;
  if (landing.kind === "landed") await tidyUp(run, journey, landing.commit);
  return { type: "landing-tried", visit: visit.number, landing };
}

/** Tidies up after a pull request that was merged while its task was away from the landing. */
export async function takeInMergedRound(run: Run, journey: Journey): Promise<Fact> {
  const landing = await findEarlierLanding(run, journey);
  if (!landing) throw new NeedsHumanError(`${run.base} moved as its merge was taken in. Run again.`);
  await tidyUp(run, journey, landing.commit);
  return { type: "merged", commit: landing.commit, entry: landing.entry };
}

async function tidyUp(run: Run, journey: Journey, commit: string): Promise<void> {
  const stands = await isStanding(run, journey);
  await updateBranch(run);
  await run.destination.updateCheckout(stands ? tickEdits(run, journey.task) : []);
  await deleteBranches(run, journey);
  if (stands) await closeTask(run, journey, commit);
}

/** A proposal that is already made, and still fresh, is offered. That answers with a fact of its own. */
async function landOrOffer(
  run: Run,
  journey: Journey,
  visit: Visit,
  record: (fact: Fact) => void,
): Promise<Landing | Fact> {
  const settings = landingSettingsOf(stepNamed(run.config.line, visit.step));
  const via = settings && !run.scratch ? settings.via : "merge";
  if (via === "merge") return tryLanding(run, journey, visit, run.destination, record);
  // A commit that was refused must not be pushed again before its builder has heard what a person says of that.
  if (!visit.offer && journey.work && needsSteering(journey))
    return { kind: "called-off", work: journey.work };
  const offered = await holdOnHostError(
    "Its commit is made, and could not be offered",
    publishProposal(run, journey, visit, via),
  );
  return (
    offered ??
    unchangedProposalOf(journey, visit) ??
    tryLanding(run, journey, visit, createProposalDestination(run), record)
  );
}

/** Whether a landed journey's task is still to be ticked and closed. */
export async function isStanding(run: Run, journey: Journey): Promise<boolean> {
  return !wasReverted(await run.log.readCommitted(await readBaseTip(run)), journey);
}

/** A run may have died between moving the base and saying so, or a person may have merged the work. */
async function findEarlierLanding(
  run: Run,
  journey: Journey,
): Promise<Extract<Landing, { kind: "landed" }> | undefined> {
  const tip = await readBaseTip(run);
  const entry = landedEntry(journey, await run.log.readCommitted(tip));
  if (!entry) return undefined;
  const commit = (await findEntryCommit(run.repository, entry, tip)) ?? entry.commit ?? tip;
  return { kind: "landed", commit, entry: entry.path, check: null };
}

async function tryLanding(
  run: Run,
  journey: Journey,
  visit: Visit,
  destination: Destination,
  record: (fact: Fact) => void,
): Promise<Landing> {
  const isOutdated = async (): Promise<boolean> => (await run.isOutdated?.()) ?? false;
  if (journey.work && (await isOutdated())) return { kind: "called-off", work: journey.work };
  const settings = landingSettingsOf(stepNamed(run.config.line, visit.step));
  const gated = journey.visits
    .flatMap((each) => each.gates)
    .findLast((gate) => gate.problems.length === 0 && gate.work?.commit === journey.work?.commit);
  const wasFlaky = gated?.checks.some(({ result }) => result === "flaky");
  const slot = await ensureWorktree(run, journey, visit);
  const follows = destination.proposes ? await findProposalToFollow(run, journey) : undefined;
  const request: LandingRequest = {
    task: journey.task,
    branch: branchIn(run, journey.task),
    known: journey.work,
    trustedTree: settings?.retest === false && !wasFlaky ? gated?.work?.tree : undefined,
    bindingIn(log) {
      const { open, decisions, resolves } = recordedItemsFor(log, journey, visit);
      return { keeps: open.keeps.filter(({ id }) => !resolves.some((each) => each.id === id)), decisions };
    },
    entryFor: (work, log) => buildEntry(run, journey, { kind: "landed" }, work, log),
    follows,
    messageFor: (entry) =>
      follows
        ? chooseFollowUpMessage(slot.worktree, run, journey, entry)
        : chooseLandingMessage(slot.worktree, run, journey, entry),
    async isCalledOff(parent) {
      if (await isOutdated()) return true;
      const added = !run.scratch && (await findAddedOnBase(run, journey, parent));
      if (added) record(added);
      return Boolean(added);
    },
  };
  return land(slot, destination, request, run.signal);
}

/** During a round it writes no entry: the pull request is still open, and a later entry would outrank its merge. */
export async function parkTask(
  run: Run,
  journey: Journey,
  action: ParkAction & { since: string },
): Promise<Fact> {
  const parked: Fact = openRoundOf(journey)
    ? { type: "parked", entry: null }
    : await logParking(run, journey, action);
  await tellParked(run, journey);
  return parked;
}

/**
 * Commits the parked task's entry. What holds a landing holds this too. If the commit fails in any other way, the task
 * parks all the same, and the entry is kept in a file.
 */
async function logParking(run: Run, journey: Journey, action: ParkAction & { since: string }): Promise<Fact> {
  const { task } = journey;
  const tip = await readBaseTip(run);
  const entries = await run.log.readAll(tip);
  const before = entries.findLast(
    (each) => each.kind === "parked" && each.journey === journey.id && each.at >= action.since,
  );
  if (before) return { type: "parked", entry: before.path };

  const entry = await buildEntry(
    run,
    journey,
    { kind: "parked", reason: action.reason },
    journey.work,
    entries,
  );
  const subject = await entrySubject(run, `Park: ${oneLine(task.title, 200)}`);
  const message = `${subject}\n\nLineage-Parked: ${task.id}`;
  let why: string;
  try {
    await releaseApproaches(run, journey);
    const log = outputFile(run.repository.records, journey, 0, "commands");
    const name = branchIn(run, task);
    const takeSlot = async (): Promise<Slot> =>
      run.worktrees.find(name) ?? (await run.worktrees.take(name, { commit: tip }, log)).setup;
    const result = await commitEntry(run, run.destination, { entry, message, takeSlot });
    if ("path" in result) return { type: "parked", entry: result.path };
    why = result.why;
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    why = error.message;
  }
  const copy = join(run.repository.records, "output", journey.id, "parked.md");
  replaceFile(copy, entryText(mask(entry)));
  run.notice(`The entry for task ${task.id} is not committed, since ${oneLine(why, 300)}. It is in ${copy}`);
  return { type: "parked", entry: null };
}
