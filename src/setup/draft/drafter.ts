/** `lineage draft`: one read-only session turns a goal into tasks. */

import { existsSync } from "node:fs";
import { basename } from "node:path";
import type { NewTask } from "../../backlog/format.ts";
import type { ListedTask } from "../../core/status.ts";
import { isAgentStep } from "../../core/steps/kinds.ts";
import { taskFromText } from "../../core/task.ts";
import { oneLine } from "../../core/text.ts";
import { sumUsage, type Usage } from "../../core/usage.ts";
import type { Checkout } from "../../handoff/checkout.ts";
import { type ColdAgent, createColdAgent } from "../../handoff/cold-agent.ts";
import { listCheckoutFiles } from "../../repo/log/drift.ts";
import { InputError } from "../../system/input-error.ts";
import { relativeToRoot } from "../../system/paths.ts";
import { readText } from "../../system/text-file.ts";
import { findAgentsOnPath } from "../init/detect.ts";
import { newTasksIn } from "./new-tasks.ts";

export interface Goal {
  title: string;
  text: string;
  /** The file that it was read from, as a path from the repository's root. */
  spec: string | null;
}

export type DraftResult = { usage: Usage } & (
  | { plan: string; newTasks: NewTask[]; repeated: string[] }
  | { problem: string }
);

const MAX_SPEC_BYTES = 500_000;
const MAX_DRAFTED = 30;
const MAX_LISTED = 200;

/** `given` is the goal itself, or the path of a file that holds it. */
export function readGoal(given: string, root: string): Goal {
  const isPath = existsSync(given) || /^\S+\.(?:md|markdown|txt|rst|adoc)$/i.test(given);
  const text = (isPath ? readText(given, given, MAX_SPEC_BYTES) : given)?.trim();
  if (!text || text.includes("\0")) {
    throw new InputError({
      cause:
        text === undefined
          ? `There is no file ${given}.`
          : text
            ? `${given} is not a text file.`
            : "The goal is empty.",
      fix: 'Name a spec file, or say what you want: lineage draft "Let people log in with a passkey"',
    });
  }
  if (!isPath) return { title: taskFromText(text).title, text, spec: null };
  const title = /^# +(.+)/m.exec(text)?.[1] ?? basename(given);
  return { title: oneLine(title, 100), text, spec: relativeToRoot(root, given) };
}

/** Spends nothing until `propose` is called. Throws an InputError when the agent cannot be used. */
export async function createDrafter(
  checkout: Checkout,
  goal: Goal,
  listed: readonly ListedTask[],
  chosen: { agent?: string; model?: string },
): Promise<{ prompt: string; propose: () => Promise<DraftResult> }> {
  const { config, repository } = checkout;
  const planner = checkout.configured ? config.line.find(isAgentStep) : undefined;
  const name = chosen.agent ?? planner?.agent ?? findAgentsOnPath(repository.root)[0];
  const agent = await createColdAgent(checkout, {
    agent: name,
    model: chosen.model ?? (name === planner?.agent ? planner?.model : undefined),
  });
  const shown = listed.toSorted((a, b) => Number(a.done) - Number(b.done)).slice(0, MAX_LISTED);
  const variables = {
    goal: goal.text,
    spec: goal.spec,
    listed: shown.map(({ title, done }) => oneLine(title, 200) + (done ? " (done)" : "")),
    test: config.test,
    max_tasks: MAX_DRAFTED,
  };
  return {
    prompt: agent.prompt("draft", variables),
    propose: () => draftTasks(checkout, goal, listed, agent, variables),
  };
}

async function draftTasks(
  checkout: Checkout,
  goal: Goal,
  listed: readonly ListedTask[],
  agent: ColdAgent,
  variables: object,
): Promise<DraftResult> {
  const files = await listCheckoutFiles(checkout.repository);
  const answer = await agent.ask("draft", taskFromText(goal.title), variables, files);
  const usage = sumUsage(agent.spent);
  if ("problem" in answer) return { usage, problem: answer.problem };

  const { report } = answer;
  const { newTasks, repeated } = newTasksIn(
    report,
    listed.map(({ title }) => title),
  );
  if (report.outcome === "blocked" || report.outcome === "failed" || newTasks.length + repeated.length === 0)
    return { usage, problem: report.why_stopped ?? report.state };
  const source = goal.spec !== null && files.includes(goal.spec) ? ` See ${goal.spec}.` : "";
  return {
    usage,
    plan: report.state,
    newTasks: newTasks.map((each) => ({ ...each, description: (each.description + source).trim() })),
    repeated,
  };
}
