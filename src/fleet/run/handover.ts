/** Hands work from this clone to a fleet, and back. */

import { advance } from "../../core/journey/advance.ts";
import type { TaskStatus } from "../../core/status.ts";
import { fleetNote, keepFleetNote } from "../../project/journal/fleet-note.ts";
import { fitToPush } from "../../repo/landing/outgoing.ts";
import { Obstacle } from "../../repo/obstacle.ts";
import type { Repository } from "../../repo/repository.ts";
import { baseTip } from "../../repo/site.ts";
import { newJourneyId, type Run } from "../../runner/context.ts";
import { catchUp } from "../../runner/host.ts";
import { begunBranches, OWN_REFS, ownRef } from "../core/refs.ts";
import type { Ground } from "../ground.ts";

const FORGOTTEN =
  "A fleet began this task, and its server has forgotten how far it got. `retry` goes on from what was pushed.";

/** A lease shows that a task was begun. With no journey to go on with, it parks, and a person decides. */
export async function parkForgotten(
  run: Run,
  { remote }: Ground,
  statuses: readonly TaskStatus[],
): Promise<void> {
  const leases = new Set(await remote.refsUnder(OWN_REFS));
  const logged = new Set((await run.log.all(await baseTip(run))).map(({ task }) => task?.id));
  for (const { task, state } of statuses) {
    const unknown = !run.journal.history.journeyOf(task.id) && !logged.has(task.id);
    if (state !== "open" || !unknown || !leases.has(ownRef("leases", task.id))) continue;
    const stamp = { task: task.id, at: new Date().toISOString() };
    const first = { type: "task-started", journey: newJourneyId(task), definition: task } as const;
    const started = advance(run.rules, undefined, { ...first, ...stamp });
    const broken = advance(run.rules, started.journey, { type: "broke", reason: FORGOTTEN, ...stamp });
    run.journal.append([...started.events, ...broken.events]);
  }
}

/** Pushes the work that a local run has left. The branches of the tasks `asked` for are then the fleet's alone. */
export async function pushBegun(
  run: Run,
  { remote }: Ground,
  statuses: readonly TaskStatus[],
  asked: ReadonlySet<TaskStatus>,
): Promise<void> {
  const { repository } = run;
  const begun = statuses.flatMap((status) =>
    status.journey && status.state !== "done"
      ? begunBranches(status.journey).map((each) => ({ ...each, status }))
      : [],
  );
  for (const { status, branch, work } of begun) {
    const own = await repository.tipOf(branch);
    if (!own) continue;
    const theirs = await repository.commitOf(`refs/remotes/${remote.name}/${branch}`);
    if (own !== (theirs ?? work.base)) {
      if (theirs && !(await supersedes(repository, own, theirs, work.commit))) continue;
      const to = await fitToPush(run, branch, own, theirs);
      if (!to) continue;
      await remote.push(branch, theirs, to);
    }
    // Git refuses for a branch that the user has checked out.
    if (asked.has(status) && status.state !== "parked")
      await repository.git.attempt(["branch", "-q", "-D", branch]);
  }
}

/** A run rebases a task's branch, so the newer of two copies may be known only by having the journey's work. */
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
export async function takeHome(run: Run, { remote }: Ground): Promise<void> {
  const { repository, base } = run;
  const theirs = (await remote.upstreamOf(base)).ref;
  if (!(await repository.git.isAncestor(await baseTip(run), theirs)))
    throw new Obstacle(
      `You have committed to ${base} meanwhile. Take in the fleet's work with \`git pull\`.`,
    );
  await catchUp(run, remote);
  const note = fleetNote(repository.records);
  if (note) keepFleetNote(repository.records, { ...note, tip: null });
}
