/** Turns a request into an experiment: a new one, or a stored one to resume. */
import { createHash, randomInt } from "node:crypto";
import { createAgents } from "../agents/create.ts";
import type { History } from "../core/history.ts";
import type { Rules } from "../core/journey/state.ts";
import { type Step, stepNamed } from "../core/line.ts";
import { EVERY_TASK, readyTasks } from "../core/schedule/schedule.ts";
import type { TaskStatus } from "../core/status.ts";
import { agentsOn, isAgentStep } from "../core/steps/kinds.ts";
import type { Task } from "../core/task.ts";
import { listed } from "../core/text.ts";
import { readWholeJourneys } from "../project/journal/journal.ts";
import { overridesIn } from "../project/prompts/templates.ts";
import {
  findBase,
  listBacklog,
  readTaskStatuses,
  requireTask,
  type Workspace,
} from "../project/workspace.ts";
import { readBaseTip } from "../repo/context.ts";
import { InputError } from "../system/input-error.ts";
import { DEFAULT_MARGIN } from "./core/compare.ts";
import { type ExperimentEstimate, estimateOf } from "./core/estimate.ts";
import { nextPart } from "./core/next.ts";
import type { ExperimentPlan } from "./core/plan.ts";
import { leadInSteps } from "./core/split.ts";
import { examineJudge } from "./judge.ts";
import {
  type Experiment,
  type ExperimentRequest,
  type ListedExperiment,
  listExperimentIds,
  listExperiments,
} from "./store.ts";
import { loadVariation, type Variation } from "./vary.ts";

export interface Design {
  experiment: Experiment;
  variation: Variation;
  estimate: ExperimentEstimate;
  /** Whether the experiment is in the store already. */
  begun: boolean;
}

const MAX_REPEAT = 100;

/** Changes nothing. Throws an InputError for an experiment that could not run, or could give no pair. */
export async function designExperiment(
  workspace: Workspace,
  history: History,
  asked: ExperimentRequest,
  { anew = false } = {},
): Promise<Design> {
  const { repository, config } = workspace;
  if ((asked.repeat ?? 1) > MAX_REPEAT)
    throw new InputError({
      cause: `--repeat can be at most ${MAX_REPEAT}.`,
      fix: "More tasks tell more than more repeats.",
    });
  const variation = loadVariation(asked, repository.root, config);
  const lines = variation.arms.map((arm) => arm.config.line);
  const agents = lines.flatMap(agentsOn).map((name) => config.agents[name]);
  const settings = digest([lines, agents, config.templates, config.setup, config.test]);
  // A step's prompt and MCP servers may come from files, which the configuration only names.
  const fromFiles = lines.flatMap((line) => line.filter(isAgentStep)).map(({ prompt, mcp }) => [prompt, mcp]);
  const written = digest([variation.written, fromFiles, overridesIn(config.templates)]);
  const commit = await readBaseTip({ repository, base: await findBase(workspace) });
  const begun = anew ? undefined : await findEarlier(workspace, asked, { settings, written, commit });

  const experiment = begun ?? {
    id: String(Number(listExperimentIds(repository.records).at(-1) ?? 0) + 1),
    startedAt: new Date().toISOString(),
    asked,
    settings,
    written,
    plan: await createPlan(workspace, history, asked, variation, commit),
    parts: [],
    underWay: null,
  };
  const abilities = Object.fromEntries(
    [...(await createAgents(config.agents, repository.root))].map(([name, agent]) => [name, agent.abilities]),
  );
  const rules = lines.map((line) => ({ line, abilities })) as [Rules, ...Rules[]];
  const estimate = estimateOf(experiment.plan, rules, readWholeJourneys(workspace));
  if (estimate.pairs === 0) {
    throw new InputError({
      cause: `One task can give no pair: "${variation.step.name}" calls its agent only when a task does not fit what has landed before it.`,
      fix: "Give two or more tasks that touch the same code, with --tasks.",
    });
  }
  return { experiment, variation, estimate, begun: begun !== undefined };
}

async function createPlan(
  workspace: Workspace,
  history: History,
  asked: ExperimentRequest,
  { vary, question, step, sentBack, bypass, stacked, arms }: Variation,
  commit: string,
): Promise<ExperimentPlan> {
  const statuses = await readTaskStatuses(workspace, history, await listBacklog(workspace), {
    commits: false,
  });
  const split = { step: step.name, sentBack, bypass };
  return {
    vary,
    question,
    ...split,
    arms: arms.map(({ config: _, ...arm }) => arm),
    tasks: tasksOf(statuses, asked.tasks),
    repeat: asked.repeat ?? 1,
    judge: asked.judge ?? null,
    judgeFiles: asked.judge === undefined ? [] : await examineJudge(workspace, asked.judge, commit),
    margin: asked.margin ?? DEFAULT_MARGIN,
    seed: asked.seed ?? randomInt(1, 1e9),
    commit,
    leadIn: await chooseLeadIn(
      workspace,
      leadInSteps(
        arms.find(({ config }) => stepNamed(config.line, step.name))?.config.line ?? workspace.config.line,
        split,
      ),
    ),
    stacked,
  };
}

/**
 * The tasks that `--tasks` picks: a number alone is how many to take, and anything else is ids with commas
 * between them.
 */
function tasksOf(statuses: readonly TaskStatus[], asked: string | undefined): Task[] {
  const names = asked === undefined || /^\d+$/.test(asked) ? undefined : asked.split(",");
  const chosen = names
    ? [...new Set(names.flatMap((name) => (name.trim() ? requireTask(statuses, name.trim()) : [])))]
    : readyTasks(statuses, { ...EVERY_TASK, maxTasks: Number(asked ?? Number.POSITIVE_INFINITY) }, new Set());
  for (const { task, state, waitsFor = [] } of chosen) {
    if (state !== "done" && waitsFor.length === 0) continue;
    throw new InputError({
      cause: `Task ${task.id} ${state === "done" ? "is done already" : `waits for ${listed(waitsFor)}`}.`,
      fix: "Leave it out. Every task is built from the base as it is now.",
    });
  }
  if (chosen.length > 0) return chosen.map(({ task }) => task);
  throw new InputError({
    cause: "There is no task to experiment on.",
    fix:
      asked === "0"
        ? "A number is how many to take. For the task with that id, write --tasks 0,"
        : "It needs open tasks that wait for no other. `lineage status` lists the backlog.",
  });
}

/**
 * Arms share one lead-in only if every agent in it keeps its prompt cache on a fork. Otherwise a fork would
 * cost more than the resume that it stands for.
 */
async function chooseLeadIn(
  { config, repository }: Workspace,
  before: readonly Step[],
): Promise<ExperimentPlan["leadIn"]> {
  if (before.length === 0) return "none";
  const agents = await createAgents(config.agents, repository.root);
  const shareable = before
    .filter((step) => isAgentStep(step) && step.memory !== "cold")
    .flatMap((step) => agentsOn([step]))
    .every((agent) => agents.get(agent)?.forkKeepsCache);
  return shareable ? "shared" : "own";
}

/**
 * Whether a stored experiment is the one that is asked for. To resume an unfinished one, flags may be left
 * out. A finished one must match in full, so that a pilot on a few tasks does not answer a request for all.
 */
function matchesRequest({ asked: was, plan, report }: ListedExperiment, asked: ExperimentRequest): boolean {
  const given = { ...was, repeat: plan.repeat, margin: plan.margin, seed: plan.seed };
  const wanted = report.finished
    ? { ...asked, tasks: asked.tasks ?? null, judge: asked.judge ?? null, repeat: asked.repeat ?? 1 }
    : asked;
  return Object.entries(wanted).every(
    ([key, value]) => value === undefined || (Reflect.get(given, key) ?? null) === value,
  );
}

/** The commits needed to resume. No branch holds them while an experiment is stopped, so git may prune them. */
function commitsNeeded({ plan, parts, underWay }: Experiment): string[] {
  const due = underWay?.due ?? nextPart(plan, parts, new Date().toISOString());
  const leadIn = parts.find(({ number }) => due?.kind === "trial" && number === due.leadIn);
  return [
    plan.commit,
    due?.kind === "judge" ? due.trial.commit : due?.onto,
    leadIn?.kind === "lead-in" ? leadIn.work : null,
    ...Object.values(underWay?.branches ?? {}),
  ].filter((commit) => typeof commit === "string");
}

/**
 * The stored experiment that the same request began or finished, so that repeating a command never pays
 * twice. Throws an InputError for an unfinished one that cannot be resumed.
 */
async function findEarlier(
  { repository, notice }: Workspace,
  asked: ExperimentRequest,
  now: { settings: string; written: string; commit: string },
): Promise<Experiment | undefined> {
  const found = listExperiments(repository.records, ({ message }) => notice(message)).findLast((each) =>
    matchesRequest(each, asked),
  );
  if (!found) return undefined;
  const { id, settings, written, plan, report } = found;
  // An upgrade changes `settings` too. Without `written`, nothing shows that the user changed anything.
  const isUpgraded = settings !== now.settings && (written ?? now.written) === now.written;
  const isChanged = settings !== now.settings && !isUpgraded;
  const fix = "start again with --new.";
  if (report.finished) {
    if (isChanged || plan.commit !== now.commit) return undefined;
    if (isUpgraded) notice(`Experiment ${id} was run by another release of Lineage. You can ${fix}`);
    return found;
  }
  if (isChanged) {
    const cause = `The configuration or a prompt has changed since experiment ${id} began, so its trials may not compare.`;
    throw new InputError({ cause, fix: `Put it back to carry on, or ${fix}` });
  }
  const commits = await Promise.all(commitsNeeded(found).map((commit) => repository.resolveCommit(commit)));
  if (!commits.every(Boolean))
    throw new InputError({
      cause: `Git no longer has a commit that experiment ${id} needs to carry on.`,
      fix: `\`lineage experiment ${id}\` shows what it found so far. You can ${fix}`,
    });
  if (!isUpgraded) return found;
  notice(
    `Experiment ${id} was begun by another release of Lineage, and carries on with this one's prompts and today's settings. For trials that are all alike, ${fix}`,
  );
  return { ...found, settings: now.settings, written: now.written, plan: { ...plan, upgraded: true } };
}

function digest(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex");
}
