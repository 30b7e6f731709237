/** Runs one part of an experiment, a lead-in or a trial, by driving a journey as a run does. */
import { cpSync, existsSync, mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Agent } from "../agents/agent.ts";
import type { Event } from "../core/events.ts";
import { awaitedApproval } from "../core/journey/evolve-decision.ts";
import type { Journey } from "../core/journey/state.ts";
import { isWhole } from "../core/journey/summary.ts";
import type { Task } from "../core/task.ts";
import { NO_USAGE } from "../core/usage.ts";
import { Journal } from "../project/journal/journal.ts";
import { readEvents } from "../project/journal/lines.ts";
import { NeedsHumanError } from "../repo/needs-human-error.ts";
import { newJourneyId, outputFile, type Progress, type Run } from "../runner/context.ts";
import { drive } from "../runner/drive.ts";
import { branchFrom, hasCooled, hasEntered, hasReached, leadInOf, trialOf } from "./core/measure.ts";
import type { DuePart } from "./core/next.ts";
import { type ExperimentPart, type ExperimentPlan, startOf } from "./core/plan.ts";
import { isolatedAgent } from "./isolation.ts";
import { preparePastTask } from "./judge-past.ts";
import { jobNamesOf, type Scratch } from "./scratch.ts";
import { type ActivePart, type Experiment, partFolder, saveExperiment } from "./store.ts";
import { closeWorkplace, type ExperimentContext, openWorkplace, packFile } from "./workplace.ts";

export interface EndedPart {
  part: ExperimentPart;
  /** Undefined for a past task whose commit could not be worked on. */
  journey?: Journey;
}

function folderOf({ run, experiment }: ExperimentContext, number: number): string {
  return partFolder(run.repository.records, experiment.id, number);
}

function taskOf({ plan }: Experiment, due: DuePart): Task {
  const task = plan.tasks.find(({ id }) => id === due.task);
  if (!task) throw new Error(`The experiment has no task ${due.task}`);
  // Marked as from no backlog, so that landing ticks nothing.
  return { ...task, source: "text" };
}

/** Starts the part's folder as a copy of its lead-in's, and saves it as under way. Safe to repeat until it is saved. */
export function beginPart(context: ExperimentContext, due: DuePart): ActivePart {
  const { run, experiment } = context;
  const { id, plan } = experiment;
  const folder = folderOf(context, due.number);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (due.leadIn !== null) {
    const events = [...readEvents(folderOf(context, due.leadIn))];
    const journal = new Journal(folder);
    try {
      journal.append(branchFrom(events, plan, newJourneyId(taskOf(experiment, due))));
    } finally {
      journal.close();
    }
    if (plan.history) cpSync(packFile(run, id, due.leadIn), packFile(run, id, due.number));
  }
  const { base } = jobNamesOf(run.repository, id, due.job);
  const branches = { [base]: due.kind === "trial" ? due.onto : startOf(plan, due.task) };
  const active = { due, forks: {}, branches, usage: NO_USAGE };
  experiment.underWay.push(active);
  saveExperiment(run.repository.records, experiment);
  return active;
}

/** Throws a NeedsHumanError, or the signal's reason, when it is stopped. Calling it again carries on. */
export async function runPart(context: ExperimentContext, active: ActivePart): Promise<EndedPart> {
  const { run, experiment } = context;
  const { number, task, round, job } = active.due;
  const ended = await workPart(context, active, await openWorkplace(context, active));
  await closeWorkplace(run, { id: experiment.id, experiment, job }, { keepClean: true });
  if ("part" in ended) {
    const eventsOf = (part: number): Event[] => [...readEvents(folderOf(context, part))];
    const leadIn = experiment.parts.find((part) => part.number === active.due.leadIn);
    const cooled =
      leadIn?.kind === "lead-in" &&
      hasCooled(
        experiment.plan,
        { ...leadIn, events: eventsOf(leadIn.number) },
        { arm: active.due.arm, events: eventsOf(number) },
      );
    return { ...ended, part: { ...ended.part, job, ...(cooled && { cooled }) } };
  }
  const nothing = { usage: NO_USAGE, commit: null, work: null, warmUntil: null };
  return { part: { kind: "lead-in", number, task, round, job, reached: false, ...nothing, ...ended } };
}

async function workPart(
  context: ExperimentContext,
  active: ActivePart,
  scratch: Scratch,
): Promise<EndedPart | { reason: string }> {
  const { run, experiment } = context;
  const { plan } = experiment;
  const { due } = active;
  const folder = folderOf(context, due.number);
  const task = taskOf(experiment, due);
  const partOf = (journey: Journey): ExperimentPart =>
    due.kind === "trial"
      ? trialOf(plan, due, journey, [...readEvents(folder)])
      : leadInOf(plan, due, journey);
  const onProgress = (progress: Progress): void => {
    if (progress.type === "event" && progress.event.type === "turn-ended") {
      const { usage, spent = usage } = partOf(progress.journey);
      active.usage = spent;
      saveExperiment(run.repository.records, experiment);
    }
    run.onProgress(progress);
  };
  const agents = isolatedAgents(context, active, scratch);
  const journal = new Journal(folder);
  const own = scratch.createRun(context.configs[due.arm] ?? run.config, { journal, agents, onProgress });
  own.worktrees.testOutput = experiment.testOutput;
  try {
    const past = plan.history?.tasks[due.task];
    const fault = past && (await preparePastTask(context, own, due, past));
    if (fault) return { reason: fault };
    own.baseTestSeconds = experiment.baseTestSeconds;
    const journey = await (due.kind === "trial"
      ? driveUntil(own, task, () => false)
      : driveLeadIn(own, task, plan, due));
    return { part: partOf(journey), journey };
  } finally {
    await own.worktrees.close().finally(() => journal.close());
    moveOutput(own, task, folder);
  }
}

/** The session of each turn. */
function sessionsIn(events: Iterable<Event>): string[] {
  return [...events].flatMap((event) => (event.type === "turn-started" ? event.session : []));
}

/** Moves the prompts and output into the part's folder, so that deleting the experiment's removes everything. */
function moveOutput({ repository, journal }: Run, task: Task, folder: string): void {
  const journey = [journal.history.journeyOf(task.id)].find(isWhole);
  const output = journey && dirname(outputFile(repository.records, journey, 0, "commands"));
  if (!output || !existsSync(output)) return;
  cpSync(output, folder, { recursive: true });
  rmSync(output, { recursive: true, force: true });
}

async function driveLeadIn(run: Run, task: Task, plan: ExperimentPlan, { onto }: DuePart): Promise<Journey> {
  const entered = await driveUntil(run, task, (journey) => hasEntered(plan, journey));
  if (!plan.stacked || !hasEntered(plan, entered)) return entered;
  // Move the base to where the earlier tasks landed. If an earlier try has moved it already, git refuses,
  // which is harmless.
  await run.repository.git.attempt(["update-ref", `refs/heads/${run.base}`, onto, startOf(plan, task.id)]);
  return driveUntil(run, task, (journey) => hasReached(plan, journey));
}

function isolatedAgents(
  context: ExperimentContext,
  { due, forks }: ActivePart,
  scratch: Scratch,
): Map<string, Agent> {
  const { run, experiment } = context;
  const { leadIn, judgeFiles, history } = experiment.plan;
  const inherited =
    leadIn === "shared" && due.leadIn !== null ? readEvents(folderOf(context, due.leadIn)) : [];
  const isolation = {
    shared: new Set(sessionsIn(inherited)),
    forks,
    onFork(session: string, copy: string): void {
      forks[session] = copy;
      saveExperiment(run.repository.records, experiment);
    },
    hidden: [scratch.names.judge, ...judgeFiles.map((path) => join(run.repository.root, path))],
    offline: Boolean(history?.seal.network),
  };
  return new Map([...scratch.run.agents].map(([name, agent]) => [name, isolatedAgent(agent, isolation)]));
}

/**
 * Drives the journey until it ends or `shouldStop` holds. Approvals are given automatically, since no work is
 * kept.
 */
async function driveUntil(run: Run, task: Task, shouldStop: (journey: Journey) => boolean): Promise<Journey> {
  const { journal } = run;
  const begun = [journal.history.journeyOf(task.id)].find(isWhole);
  if (begun && shouldStop(begun)) return begun;

  const arrived = new AbortController();
  const onProgress = (progress: Progress): void => {
    // Progress is reported before the next action starts, so aborting here keeps it from starting.
    if (progress.type === "event" && shouldStop(progress.journey)) arrived.abort();
    run.onProgress(progress);
  };
  const signal = AbortSignal.any([run.signal, arrived.signal]);
  const journey = await drive({ ...run, onProgress, signal }, { task, journey: begun });
  run.signal.throwIfAborted();
  if (journey.held?.pausesRun) throw new NeedsHumanError(journey.held.reason);
  if (shouldStop(journey) || !awaitedApproval(journey)) return journey;
  journal.append([{ type: "approved", task: task.id, at: new Date().toISOString() }]);
  return driveUntil(run, task, shouldStop);
}
