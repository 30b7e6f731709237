/** A run's dealings with the remote before its first task: checks that it can push, and takes in merged proposals. */

import type { Journey } from "../core/journey/state.ts";
import { isWhole } from "../core/journey/summary.ts";
import { viasOn } from "../core/line.ts";
import { isMerged } from "../core/proposal/proposal.ts";
import { openRoundOf } from "../core/proposal/rounds.ts";
import { count } from "../core/text.ts";
import { readBacklogRecords } from "../project/backlog-records.ts";
import { listBacklog, type Workspace } from "../project/workspace.ts";
import { type RepoContext, readBaseTip } from "../repo/context.ts";
import { Remote } from "../repo/git/remote.ts";
import { fastForward } from "../repo/landing/fast-forward.ts";
import { ensureTickMergeDriver, readTickEdits } from "../repo/landing/tick-merge.ts";
import { NeedsHumanError } from "../repo/needs-human-error.ts";
import { takeInMergedRound } from "./actions/endings.ts";
import type { Run } from "./context.ts";
import { drive } from "./drive.ts";
import { openLogBranch } from "./log-branch.ts";

type HostContext = Pick<Workspace, "repository" | "config" | "openHost">;

/**
 * Fetches, and throws an InputError for whatever would stop every push or pull request. Returns a phrase that says
 * where those go, or undefined if nothing is pushed.
 */
export async function checkHost(clone: HostContext, base: string): Promise<string | undefined> {
  const { repository, config } = clone;
  if (config.remote !== null) await new Remote(repository, config.remote).fetch(base);
  return requireHost(clone, base);
}

/** As `checkHost`, after a fetch. */
export async function requireHost(
  { repository, config, openHost }: HostContext,
  base: string,
): Promise<string | undefined> {
  if (config.remote === null) return undefined;
  const remote = new Remote(repository, config.remote);
  const pulls = viasOn(config.line).includes("pr");
  const host = pulls ? await (await openHost()).findRepository() : undefined;
  const tip = await readBaseTip({ repository, base });
  await remote.requirePublished(base, tip);
  await remote.requireWritable(tip);
  return `branches go to ${remote.name}${host ? `, and pull requests to ${host}` : ""}`;
}

/** Brings in what people have merged, and ends those tasks' journeys. */
export async function takeInMerged(run: Run): Promise<void> {
  if (run.config.remote !== null) {
    const remote = new Remote(run.repository, run.config.remote);
    await remote.fetch(run.base);
    await catchUpBase(run, remote);
  }
  await openLogBranch(run);
  if (run.config.proposes) await ensureTickMergeDriver(run);
  const onBase = await run.log.readCommitted(await readBaseTip(run));
  const { history } = run.journal;
  if (!history.whole.some((each) => isMerged(each, onBase))) return;
  // Ending another backlog's journey would tick or close this one's task of the same id.
  const { journeys } = await readBacklogRecords(run, history, await listBacklog(run));
  for (const journey of journeys.filter(isWhole).filter((each) => isMerged(each, onBase)))
    if (!journey.taken && !run.journal.lock.hasTask(journey.task.id)) await endMerged(run, journey);
}

/** A journey whose landing is due ends by performing it. Any other is in a round, which is dropped. */
async function endMerged(run: Run, journey: Journey): Promise<void> {
  const status = { task: journey.task, journey };
  try {
    await drive(run, status, openRoundOf(journey) && (await takeInMergedRound(run, journey)));
  } catch (error) {
    if (!(error instanceof NeedsHumanError)) throw error;
    run.notice(`Task ${journey.task.id}: ${error.message}`);
  }
}

/** Fast-forwards the base to its upstream. Otherwise a run would build again what has been merged there. */
export async function catchUpBase(context: RepoContext, remote: Remote): Promise<void> {
  const { repository, base } = context;
  const upstream = await remote.findUpstream(base);
  const [from, to] = [await readBaseTip(context), await repository.resolveCommit(upstream.ref)];
  if (to === null || to === from || !(await repository.git.isAncestor(from, to))) return;
  const behind = `${base} is behind ${upstream.name}`;
  const moved = await fastForward(context, from, to, await readTickEdits(context, from, to)).catch(
    (error: unknown) => {
      throw error instanceof NeedsHumanError
        ? new NeedsHumanError(`${behind}, and cannot catch up. ${error.message}`)
        : error;
    },
  );
  if (!moved) throw new NeedsHumanError(`${behind}, and moved as it was catching up. Run again.`);
  const commits = Number(await repository.git.run(["rev-list", "--count", `${from}..${to}`]));
  context.notice(`Took ${count(commits, "commit")} from ${upstream.name} into ${base}.`);
}
