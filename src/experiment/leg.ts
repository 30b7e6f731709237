/** Runs one part of an experiment, a lead-in or a trial, by driving a journey as a run does. */
import { cpSync, existsSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Agent } from "../agents/agent.ts";
import type { Config } from "../config/config.ts";
import { branchFrom, hasEntered, hasReached, leadInOf, trialOf } from "../core/experiment/measure.ts";
import type { Leg } from "../core/experiment/next.ts";
import type { Part } from "../core/experiment/plan.ts";
import { awaitedApproval, type Journey } from "../core/journey/state.ts";
import type { Task } from "../core/task.ts";
import { NO_USAGE } from "../core/usage.ts";
import { Obstacle } from "../repo/site.ts";
import { newJourneyId, outputFile, type Progress, type Run } from "../runner/context.ts";
import { drive } from "../runner/drive.ts";
import { Journal, readEvents } from "../runner/journal/journal.ts";
import { isolated } from "./arm-agent.ts";
import type { Scratch } from "./scratch.ts";
import { type Experiment, folderOf, saveExperiment, type UnderWay } from "./store.ts";

/** An experiment while it runs. `experiment` is changed in place, and saved after each change. */
export interface Bench {
  run: Run;
  scratch: Scratch;
  experiment: Experiment;
  /** By arm. */
  configs: readonly Config[];
}

interface Drive extends Bench {
  config: Config;
  task: Task;
  journal: Journal;
  agents: ReadonlyMap<string, Agent>;
  onTurn(journey: Journey): void;
}

export function partFolder({ run, experiment }: Bench, number: number): string {
  return join(folderOf(run.repository.records, experiment.id), String(number));
}

function taskOf({ plan }: Experiment, leg: Leg): Task {
  const task = plan.tasks.find(({ id }) => id === leg.task);
  if (!task) throw new Error(`The experiment has no task ${leg.task}`);
  // A task that is in no backlog has no tick.
  return { ...task, source: "text" };
}

/** Gives the part its base, and a journal that starts as its lead-in's. Until that is saved, it is safe to repeat. */
export async function beginLeg(bench: Bench, leg: Leg): Promise<UnderWay> {
  const { run, scratch, experiment } = bench;
  const { plan } = experiment;
  await scratch.setBranches({ [scratch.base]: leg.kind === "trial" ? leg.onto : plan.commit });
  rmSync(partFolder(bench, leg.number), { recursive: true, force: true });
  if (leg.leadIn !== null) {
    const { events } = readEvents(partFolder(bench, leg.leadIn));
    const journal = new Journal(partFolder(bench, leg.number));
    try {
      journal.append(branchFrom(events, plan, newJourneyId(taskOf(experiment, leg))));
    } finally {
      journal.close();
    }
  }
  experiment.underWay = { leg, forks: {}, branches: {}, usage: NO_USAGE };
  saveExperiment(run.repository.records, experiment);
  return experiment.underWay;
}

/** Throws an Obstacle, or the signal's reason, when it is stopped. Calling it again carries on. */
export async function runLeg(bench: Bench, underWay: UnderWay): Promise<{ part: Part; journey: Journey }> {
  const { run, experiment } = bench;
  const { plan } = experiment;
  const { leg } = underWay;
  const folder = partFolder(bench, leg.number);
  const partOf = (journey: Journey): Part =>
    leg.kind === "trial"
      ? trialOf(plan, leg, journey, readEvents(folder).events)
      : leadInOf(plan, leg, journey);
  const driving = {
    ...bench,
    onTurn(journey: Journey): void {
      underWay.usage = partOf(journey).usage;
      saveExperiment(run.repository.records, experiment);
    },
    config: bench.configs[leg.arm] ?? run.config,
    task: taskOf(experiment, leg),
    agents: agentsOf(bench, underWay),
    journal: new Journal(folder),
  };
  const driven = leg.kind === "trial" ? driveUntil(driving, () => false) : driveLeadIn(driving, leg);
  const journey = await driven.finally(() => driving.journal.close());

  // With its prompts and output inside, the experiment's folder is all that there is to delete.
  const output = dirname(outputFile(run.repository.records, journey, 0, "commands"));
  if (existsSync(output)) cpSync(output, folder, { recursive: true });
  rmSync(output, { recursive: true, force: true });
  return { part: partOf(journey), journey };
}

async function driveLeadIn(driving: Drive, { onto }: Leg): Promise<Journey> {
  const {
    run,
    scratch,
    experiment: { plan },
  } = driving;
  const entered = await driveUntil(driving, (journey) => hasEntered(plan, journey));
  if (!plan.stacked || !hasEntered(plan, entered)) return entered;
  // The tasks before this one land meanwhile. Git refuses if an earlier try has moved the base already.
  await run.repository.git.attempt(["update-ref", `refs/heads/${scratch.base}`, onto, plan.commit]);
  return driveUntil(driving, (journey) => hasReached(plan, journey));
}

function agentsOf(bench: Bench, { leg, forks }: UnderWay): Map<string, Agent> {
  const { run, scratch, experiment } = bench;
  const { leadIn, judgeFiles } = experiment.plan;
  const inherited =
    leadIn === "shared" && leg.leadIn !== null ? readEvents(partFolder(bench, leg.leadIn)).events : [];
  const isolation = {
    shared: new Set(inherited.flatMap((event) => (event.type === "turn-started" ? event.session : []))),
    forks,
    onFork(session: string, copy: string): void {
      forks[session] = copy;
      saveExperiment(run.repository.records, experiment);
    },
    hidden: [scratch.judge, ...judgeFiles.map((path) => join(run.repository.root, path))],
  };
  return new Map([...run.agents].map(([name, agent]) => [name, isolated(agent, isolation)]));
}

/** Drives the journey until it ends, or `isThere`. Nobody is asked for approval, since nothing is kept. */
async function driveUntil(driving: Drive, isThere: (journey: Journey) => boolean): Promise<Journey> {
  const { run, scratch, config, task, journal, agents } = driving;
  const begun = journal.history.journeyOf(task.id);
  if (begun && isThere(begun)) return begun;

  const arrived = new AbortController();
  const onProgress = (progress: Progress): void => {
    // Events are told before their actions start, so none does.
    if (progress.type === "event" && isThere(progress.journey)) arrived.abort();
    if (progress.type === "event" && progress.event.type === "turn-ended") driving.onTurn(progress.journey);
    run.onProgress(progress);
  };
  const own = scratch.runOf(config, {
    journal,
    agents,
    onProgress,
    signal: AbortSignal.any([run.signal, arrived.signal]),
  });
  const journey = await drive(own, { task, journey: begun }).finally(() => own.worktrees.close());
  run.signal.throwIfAborted();
  if (journey.held?.pausesRun) throw new Obstacle(journey.held.reason);
  if (isThere(journey) || !awaitedApproval(journey)) return journey;
  journal.append([{ type: "approved", task: task.id, at: new Date().toISOString() }]);
  return driveUntil(driving, isThere);
}
