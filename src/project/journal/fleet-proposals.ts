/** A proposal is made anew on each base, so a clone cannot fast-forward its copy to what a fleet has left. */

import type { Journey } from "../../core/journey/state.ts";
import { isOffered, proposalsOf } from "../../core/proposal/proposal.ts";
import { branchOf } from "../../core/task.ts";
import { newestOf, ownRef } from "../../fleet/core/refs.ts";
import { Remote } from "../../repo/git/remote.ts";
import { localState } from "../../repo/landing/propose.ts";
import type { Repository } from "../../repo/repository.ts";
import { InputError } from "../../system/input-error.ts";

/** Gives this clone each proposal's branch, as a local run would have. One that a person has taken stays as it is. */
export async function followProposals(
  repository: Repository,
  remote: string,
  journeys: Iterable<Journey>,
): Promise<void> {
  for (const journey of journeys) {
    const [newest, branch] = [newestOf(journey), branchOf(journey.task.id)];
    if (!newest || newest === (await repository.tipOf(branch))) continue;
    if (isOffered(journey) && !(await repository.commitOf(`refs/remotes/${remote}/${branch}`))) continue;
    if ((await localState(repository, branch, proposalsOf(journey.visits))) === "taken") continue;
    if (!(await repository.commitOf(newest)))
      await new Remote(repository, remote)
        .fetchOnly([ownRef("work", journey.task.id)])
        .catch((error: unknown) => {
          if (!(error instanceof InputError)) throw error;
        });
    await repository.git.attempt(["update-ref", `refs/heads/${branch}`, newest]);
  }
}
