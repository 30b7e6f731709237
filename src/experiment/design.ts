/** From what was typed to the experiment that it means: a new one, or one that is there to carry on. */
import { createHash, randomInt } from "node:crypto";
import { createAgents } from "../agents/create.ts";
import type { History } from "../core/history.ts";
import type { Rules } from "../core/journey/state.ts";
import type { Step } from "../core/line.ts";
import { EVERY_TASK, queueOf } from "../core/schedule/schedule.ts";
import type { TaskStatus } from "../core/status.ts";
import { agentsOn, isAgentStep, lands } from "../core/steps/kinds.ts";
import type { Task } from "../core/task.ts";
import { listed } from "../core/text.ts";
import { baseOf, listedTasks, statusesOf, taskNamed, type Workspace } from "../project/workspace.ts";
import { baseTip } from "../repo/site.ts";
import { InputError } from "../system/input-error.ts";
import { DEFAULT_MARGIN } from "./core/compare.ts";
import { type Outlook, outlookOf } from "./core/outlook.ts";
import type { Plan } from "./core/plan.ts";
import { leadInSteps, startsFromSession } from "./core/split.ts";
import { earlier } from "./earlier.ts";
import { examineJudge } from "./judge.ts";
import { type Asked, type Experiment, experimentIds } from "./store.ts";
import { type Variation, variationOf } from "./vary.ts";

export interface Design {
  experiment: Experiment;
  variation: Variation;
  outlook: Outlook;
  /** Whether the experiment is in the store already. */
  begun: boolean;
}

const MAX_REPEAT = 100;

/** Changes nothing. Throws an InputError for an experiment that could not run, or could give no pair. */
export async function designOf(
  workspace: Workspace,
  history: History,
  asked: Asked,
  { anew = false } = {},
): Promise<Design> {
  const { repository, config } = workspace;
  if ((asked.repeat ?? 1) > MAX_REPEAT)
    throw new InputError({
      cause: `--repeat can be at most ${MAX_REPEAT}.`,
      fix: "More tasks tell more than more repeats.",
    });
  const variation = variationOf(asked.vary, repository.root, config);
  const lines = variation.arms.map((arm) => arm.config.line);
  const agents = lines.flatMap(agentsOn).map((name) => config.agents[name]);
  const settings = createHash("sha256")
    .update(JSON.stringify([lines, agents, config.templates, config.setup, config.test]))
    .digest("hex");
  const commit = await baseTip({ repository, base: await baseOf(workspace) });
  const begun = anew ? undefined : await earlier(workspace, asked, { settings, commit });

  const experiment = begun ?? {
    id: String(Number(experimentIds(repository.records).at(-1) ?? 0) + 1),
    startedAt: new Date().toISOString(),
    asked,
    settings,
    plan: await planOf(workspace, history, asked, variation, commit),
    parts: [],
    underWay: null,
  };
  const abilities = Object.fromEntries(
    [...(await createAgents(config.agents, repository.root))].map(([name, agent]) => [name, agent.abilities]),
  );
  const rules = lines.map((line) => ({ line, abilities })) as [Rules, ...Rules[]];
  const outlook = outlookOf(experiment.plan, rules, history.journeys);
  if (outlook.pairs === 0) {
    throw new InputError({
      cause: `One task can give no pair: "${variation.step.name}" calls its agent only when a task does not fit what has landed before it.`,
      fix: "Give two or more tasks that touch the same code, with --tasks.",
    });
  }
  return { experiment, variation, outlook, begun: begun !== undefined };
}

async function planOf(
  workspace: Workspace,
  history: History,
  asked: Asked,
  { step, keys, arms }: Variation,
  commit: string,
): Promise<Plan> {
  const statuses = await statusesOf(workspace, history, await listedTasks(workspace), { commits: false });
  const stacked = lands(step.kind) && keys[0] !== "retest";
  const split = { step: step.name, sentBack: keys[0] === "on_fail" && !stacked };
  return {
    vary: asked.vary,
    ...split,
    arms: arms.map(({ label, config }) => ({ label, inherits: startsFromSession(config.line, split) })),
    tasks: tasksOf(statuses, asked.tasks),
    repeat: asked.repeat ?? 1,
    judge: asked.judge ?? null,
    judgeFiles: asked.judge === undefined ? [] : await examineJudge(workspace, asked.judge, commit),
    margin: asked.margin ?? DEFAULT_MARGIN,
    seed: asked.seed ?? randomInt(1, 1e9),
    commit,
    leadIn: await leadInOf(workspace, leadInSteps(workspace.config.line, split)),
    stacked,
  };
}

/** A number alone is how many to take. Anything else is ids, with commas between them. */
function tasksOf(statuses: readonly TaskStatus[], asked: string | undefined): Task[] {
  const names = asked === undefined || /^\d+$/.test(asked) ? undefined : asked.split(",");
  const chosen = names
    ? [...new Set(names.flatMap((name) => (name.trim() ? taskNamed(statuses, name.trim()) : [])))]
    : queueOf(statuses, { ...EVERY_TASK, maxTasks: Number(asked ?? Number.POSITIVE_INFINITY) }, new Set());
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

/** Arms can share what went before only if each can have a fork of its sessions at the price of a resume. */
async function leadInOf({ config, repository }: Workspace, before: readonly Step[]): Promise<Plan["leadIn"]> {
  if (before.length === 0) return "none";
  const agents = await createAgents(config.agents, repository.root);
  const shareable = before
    .filter((step) => isAgentStep(step) && step.memory !== "cold")
    .flatMap((step) => agentsOn([step]))
    .every((agent) => agents.get(agent)?.forkKeepsCache);
  return shareable ? "shared" : "own";
}
