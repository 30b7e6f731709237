/**
 * Opens the place in which a part works, and closes it again: scratch branches in the user's repository, or for
 * a past task, in a sealed one. Closing saves all that is needed to open it again.
 */
import { existsSync, mkdirSync, realpathSync, renameSync } from "node:fs";
import { join } from "node:path";
import { createAgents } from "../agents/create.ts";
import type { Config } from "../project/config/config.ts";
import { removeTree } from "../repo/worktree/untrusted.ts";
import { loadWorktrees } from "../repo/worktree/worktrees.ts";
import type { Run } from "../runner/context.ts";
import { listFolder } from "../system/paths.ts";
import { cacheFolderIn, shareDownloads } from "../system/sandbox/caches.ts";
import type { Sandbox } from "../system/sandbox/sandbox.ts";
import { listCopies, listNeeded } from "./answers.ts";
import { BRANCH_PREFIX, firstSlotOf, type JobNames, jobIn, jobNamesOf, Scratch } from "./scratch.ts";
import { createSealedRepository, loadPack, openSealedRepository, savePack } from "./sealed-repository.ts";
import { type ActivePart, type Experiment, partFolder, saveExperiment } from "./store.ts";

/** An experiment while it runs. `experiment` is changed in place, and saved after each change. */
export interface ExperimentContext {
  run: Run;
  experiment: Experiment;
  /** By arm. */
  configs: readonly Config[];
}

/** The file with the objects that a part made in its sealed repository. */
export function packFile({ repository }: Run, id: string, number: number): string {
  return join(partFolder(repository.records, id, number), "objects.pack");
}

const repositoryIn = ({ sealed }: JobNames): string => join(sealed, "repository");

export async function openWorkplace(
  context: ExperimentContext,
  { due, branches }: Pick<ActivePart, "due" | "branches">,
): Promise<Scratch> {
  const { run, experiment, configs } = context;
  const { id, plan, startedAt } = experiment;
  const names = jobNamesOf(run.repository, id, due.job);
  const own = plan.history ? await createSealedRun(context, names, due.onto) : run;
  await loadPack(own.repository, packFile(run, id, due.number));
  const scratch = new Scratch(own, names, { startedAt, firstSlot: firstSlotOf(due.job, configs) });
  await scratch.setBranches(branches);
  return scratch;
}

/** Where the judge works on a part, with the slot of the part's job, and the file for its output. */
export function openJudgeFolder(
  { run, experiment, configs }: ExperimentContext,
  { number, job = 0 }: { number: number; job?: number },
): { folder: string; slot: number; log: string } {
  const { judge } = jobNamesOf(run.repository, experiment.id);
  mkdirSync(judge, { recursive: true, mode: 0o700 });
  const log = join(partFolder(run.repository.records, experiment.id, number), "judge.log");
  return { folder: realpathSync(judge), slot: firstSlotOf(job, configs), log };
}

/** A run in a new sealed repository, whose sandbox hides the answers and has caches of its own. */
async function createSealedRun(context: ExperimentContext, names: JobNames, commit: string): Promise<Run> {
  const { run, experiment, configs } = context;
  const { config } = run;
  await createSealedRepository(run.repository, repositoryIn(names), commit);
  const repository = await openSealedRepository(run.repository, repositoryIn(names));
  const [state, downloads] = [realpathSync(names.sealed), join(realpathSync(names.all), "downloads")];
  if (config.sandbox) shareDownloads(cacheFolderIn(state), downloads);
  // The user may make another clone or worktree while the experiment runs.
  const answers = Object.values(experiment.plan.history?.tasks ?? {}).map((past) => past.commit);
  const sandbox: Sandbox | null = config.sandbox && {
    ...config.sandbox,
    gitFolder: repository.gitFolder,
    state,
    closed: await listCopies(run.repository, answers),
    read: [...config.sandbox.read, ...listNeeded(run.repository, configs)],
    write: [...config.sandbox.write, downloads],
    network: experiment.plan.history?.seal.network ?? null,
  };
  // To check a submodule out, git opens the repository that lends the clone its objects.
  const forCommands = sandbox && { ...sandbox, read: [...sandbox.read, repository.gitFolder] };
  const agents = Object.fromEntries(
    Object.entries(config.agents).map(([name, each]) => [name, { ...each, sandboxed: sandbox }]),
  );
  return {
    ...run,
    repository,
    // An old commit's tests may have begun to fail since. Named checks are for today's checkout.
    config: { ...config, sandbox: forCommands, agents, knownFailures: true, checks: {} },
    agents: await createAgents(agents, run.repository.root),
  };
}

/** Safe to repeat, and to call for a job that was killed. `keepClean` spares the clean checkouts where it can. */
export async function closeWorkplace(
  run: Run,
  { id, experiment, job }: { id: string; experiment: Experiment | undefined; job: number },
  { keepClean = false } = {},
): Promise<void> {
  const names = jobNamesOf(run.repository, id, job);
  const path = repositoryIn(names);
  const sealed = existsSync(path) ? await openSealedRepository(run.repository, path) : undefined;
  const scratch = new Scratch({ ...run, repository: sealed ?? run.repository }, names);
  await scratch.removeWorktrees({ keepClean: keepClean && !sealed });
  const branches = await scratch.readBranches();
  const part = experiment?.underWay.find(({ due }) => due.job === job);
  if (experiment && part && Object.keys(branches).length > 0) {
    if (sealed) await savePack(sealed, packFile(run, id, part.due.number));
    part.branches = branches;
    saveExperiment(run.repository.records, experiment);
  }
  // A repository that is half removed must not be taken for a whole one.
  if (sealed) renameSync(path, `${path}.old`);
  else await scratch.setBranches({});
  removeTree(names.sealed);
}

/** Closes every job of an experiment, and removes its folder. One that was killed early has no record. */
export async function removeScratch(run: Run, id: string, experiment: Experiment | undefined): Promise<void> {
  const { all, judge } = jobNamesOf(run.repository, id);
  const branches = (await run.repository.listBranches(BRANCH_PREFIX)).filter(
    (branch) => branch.slice(BRANCH_PREFIX.length).split(/[./]/)[0] === id,
  );
  for (const job of new Set([...listFolder(all), ...branches].map(jobIn)))
    await closeWorkplace(run, { id, experiment, job });
  for (const worktree of loadWorktrees(run, judge)) worktree.remove();
  removeTree(all);
}
