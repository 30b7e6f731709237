/** Writes the fleet's branch on the remote, as a run starts and when it has ended. */

import type { FleetNote } from "../../project/journal/fleet-note.ts";
import { FLEET_BRANCH } from "../../project/journal/fleet-note.ts";
import { readEvents } from "../../project/journal/journal.ts";
import { Remote } from "../../repo/git/remote.ts";
import { InputError } from "../../system/input-error.ts";
import type { Secrets } from "../../system/secrets/secrets.ts";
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

export interface SharingClone extends JournalledClone {
  secrets: Secrets;
}

interface BranchUpdate {
  /** What this replaces, which the journal must have taken in. */
  before: FleetBranch | undefined;
  going: FleetBranch["going"];
  /** Tasks to share besides those that were, and tasks to share no longer. */
  also?: string[];
  done?: string[];
}

/** Call it after a fetch. */
export async function importFleetBranch(
  clone: JournalledClone,
  { remote }: RemoteAndBase,
): Promise<FleetBranch | undefined> {
  const branch = await readFleetBranch(clone.repository, remote);
  if (branch) await importJourneys(clone, remote, branch);
  return branch;
}

/** False when another clone has written the branch meanwhile. Throws an InputError when the remote fails. */
export async function pushFleetBranch(
  { repository, secrets }: SharingClone,
  { remote: name, base }: RemoteAndBase,
  { before, going, also, done }: BranchUpdate,
): Promise<boolean> {
  const remote = new Remote(repository, name);
  const { events: own } = readEvents(repository.records);
  const begun = eventsToShare(own, before?.events ?? [], { also: new Set(also), done: new Set(done) });
  // A journal has every text that a task has had, as it was written.
  const events = await secrets.withhold(begun);
  const tip = (await repository.commitOf(`refs/remotes/${name}/${base}`)) ?? "";
  const [from, to] = [
    before?.commit ?? null,
    await createFleetCommit(repository, { going, base, tip }, events),
  ];
  try {
    await remote.move([{ ref: `refs/heads/${FLEET_BRANCH}`, from, to }], { hooks: false });
  } catch (error) {
    await remote.fetch(base);
    const now = (await readFleetBranch(repository, name))?.commit ?? null;
    if (now === from) throw error;
    return now === to;
  }
  // Git does this itself, except in a clone of one branch.
  await repository.git.run(["update-ref", `refs/remotes/${name}/${FLEET_BRANCH}`, to]);
  return true;
}

/** The first clone that sees a run's ending shares what it has left begun. Call it after a fetch. */
export async function pushRunEnding(clone: SharingClone, note: FleetNote): Promise<void> {
  const before = await importFleetBranch(clone, note);
  await updateTaskBranches(clone, note.remote);
  if (before?.going?.run !== note.run) return;
  const also = clone.journal.history.journeys.slice(note.earlier).map(({ task }) => task.id);
  await pushFleetBranch(clone, note, { before, going: null, also }).catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    clone.notice(`Other clones will have to learn from the server that the run has ended. ${error.message}`);
  });
}
