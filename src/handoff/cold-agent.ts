/**
 * Asks the project's agent one question, in a new read-only session that sees only a temporary copy of some
 * files.
 */
import { randomUUID } from "node:crypto";
import { constants, cpSync, lstatSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createAgent } from "../agents/create.ts";
import { pricesWith } from "../agents/prices.ts";
import { DEFAULT_BUDGET } from "../core/line.ts";
import { suggest } from "../core/nearest.ts";
import type { Report } from "../core/report.ts";
import { isAgentStep, isReview } from "../core/steps/kinds.ts";
import type { Task } from "../core/task.ts";
import type { TurnEnd } from "../core/turn.ts";
import type { Usage } from "../core/usage.ts";
import { questionPrompt } from "../project/prompts/compose.ts";
import type { TemplateName } from "../project/prompts/templates.ts";
import { InputError } from "../system/input-error.ts";
import { ProcessRegistry } from "../system/process/registry.ts";
import { mask } from "../system/secrets/mask.ts";
import type { Checkout } from "./checkout.ts";

export interface ColdAgent {
  /** Undefined when the agent chooses. */
  model: string | undefined;
  /** What `ask` would send. */
  prompt(template: TemplateName, variables: object): string;
  /** The session sees `files` of the checkout, and no others. */
  ask(
    template: TemplateName,
    task: Task,
    variables: object,
    files: readonly string[],
  ): Promise<{ report: Report } | { problem: string }>;
  /** The usage of each session so far. */
  spent: Usage[];
}

/**
 * Uses the reviewer's agent and model, unless others are chosen. Throws an InputError when the agent cannot
 * be used.
 */
export async function createColdAgent(
  checkout: Checkout,
  chosen: { agent?: string; model?: string },
): Promise<ColdAgent> {
  const { config, repository, signal = new AbortController().signal } = checkout;
  const steps = config.line.filter(isAgentStep);
  const step = steps.find(({ kind }) => isReview(kind)) ?? steps[0];
  const name = chosen.agent ?? step?.agent ?? "claude";
  const settings = Object.hasOwn(config.agents, name) ? config.agents[name] : undefined;
  if (!settings)
    throw new InputError({
      cause: `There is no agent "${name}".`,
      fix: suggest(name, Object.keys(config.agents)),
    });
  const agent = await createAgent(settings, repository.root);
  const complaint = await agent.probe();
  if (complaint) throw new InputError(complaint);

  const usual = name === step?.agent ? step : undefined;
  const model = chosen.model ?? usual?.model;
  const spent: Usage[] = [];
  const prompt: ColdAgent["prompt"] = (template, variables) =>
    questionPrompt(config.templates, template, agent.reportsBy, mask(variables));
  return {
    model,
    spent,
    prompt,
    async ask(template, task, variables, files) {
      const folder = realpathSync(mkdtempSync(join(tmpdir(), "lineage-probe-")));
      try {
        const [directory, scratch, session] = [join(folder, "work"), join(folder, "scratch"), randomUUID()];
        for (const each of [directory, scratch]) mkdirSync(each);
        copyFiles(repository.root, directory, files);
        const { end, usage } = await agent.turn({
          task: task.id,
          step: template,
          kind: "review",
          prompt: prompt(template, variables),
          start: { how: "new" },
          session,
          model,
          effort: usual?.effort,
          budget: step?.budget ?? DEFAULT_BUDGET,
          directory,
          scratch,
          access: "sealed",
          allow: [],
          hidden: [repository.root, repository.gitFolder],
          mcp: {},
          env: { LINEAGE_TASK: task.id, LINEAGE_STEP: template },
          log: join(repository.records, "output", "probe", `${session}.log`),
          processes: new ProcessRegistry(join(folder, "processes")),
          signal,
          prices: pricesWith(config.prices),
          onNotice: checkout.notice,
          onActivity() {},
          onResponse() {},
        });
        signal.throwIfAborted();
        spent.push(usage);
        return end.kind === "reported" ? { report: mask(end.report) } : { problem: problemOf(end) };
      } finally {
        rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
      }
    },
  };
}

/** Symbolic links are left out, since one could lead to a file that the session must not see. */
function copyFiles(from: string, to: string, files: readonly string[]): void {
  for (const file of files) {
    if (lstatSync(join(from, file), { throwIfNoEntry: false })?.isFile())
      cpSync(join(from, file), join(to, file), { mode: constants.COPYFILE_FICLONE });
  }
}

function problemOf(end: TurnEnd): string {
  if ("problem" in end) return end.problem;
  if ("cause" in end) return end.cause;
  if ("detail" in end) return end.detail;
  return "limit" in end ? `it reached its ${end.limit} limit` : end.kind.replace("-", " ");
}
