/** Turns a request into an experiment: a new one, or a stored one to resume. */
import { createHash, randomInt } from "node:crypto";
import { createAgents } from "../agents/create.ts";
import { pricesWith } from "../agents/prices.ts";
import type { History } from "../core/history.ts";
import type { Rules } from "../core/journey/state.ts";
import { type Step, stepNamed } from "../core/line.ts";
import { EVERY_TASK, readyTasks } from "../core/schedule/schedule.ts";
import type { TaskStatus } from "../core/status.ts";
import { agentsOn, isAgentStep } from "../core/steps/kinds.ts";
import type { Task } from "../core/task.ts";
import { listed } from "../core/text.ts";
import type { Config } from "../project/config/config.ts";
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
import { type ExperimentPlan, type NewTask, withTasks } from "./core/plan.ts";
import { leadInSteps } from "./core/split.ts";
import { findEarlier } from "./earlier.ts";
import { examineJudge } from "./judge.ts";
import { choosePastTasks, findSeal, type Searching } from "./past-tasks.ts";
import { type Experiment, type ExperimentRequest, listExperimentIds } from "./store.ts";
import { loadVariation, type Variation } from "./vary.ts";

export interface Design {
  experiment: Experiment;
  variation: Variation;
  estimate: ExperimentEstimate;
  /** Whether the experiment is in the store already. */
  begun: boolean;
}

const MAX_REPEAT = 100;

/**
 * Starts no agent, though finding past tasks runs their tests. Throws an InputError for an experiment that could
 * not run, or could give no pair.
 */
export async function designExperiment(
  workspace: Workspace,
  history: History,
  asked: ExperimentRequest,
  { anew = false, jobs, ...searching }: Searching & { anew?: boolean; jobs?: number } = {},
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
  let tasks: Promise<NewTask[]> | undefined;
  const listTasks = (): Promise<NewTask[]> => {
    tasks ??= chooseTasks(workspace, history, asked, variation, searching);
    return tasks;
  };
  const begun = anew
    ? undefined
    : await findEarlier(workspace, asked, { settings, written, commit }, listTasks);

  const experiment = begun ?? {
    id: String(Number(listExperimentIds(repository.records).at(-1) ?? 0) + 1),
    startedAt: new Date().toISOString(),
    asked,
    settings,
    written,
    plan: withTasks(
      await createPlan(workspace, asked, variation, { commit, ...searching }),
      await listTasks(),
    ),
    parts: [],
    underWay: [],
  };
  const abilities = Object.fromEntries(
    [...(await createAgents(config.agents, repository.root))].map(([name, agent]) => [name, agent.abilities]),
  );
  const rules = lines.map((line) => ({ line, abilities })) as [Rules, ...Rules[]];
  const estimate = estimateOf(experiment.plan, rules, readWholeJourneys(workspace), {
    jobs,
    parts: experiment.parts,
    line: config.line,
    priceOf: (model) => pricesWith(config.prices).of(model),
  });
  if (estimate.pairs === 0) {
    throw new InputError({
      cause: `One task can give no pair: "${variation.step.name}" calls its agent only when a task does not fit what has landed before it.`,
      fix: "Give two or more tasks that touch the same code, with --tasks.",
    });
  }
  return { experiment, variation, estimate, begun: begun !== undefined };
}

/** The plan, with no task yet. */
async function createPlan(
  workspace: Workspace,
  asked: ExperimentRequest,
  { vary, question, step, sentBack, bypass, bypassesJudge, stacked, arms }: Variation,
  { commit, signal }: Searching & { commit: string },
): Promise<ExperimentPlan> {
  const { history: commits, closeNetwork } = asked;
  const configs = arms.map(({ config }) => config) as [Config, ...Config[]];
  const split = { step: step.name, sentBack, bypass };
  // When the step itself is on or off, only some lines have it.
  const { line } = configs.find((each) => stepNamed(each.line, step.name)) ?? configs[0];
  return {
    vary,
    question,
    ...split,
    bypassesJudge,
    arms: arms.map(({ label, inherits, change }) => ({ label, inherits, change })),
    tasks: [],
    ...(commits !== undefined && {
      history: {
        commits,
        tasks: {},
        seal: await findSeal(workspace, configs, { commit, closeNetwork, signal }),
      },
    }),
    repeat: asked.repeat ?? 1,
    judge: asked.judge ?? null,
    judgeFiles: asked.judge === undefined ? [] : await examineJudge(workspace, asked.judge, commit),
    margin: asked.margin ?? DEFAULT_MARGIN,
    seed: asked.seed ?? randomInt(1, 1e9),
    commit,
    leadIn: await chooseLeadIn(workspace, leadInSteps(line, split)),
    stacked,
  };
}

async function chooseTasks(
  workspace: Workspace,
  history: History,
  { history: commits, tasks }: ExperimentRequest,
  { stacked }: Variation,
  searching: Searching,
): Promise<NewTask[]> {
  if (commits !== undefined)
    return choosePastTasks(workspace, { commits, tasks, landing: stacked }, searching);
  const all = await listBacklog(workspace);
  return tasksOf(await readTaskStatuses(workspace, history, all, { commits: false }), tasks);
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
        : "It needs open tasks that wait for no other. `lineage status` lists the backlog, and --history takes tasks from past commits.",
  });
}

/**
 * Arms share one lead-in only if every agent in it keeps its prompt cache on a fork or a copy. Otherwise
 * a fork would cost more than the resume that it stands for.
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
    .every((agent) => agents.get(agent)?.forkKeepsCache || agents.get(agent)?.resumesCopies);
  return shareable ? "shared" : "own";
}

function digest(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex");
}
