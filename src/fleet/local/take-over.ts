/** How a local run takes over from a fleet on the same backlog, so that it starts no task a second time. */

import {
  FLEET_BRANCH,
  findTipWithFleetWork,
  fleetNoteFile,
  readFleetNote,
} from "../../project/journal/fleet-note.ts";
import { readBaseTip } from "../../repo/context.ts";
import { Remote } from "../../repo/git/remote.ts";
import type { Run } from "../../runner/context.ts";
import type { FleetHandover } from "../../runner/local-run.ts";
import { InputError } from "../../system/input-error.ts";
import { type FleetBranch, importJourneys, lostServerAdvice, readFleetBranch } from "./branch.ts";
import { followUp } from "./follow-up.ts";
import { saveFleetNote } from "./records.ts";

export const handover: FleetHandover = { takeOver, followUp };

/** Journals the fleet's begun tasks. Throws an InputError while its run is going, or the base lacks what it landed. */
async function takeOver(run: Run): Promise<void> {
  const { repository } = run;
  const note = readFleetNote(repository.records);
  if (note?.going) {
    throw new InputError({
      cause: `A fleet is working this backlog, through ${note.address}.`,
      fix: `Watch it with \`lineage run --temporal ${note.address}\`, or end it with \`lineage stop\`. If that server is gone for good, stop its workers, pull, and delete ${fleetNoteFile(repository.records)}`,
    });
  }
  const tip = note ? await repository.readTip(note.base) : null;
  if (note && (await findTipWithFleetWork(repository, tip)) !== tip)
    throw baseBehindError(note.remote, note.base);

  const known = await repository.readRemoteTip(FLEET_BRANCH);
  const branch = known === null ? undefined : await takeOverBranch(run, note?.run);
  // Keep the note while the branch still names the run as going: only the note says that it has ended.
  if (note)
    saveFleetNote(repository.records, branch?.going?.run === note.run ? { ...note, takenOver: true } : null);
}

/** `ended` is the id of a run that this clone has seen end, whatever the branch says. */
async function takeOverBranch(run: Run, ended: string | undefined): Promise<FleetBranch | undefined> {
  const { repository, base } = run;
  const { remote, ref } = await new Remote(repository, run.config.remoteName).findUpstream(base);
  const isGoing = (branch: FleetBranch | undefined): boolean =>
    branch?.base === base && branch.going !== null && branch.going.run !== ended;
  let branch = await readFleetBranch(repository, remote);
  if (isGoing(branch)) {
    // This is the only use of the network: the run may have ended since the last fetch.
    await new Remote(repository, remote).fetch(base).catch((error: unknown) => {
      if (!(error instanceof InputError)) throw error;
    });
    branch = await readFleetBranch(repository, remote);
  }
  if (isGoing(branch)) {
    throw new InputError({
      cause: `${remote}/${FLEET_BRANCH} says that a fleet is working this backlog.`,
      fix: `Attach with \`lineage run --temporal ADDRESS\`, which also takes in a run that has ended. ${lostServerAdvice(remote)}`,
    });
  }
  if (branch?.base !== base) return branch;
  if (
    (await repository.git.isAncestor(branch.tip, ref)) &&
    !(await repository.git.isAncestor(branch.tip, await readBaseTip(run)))
  )
    throw baseBehindError(remote, base);
  await importJourneys(run, remote, branch);
  return branch;
}

function baseBehindError(remote: string, base: string): InputError {
  return new InputError({
    cause: `A fleet has landed work on ${remote}/${base} that your ${base} lacks.`,
    fix: `Take it in with \`git pull ${remote} ${base}\`, and run again.`,
  });
}
