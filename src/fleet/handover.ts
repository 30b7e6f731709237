/** Hands work from this clone to a fleet, and back. */
import type { TaskStatus } from "../core/status.ts";
import { branchOf } from "../core/task.ts";
import { fitToPush } from "../repo/landing/outgoing.ts";
import { baseTip, Obstacle } from "../repo/site.ts";
import type { Run } from "../runner/context.ts";
import { catchUp } from "../runner/host.ts";
import { keepFleetNote } from "../runner/journal/fleet-note.ts";
import { type Ground } from "./ground.ts";

/** A local run may have left work on branches that only this clone has. */
export async function pushBegun(
  run: Run,
  { remote }: Ground,
  statuses: readonly TaskStatus[],
): Promise<void> {
  const { repository } = run;
  for (const { task, state, journey } of statuses) {
    const branch = branchOf(task.id);
    const own = state !== "done" && journey?.work?.files.length ? await repository.tipOf(branch) : null;
    const theirs = own && (await repository.commitOf(`refs/remotes/${remote.name}/${branch}`));
    if (!own || own === theirs || (theirs && !(await repository.git.isAncestor(theirs, own)))) continue;
    const to = await fitToPush(run, branch, own, theirs);
    if (to) await remote.push(branch, theirs, to);
  }
}

/** Brings the user's base up to the remote's, as a local run would have left it. */
export async function takeHome(run: Run, { remote }: Ground): Promise<void> {
  const { repository, base } = run;
  const theirs = (await remote.upstreamOf(base)).ref;
  if (!(await repository.git.isAncestor(await baseTip(run), theirs)))
    throw new Obstacle(
      `You have committed to ${base} meanwhile. Take in the fleet's work with \`git pull\`.`,
    );
  await catchUp(run, remote);
  keepFleetNote(repository.records, null);
}
