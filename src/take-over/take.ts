/** Takes a task from the runs, and gives a person its work in a folder of their own. */
import { join } from "node:path";
import type { Journey } from "../core/journey/state.ts";
import { latestReport } from "../core/log/from-journey.ts";
import { entriesByOthers } from "../core/log/on-record.ts";
import { openItemsOf, standingOf } from "../core/log/standing.ts";
import { correctionsSinceLatest } from "../core/memory/superseded.ts";
import type { TaskStatus } from "../core/status.ts";
import { branchOf } from "../core/task.ts";
import { findBase, requireTask } from "../project/workspace.ts";
import { readBaseTip } from "../repo/context.ts";
import { Remote } from "../repo/git/remote.ts";
import { findForkPoint } from "../repo/landing/rebase.ts";
import { openFolder, requireOpenable } from "../repo/worktree/taken-folder.ts";
import { listFilesRead } from "../runner/actions/files-read.ts";
import { readNotesWithBlobs } from "../runner/actions/notes.ts";
import { postDecision, readAllStatuses, requireApplies } from "../runner/decisions.ts";
import { folderOf } from "../runner/hand-back.ts";
import { findSharedCommit, readGivenCommit, saveGivenCommit } from "../runner/people-commits.ts";
import { InputError } from "../system/input-error.ts";
import { mask } from "../system/secrets/mask.ts";
import { replaceFile } from "../system/text-file.ts";
import { type TakenTask, takenBrief } from "./core/brief.ts";
import { type TakeOverContext, waitForRun } from "./wait-for-run.ts";

export interface Taking extends TakenTask {
  /** Whether the folder was made just now, and so has yet to be set up. */
  isNew: boolean;
  brief: { path: string; text: string };
}

/** Throws an InputError if the task cannot be taken. It is safe to repeat, also after a kill. */
export async function takeTask(context: TakeOverContext, name: string): Promise<Taking> {
  const { repository } = context;
  const before = requireTask(await readAllStatuses(context), name);
  const { task } = before;
  const [branch, folder] = [branchOf(task), folderOf(repository, before)];
  const decision = { type: "taken", folder } as const;
  requireApplies(context, before, decision);
  await repository.loadSettings();
  await requireOpenable(context, folder, branch);
  const base = await findBase(context);
  if (!before.journey?.taken) postDecision(context, before, decision);
  await waitForRun(context, task, hasUnsavedEdits(before.journey));

  // The task may have landed, or been proposed, before the run heard of this.
  const status = requireTask(await readAllStatuses(context), task.id);
  requireApplies(context, status, decision);
  const { journey } = status;
  if (!journey?.taken)
    throw new InputError({ cause: `A run took up task ${task.id} just now.`, fix: "Take it again." });
  const baseTip = await readBaseTip({ repository, base });
  const untouched = await ensureBranch(context, before, journey, baseTip);
  // Once the person has had the folder, the branch's tip may be their own.
  const isFirst = !before.journey?.taken || readGivenCommit(repository, journey.id) === undefined;
  const given = hasUnsavedEdits(journey)
    ? await repository.readTip(branch)
    : !journey.work && (await findSharedCommit(repository, branch, untouched));
  if (given && isFirst) saveGivenCommit(repository, journey.id, given);
  const approaches = journey.visits.filter(
    ({ approach, work }) => approach !== undefined && work?.files.length,
  );
  const others = new Set(approaches.map(({ approach }) => branchOf(task, approach)));
  if (others.size > 0 && journey.winners.length === 0)
    context.notice(
      `No approach has won, so the folder has none of their work. Merge what you want of it: ${[...others].join(", ")}`,
    );
  const isNew = await openFolder(context, folder, branch);
  return { ...(await writeBrief(context, journey, folder, baseTip)), isNew };
}

function hasUnsavedEdits(journey: Journey | undefined): boolean {
  return journey?.visits.some(({ unsaved }) => unsaved) ?? false;
}

/**
 * Makes the task's branch, or brings it up to the remote's copy. Returns that copy, or else the base's tip: what
 * the task had before anybody worked on it in this clone.
 */
async function ensureBranch(
  context: TakeOverContext,
  status: TaskStatus,
  { task, work }: Journey,
  baseTip: string,
): Promise<string> {
  const { repository } = context;
  const branch = branchOf(task);
  const own = await repository.readTip(branch);
  const known = work && (await repository.resolveCommit(work.commit));
  const isElsewhere = !own && !known && status.branch !== null;
  if (isElsewhere) await fetchBranch(context, branch);
  const pushed = await repository.readRemoteTip(branch);
  if (isElsewhere && !pushed)
    context.notice(`${branch} is neither here nor on a remote, so the folder starts from the base.`);

  const local = own ?? known;
  const isBehind = pushed && (!local || (await repository.git.isAncestor(local, pushed)));
  const tip = isBehind ? pushed : (local ?? baseTip);
  // A person who has the task may have moved its branch back on purpose.
  if (!own || (tip !== own && !status.journey?.taken && !(await repository.findCheckout(branch))))
    await repository.git.run(["update-ref", `refs/heads/${branch}`, tip, own ?? ""]);
  return pushed ?? baseTip;
}

async function fetchBranch({ repository, config, notice }: TakeOverContext, branch: string): Promise<void> {
  const { remoteName } = config;
  if (!(await repository.listRemotes()).includes(remoteName)) return;
  try {
    const refspec = `+refs/heads/${branch}:refs/remotes/${remoteName}/${branch}`;
    await new Remote(repository, remoteName).fetchOnly([refspec]);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    notice(error.message);
  }
}

async function writeBrief(
  context: TakeOverContext,
  journey: Journey,
  folder: string,
  baseTip: string,
): Promise<Omit<Taking, "isNew">> {
  const { repository, log } = context;
  const branch = branchOf(journey.task);
  const entries = await log.readAll(baseTip);
  const others = entriesByOthers(entries, journey);
  const notes = await readNotesWithBlobs(repository, journey, journey.visits, entries);
  const standing = { ...standingOf([...others, ...notes]), ...openItemsOf([...entries, ...notes]) };
  const from = await findForkPoint(repository, branch, baseTip, journey.work?.base);
  const { commit, files } = await repository.readWork(`refs/heads/${branch}`, from);
  const blobsNow = await repository.readBlobIds(
    commit,
    standing.facts.flatMap((fact) => fact.files),
  );
  const latest = latestReport(journey, journey.visits) ?? others.at(-1)?.report;
  const read = await listFilesRead(context, journey.visits, { commit, files });
  const supersededBy = correctionsSinceLatest(journey, journey.visits, others, standing);
  const taken = { journey, others, folder };
  const text = mask(takenBrief(taken, { standing, latest, files, read, supersededBy, blobsNow }));
  const path = join(repository.records, "output", journey.id, "brief.md");
  replaceFile(path, `${text}\n`, { mode: 0o600 });
  return { ...taken, brief: { path, text } };
}
