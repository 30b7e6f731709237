/** Runs an experiment part by part under a run's lock, and leaves nothing behind but its record. */
import { join } from "node:path";
import type { RedBase } from "../core/check.ts";
import type { Journey } from "../core/journey/state.ts";
import { failingStreakReason } from "../core/schedule/streak.ts";
import { NeedsHumanError } from "../repo/needs-human-error.ts";
import { Worktrees } from "../repo/worktree/worktrees.ts";
import type { Run } from "../runner/context.ts";
import { checkBase, probeAgents } from "../runner/preflight/preflight.ts";
import { type RunnerOptions, withRun } from "../runner/run.ts";
import { type DuePart, type NextWork, nextPart } from "./core/next.ts";
import type { ExperimentPart, ExperimentPlan } from "./core/plan.ts";
import { type Design, designExperiment } from "./design.ts";
import { judgeTrial } from "./judge.ts";
import { beginPart, type ExperimentContext, partFolder, runPart } from "./run-part.ts";
import { Scratch } from "./scratch.ts";
import { type Experiment, type ExperimentRequest, listExperiments, saveExperiment } from "./store.ts";

export interface ExperimentOptions
  extends Pick<
    RunnerOptions,
    "directory" | "budget" | "budgetTokens" | "signal" | "killSignal" | "onProgress"
  > {
  asked: ExperimentRequest;
  /** Starts a new experiment, even if one like it is there to carry on. */
  anew?: boolean;
  /** Called before anything is spent. */
  onDesign?: (design: Design) => void;
  onDue?: (due: DuePart, plan: ExperimentPlan) => void;
  /** Called when a part has its result, which for a trial includes the judge's. */
  onPart?: (part: ExperimentPart, plan: ExperimentPlan) => void;
}

export interface ExperimentResult {
  experiment: Experiment;
  end: "done" | "paused" | "red-base" | "interrupted";
  /** Why it paused. */
  halt?: string;
  redBase?: RedBase;
}

/** Throws an InputError, before anything is spent, for whatever would stop every trial. */
export function runExperiment(options: ExperimentOptions): Promise<ExperimentResult> {
  return withRun(options, async (run) => {
    const { records } = run.repository;
    for (const killed of listExperiments(records, () => {})) await removeScratch(run, killed.id, killed);
    const design = await designExperiment(run, run.journal.history, options.asked, options);
    const { experiment, variation } = design;
    options.onDesign?.(design);
    const configs = variation.arms.map(({ config }) => config);
    const context = {
      run,
      experiment,
      configs,
      scratch: new Scratch(run, experiment.id, experiment.startedAt),
    };
    try {
      const redBase = design.begun ? undefined : await runPreflight(context);
      if (redBase) return { experiment, end: "red-base", redBase };
      run.baseTestSeconds = experiment.baseTestSeconds;
      saveExperiment(records, experiment);
      await runParts(context, options);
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

async function runPreflight({
  run,
  scratch,
  experiment,
  configs,
}: ExperimentContext): Promise<RedBase | undefined> {
  const { plan } = experiment;
  await scratch.setBranches({ [scratch.base]: plan.commit });
  for (const config of configs) await probeAgents(scratch.createRun(config));
  const own = scratch.createRun(run.config);
  // The check runs on the scratch base, but a failure is reported under the name of the user's base.
  const named = { ...own, base: run.base };
  const red = await checkBase(named, plan.tasks[0]).finally(() => own.worktrees.close());
  experiment.baseTestSeconds = named.baseTestSeconds;
  // The worktree that the advice points to is about to be removed.
  return red && { ...red, advice: red.advice.replace(/ It is at .*$/, "") };
}

async function runParts(context: ExperimentContext, { onDue, onPart }: ExperimentOptions): Promise<void> {
  const { run, scratch, experiment } = context;
  const { plan, parts } = experiment;
  const record = (part: ExperimentPart): void => {
    parts[part.number - 1] = part;
    experiment.underWay = null;
    saveExperiment(run.repository.records, experiment);
    if (part.kind === "lead-in" || part.passed !== null) onPart?.(part, plan);
  };

  const stopped = experiment.underWay;
  if (stopped) {
    await scratch.setBranches(stopped.branches);
    onDue?.(stopped.due, plan);
    const { part } = await runPart(context, stopped);
    record(part.kind === "trial" ? { ...part, paused: true } : part);
  }
  const next = (): NextWork => nextPart(plan, parts, new Date().toISOString());
  // Each task's newest failure since the last landing. It is keyed by task, so that one hard task that fails
  // in every arm is not a streak.
  const failed = new Map<string, Journey>();
  for (let due = next(); due; due = next()) {
    run.signal.throwIfAborted();
    if (due.kind === "judge") {
      run.onProgress({ type: "stage", text: "Running the judge" });
      const log = join(partFolder(context, due.trial.number), "judge.log");
      record(await judgeTrial(new Worktrees(run, scratch.judge), plan, due.trial, log));
      continue;
    }
    const halt = run.limits.reason ?? streakIn(failed);
    if (halt) throw new NeedsHumanError(halt);
    onDue?.(due, plan);
    const { part, journey } = await runPart(context, await beginPart(context, due));
    record(part);
    if (journey.phase === "landed") failed.clear();
    if (journey.phase === "parked") failed.set(due.task, journey);
  }
}

function streakIn(failed: ReadonlyMap<string, Journey>): string | undefined {
  const streak = failingStreakReason([...failed.values()]);
  return streak && `${streak} Those failures stay in this experiment; --new starts one without them.`;
}

/**
 * Removes an experiment's worktrees and branches. The branch tips of a stopped part are saved first, so that
 * it can be resumed.
 */
export async function removeScratch(run: Run, id: string, experiment: Experiment | undefined): Promise<void> {
  const scratch = new Scratch(run, id);
  await scratch.removeWorktrees();
  const branches = await scratch.readBranches();
  if (Object.keys(branches).length === 0) return;
  if (experiment?.underWay) {
    experiment.underWay.branches = branches;
    saveExperiment(run.repository.records, experiment);
  }
  await scratch.setBranches({});
}
