/** Writes the fleet's branch on the remote, as a run starts and when it has ended. */

import type { FleetNote } from "../../project/journal/fleet-note.ts";
import { FLEET_BRANCH } from "../../project/journal/fleet-note.ts";
import { readEventsOf } from "../../project/journal/lines.ts";
import { Remote } from "../../repo/git/remote.ts";
import { InputError } from "../../system/input-error.ts";
import { maskForRemote } from "../../system/secrets/mask.ts";
import { eventsToShare } from "../core/sharing.ts";
import {
  createFleetCommit,
  type FleetBranch,
  importJourneys,
  type JournalledClone,
  readFleetBranch,
  updateTaskBranches,
} from "../local/branch.ts";

type RemoteAndBase = Pick<FleetNote, "remote" | "base">;

interface BranchUpdate {
  /** The branch as it was read. The journal must have imported it. */
  before: FleetBranch | undefined;
  going: FleetBranch["going"];
  /** Tasks to start sharing, and tasks to stop sharing. */
  also?: string[];
  done?: string[];
}

/** Reads the fleet's branch and journals what this clone lacks of it. Call it after a fetch. */
export async function importFleetBranch(
  clone: JournalledClone,
  { remote }: RemoteAndBase,
): Promise<FleetBranch | undefined> {
  const branch = await readFleetBranch(clone.repository, remote);
  if (branch) await importJourneys(clone, remote, branch);
  return branch;
}

/** Returns false if another clone has written the branch meanwhile. Throws an InputError when the remote fails. */
export async function pushFleetBranch(
  { repository }: JournalledClone,
  { remote: name, base }: RemoteAndBase,
  { before, going, also, done }: BranchUpdate,
): Promise<boolean> {
  const remote = new Remote(repository, name);
  const own = readEventsOf(repository.records, [
    ...(also ?? []),
    ...(before?.events ?? []).map(({ task }) => task),
  ]);
  const begun = eventsToShare(own, before?.events ?? [], { also: new Set(also), done: new Set(done) });
  // The journal has every earlier version of a task's text, unmasked.
  const events = maskForRemote(begun);
  const tip = (await repository.resolveCommit(`refs/remotes/${name}/${base}`)) ?? "";
  const [from, to] = [
    before?.commit ?? null,
    await createFleetCommit(repository, { going, base, tip }, events),
  ];
  try {
    await remote.updateRefs([{ ref: `refs/heads/${FLEET_BRANCH}`, from, to }], { hooks: false });
  } catch (error) {
    await remote.fetch(base);
    const now = (await readFleetBranch(repository, name))?.commit ?? null;
    if (now === from) throw error;
    return now === to;
  }
  // A push updates the tracking ref itself, except in a single-branch clone.
  await repository.git.run(["update-ref", `refs/remotes/${name}/${FLEET_BRANCH}`, to]);
  return true;
}

/** Writes the run's end and its unfinished journeys to the branch, unless another clone has. Call it after a fetch. */
export async function pushRunEnding(clone: JournalledClone, note: FleetNote): Promise<void> {
  const before = await importFleetBranch(clone, note);
  await updateTaskBranches(clone, note.remote);
  if (before?.going?.run !== note.run) return;
  const also = clone.journal.history.journeys.slice(note.earlier).map(({ task }) => task.id);
  await pushFleetBranch(clone, note, { before, going: null, also }).catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    clone.notice(`Other clones will have to learn from the server that the run has ended. ${error.message}`);
  });
}
