/** Runs one part of an experiment, a lead-in or a trial, by driving a journey as a run does. */
import { cpSync, existsSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Agent } from "../agents/agent.ts";
import { awaitedApproval } from "../core/journey/evolve-decision.ts";
import type { Journey } from "../core/journey/state.ts";
import { isWhole } from "../core/journey/summary.ts";
import type { Task } from "../core/task.ts";
import { NO_USAGE } from "../core/usage.ts";
import type { Config } from "../project/config/config.ts";
import { Journal } from "../project/journal/journal.ts";
import { readEvents } from "../project/journal/lines.ts";
import { NeedsHumanError } from "../repo/needs-human-error.ts";
import { newJourneyId, outputFile, type Progress, type Run } from "../runner/context.ts";
import { drive } from "../runner/drive.ts";
import { branchFrom, hasEntered, hasReached, leadInOf, trialOf } from "./core/measure.ts";
import type { DuePart } from "./core/next.ts";
import type { ExperimentPart } from "./core/plan.ts";
import { isolatedAgent } from "./isolation.ts";
import type { Scratch } from "./scratch.ts";
import { type ActivePart, type Experiment, experimentFolder, saveExperiment } from "./store.ts";

/** An experiment while it runs. `experiment` is changed in place, and saved after each change. */
export interface ExperimentContext {
  run: Run;
  scratch: Scratch;
  experiment: Experiment;
  /** By arm. */
  configs: readonly Config[];
}

interface PartContext extends ExperimentContext {
  config: Config;
  task: Task;
  journal: Journal;
  agents: ReadonlyMap<string, Agent>;
  onTurn(journey: Journey): void;
}

export function partFolder({ run, experiment }: ExperimentContext, number: number): string {
  return join(experimentFolder(run.repository.records, experiment.id), String(number));
}

function taskOf({ plan }: Experiment, due: DuePart): Task {
  const task = plan.tasks.find(({ id }) => id === due.task);
  if (!task) throw new Error(`The experiment has no task ${due.task}`);
  // Marked as from no backlog, so that landing ticks nothing.
  return { ...task, source: "text" };
}

/**
 * Sets the part's base branch, starts its journal as a copy of its lead-in's, and saves it as under way. Safe
 * to repeat until it is saved.
 */
export async function beginPart(context: ExperimentContext, due: DuePart): Promise<ActivePart> {
  const { run, scratch, experiment } = context;
  const { plan } = experiment;
  await scratch.setBranches({ [scratch.base]: due.kind === "trial" ? due.onto : plan.commit });
  rmSync(partFolder(context, due.number), { recursive: true, force: true });
  if (due.leadIn !== null) {
    const events = [...readEvents(partFolder(context, due.leadIn))];
    const journal = new Journal(partFolder(context, due.number));
    try {
      journal.append(branchFrom(events, plan, newJourneyId(taskOf(experiment, due))));
    } finally {
      journal.close();
    }
  }
  experiment.underWay = { due, forks: {}, branches: {}, usage: NO_USAGE };
  saveExperiment(run.repository.records, experiment);
  return experiment.underWay;
}

/** Throws a NeedsHumanError, or the signal's reason, when it is stopped. Calling it again carries on. */
export async function runPart(
  context: ExperimentContext,
  underWay: ActivePart,
): Promise<{ part: ExperimentPart; journey: Journey }> {
  const { run, experiment } = context;
  const { plan } = experiment;
  const { due } = underWay;
  const folder = partFolder(context, due.number);
  const partOf = (journey: Journey): ExperimentPart =>
    due.kind === "trial"
      ? trialOf(plan, due, journey, [...readEvents(folder)])
      : leadInOf(plan, due, journey);
  const driving = {
    ...context,
    onTurn(journey: Journey): void {
      underWay.usage = partOf(journey).usage;
      saveExperiment(run.repository.records, experiment);
    },
    config: context.configs[due.arm] ?? run.config,
    task: taskOf(experiment, due),
    agents: isolatedAgents(context, underWay),
    journal: new Journal(folder),
  };
  const driven = due.kind === "trial" ? driveUntil(driving, () => false) : driveLeadIn(driving, due);
  const journey = await driven.finally(() => driving.journal.close());

  // Move the prompts and output into the experiment's folder, so that deleting that folder removes
  // everything.
  const output = dirname(outputFile(run.repository.records, journey, 0, "commands"));
  if (existsSync(output)) cpSync(output, folder, { recursive: true });
  rmSync(output, { recursive: true, force: true });
  return { part: partOf(journey), journey };
}

async function driveLeadIn(driving: PartContext, { onto }: DuePart): Promise<Journey> {
  const { run, scratch } = driving;
  const { plan } = driving.experiment;
  const entered = await driveUntil(driving, (journey) => hasEntered(plan, journey));
  if (!plan.stacked || !hasEntered(plan, entered)) return entered;
  // Move the base to where the earlier tasks landed. If an earlier try has moved it already, git refuses,
  // which is harmless.
  await run.repository.git.attempt(["update-ref", `refs/heads/${scratch.base}`, onto, plan.commit]);
  return driveUntil(driving, (journey) => hasReached(plan, journey));
}

function isolatedAgents(context: ExperimentContext, { due, forks }: ActivePart): Map<string, Agent> {
  const { run, scratch, experiment } = context;
  const { leadIn, judgeFiles } = experiment.plan;
  const inherited =
    leadIn === "shared" && due.leadIn !== null ? [...readEvents(partFolder(context, due.leadIn))] : [];
  const isolation = {
    shared: new Set(inherited.flatMap((event) => (event.type === "turn-started" ? event.session : []))),
    forks,
    onFork(session: string, copy: string): void {
      forks[session] = copy;
      saveExperiment(run.repository.records, experiment);
    },
    hidden: [scratch.judge, ...judgeFiles.map((path) => join(run.repository.root, path))],
    readEvents: () => readEvents(partFolder(context, due.number)),
    offline: Boolean(experiment.plan.history?.seal.network),
  };
  return new Map([...run.agents].map(([name, agent]) => [name, isolatedAgent(agent, isolation)]));
}

/**
 * Drives the journey until it ends or `shouldStop` holds. Approvals are given automatically, since no work is
 * kept.
 */
async function driveUntil(driving: PartContext, shouldStop: (journey: Journey) => boolean): Promise<Journey> {
  const { run, scratch, config, task, journal, agents } = driving;
  const begun = [journal.history.journeyOf(task.id)].find(isWhole);
  if (begun && shouldStop(begun)) return begun;

  const arrived = new AbortController();
  const onProgress = (progress: Progress): void => {
    // Progress is reported before the next action starts, so aborting here keeps it from starting.
    if (progress.type === "event" && shouldStop(progress.journey)) arrived.abort();
    if (progress.type === "event" && progress.event.type === "turn-ended") driving.onTurn(progress.journey);
    run.onProgress(progress);
  };
  const own = scratch.createRun(config, {
    journal,
    agents,
    onProgress,
    signal: AbortSignal.any([run.signal, arrived.signal]),
  });
  const journey = await drive(own, { task, journey: begun }).finally(() => own.worktrees.close());
  run.signal.throwIfAborted();
  if (journey.held?.pausesRun) throw new NeedsHumanError(journey.held.reason);
  if (shouldStop(journey) || !awaitedApproval(journey)) return journey;
  journal.append([{ type: "approved", task: task.id, at: new Date().toISOString() }]);
  return driveUntil(driving, shouldStop);
}
