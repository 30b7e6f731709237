/** Runs an experiment part by part under a run's lock, and leaves nothing behind but its record. */
import { join } from "node:path";
import type { RedBase } from "../core/check.ts";
import type { Journey } from "../core/journey/state.ts";
import { failingStreak } from "../core/schedule/streak.ts";
import { Obstacle } from "../repo/obstacle.ts";
import { Worktrees } from "../repo/worktree/worktrees.ts";
import type { Run } from "../runner/context.ts";
import { checkBase, probeAgents } from "../runner/preflight/preflight.ts";
import { type RunOptions, withRun } from "../runner/run.ts";
import { type DuePart, type Next, nextPart } from "./core/next.ts";
import type { Part, Plan } from "./core/plan.ts";
import { type Design, designOf } from "./design.ts";
import { judged } from "./judge.ts";
import { beginPart, type ExperimentContext, partFolder, runPart } from "./run-part.ts";
import { Scratch } from "./scratch.ts";
import { type Asked, type Experiment, listExperiments, saveExperiment } from "./store.ts";

export interface ExperimentOptions
  extends Pick<RunOptions, "directory" | "budget" | "budgetTokens" | "signal" | "killSignal" | "onProgress"> {
  asked: Asked;
  /** Starts a new experiment, even if one like it is there to carry on. */
  anew?: boolean;
  /** Called before anything is spent. */
  onDesign?: (design: Design) => void;
  onDue?: (due: DuePart, plan: Plan) => void;
  /** Called when a part has its result, which for a trial includes the judge's. */
  onPart?: (part: Part, plan: Plan) => void;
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
    for (const killed of listExperiments(records, () => {})) await tidy(run, killed.id, killed);
    const design = await designOf(run, run.journal.history, options.asked, options);
    const { experiment, variation } = design;
    options.onDesign?.(design);
    const configs = variation.arms.map(({ config }) => config);
    const context = { run, experiment, configs, scratch: new Scratch(run, experiment.id) };
    try {
      const redBase = design.begun ? undefined : await preflight(context);
      if (redBase) return { experiment, end: "red-base", redBase };
      saveExperiment(records, experiment);
      await runParts(context, options);
      return { experiment, end: "done" };
    } catch (error) {
      if (run.signal.aborted) return { experiment, end: "interrupted" };
      if (error instanceof Obstacle) return { experiment, end: "paused", halt: error.message };
      throw error;
    } finally {
      await tidy(run, experiment.id, experiment);
    }
  });
}

async function preflight({
  run,
  scratch,
  experiment: { plan },
  configs,
}: ExperimentContext): Promise<RedBase | undefined> {
  await scratch.setBranches({ [scratch.base]: plan.commit });
  for (const config of configs) await probeAgents(scratch.runOf(config));
  const own = scratch.runOf(run.config);
  // Only the name is the user's: it is what a red result is reported under.
  const named = { ...own, base: run.base };
  const red = await checkBase(named, plan.tasks[0]).finally(() => own.worktrees.close());
  // The worktree that the advice points to is about to be removed.
  return red && { ...red, advice: red.advice.replace(/ It is at .*$/, "") };
}

async function runParts(context: ExperimentContext, { onDue, onPart }: ExperimentOptions): Promise<void> {
  const { run, scratch, experiment } = context;
  const { plan, parts } = experiment;
  const record = (part: Part): void => {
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
  const next = (): Next => nextPart(plan, parts, new Date().toISOString());
  // Each task's newest failure since the last landing. One hard task fails in every arm, and is no streak.
  const failed = new Map<string, Journey>();
  for (let due = next(); due; due = next()) {
    run.signal.throwIfAborted();
    if (due.kind === "judge") {
      run.onProgress({ type: "stage", text: "Running the judge" });
      const log = join(partFolder(context, due.trial.number), "judge.log");
      record(await judged(new Worktrees(run, scratch.judge), plan, due.trial, log));
      continue;
    }
    const halt = run.brakes.reason ?? streakIn(failed);
    if (halt) throw new Obstacle(halt);
    onDue?.(due, plan);
    const { part, journey } = await runPart(context, await beginPart(context, due));
    record(part);
    if (journey.phase === "landed") failed.clear();
    if (journey.phase === "parked") failed.set(due.task, journey);
  }
}

function streakIn(failed: ReadonlyMap<string, Journey>): string | undefined {
  const streak = failingStreak([...failed.values()]);
  return streak && `${streak} Those failures stay in this experiment; --new starts one without them.`;
}

/** The tips of a stopped part's branches are noted before they go, so that it can be carried on. */
export async function tidy(run: Run, id: string, experiment: Experiment | undefined): Promise<void> {
  const scratch = new Scratch(run, id);
  await scratch.removeWorktrees();
  const branches = await scratch.branches();
  if (Object.keys(branches).length === 0) return;
  if (experiment?.underWay) {
    experiment.underWay.branches = branches;
    saveExperiment(run.repository.records, experiment);
  }
  await scratch.setBranches({});
}
