/** Runs an experiment under a run's lock, and leaves nothing behind but its record. */
import type { RedBase } from "../core/check.ts";
import { NeedsHumanError } from "../repo/needs-human-error.ts";
import { checkBase, probeAgents } from "../runner/preflight/preflight.ts";
import { type RunnerOptions, withRun } from "../runner/run.ts";
import { type Design, designExperiment } from "./design.ts";
import { type JobsOptions, runJobs } from "./jobs.ts";
import { jobNamesOf, Scratch } from "./scratch.ts";
import { type Experiment, type ExperimentRequest, listExperiments, saveExperiment } from "./store.ts";
import { type ExperimentContext, removeScratch } from "./workplace.ts";

export interface ExperimentOptions
  extends JobsOptions,
    Pick<RunnerOptions, "directory" | "budget" | "budgetTokens" | "signal" | "killSignal" | "onProgress"> {
  asked: ExperimentRequest;
  /** Starts a new experiment, even if one like it is there to carry on. */
  anew?: boolean;
  /** Called before anything is spent. */
  onDesign?: (design: Design) => void;
}

export interface ExperimentResult {
  experiment: Experiment;
  end: "done" | "paused" | "red-base" | "interrupted";
  /** Why it paused. */
  halt?: string;
  redBase?: RedBase;
}

/**
 * Throws an InputError, before anything is spent, for whatever would stop every trial. It throws the signal's
 * reason when it is stopped before there is an experiment.
 */
export function runExperiment(options: ExperimentOptions): Promise<ExperimentResult> {
  return withRun(options, async (run) => {
    const { repository } = run;
    for (const killed of listExperiments(repository.records, () => {}))
      await removeScratch(run, killed.id, killed);
    const design = await designExperiment(run, run.journal.history, options.asked, {
      ...options,
      onStage: (text) => run.onProgress({ type: "stage", text }),
    });
    const { experiment, variation } = design;
    // One that was killed before it was first saved had the same id.
    if (!design.begun) await removeScratch(run, experiment.id, undefined);
    options.onDesign?.(design);
    const context = { run, experiment, configs: variation.arms.map(({ config }) => config) };
    try {
      const redBase = design.begun ? undefined : await runPreflight(context);
      if (redBase) return { experiment, end: "red-base", redBase };
      saveExperiment(repository.records, experiment);
      await runJobs(context, options);
      return { experiment, end: "done" };
    } catch (error) {
      if (run.signal.aborted) return { experiment, end: "interrupted" };
      if (error instanceof NeedsHumanError) return { experiment, end: "paused", halt: error.message };
      throw error;
    } finally {
      await removeScratch(run, experiment.id, experiment);
    }
  });
}

async function runPreflight({ run, experiment, configs }: ExperimentContext): Promise<RedBase | undefined> {
  const { id, plan } = experiment;
  const scratch = new Scratch(run, jobNamesOf(run.repository, id));
  await scratch.setBranches({ [scratch.names.base]: plan.commit });
  for (const config of configs) await probeAgents(scratch.createRun(config));
  // Past tasks do not start from the base, and each tests its own commit.
  if (plan.history) {
    await scratch.removeWorktrees();
    await scratch.setBranches({});
    return undefined;
  }
  const own = scratch.createRun(run.config);
  // The check runs on the scratch base, but a failure is reported under the name of the user's base.
  const named = { ...own, base: run.base };
  const red = await checkBase(named, plan.tasks[0]).finally(() => own.worktrees.close());
  experiment.baseTestSeconds = named.baseTestSeconds;
  experiment.testOutput = own.worktrees.testOutput;
  // The worktree that the advice points to is about to be removed.
  return red && { ...red, advice: red.advice.replace(/ The clone is at .*$/, "") };
}
