/** Has an agent write better texts for the thin tasks. It sees the change, and must not pass it on. */
import { pricesWith } from "../agents/prices.ts";
import { taskFromText } from "../core/task.ts";
import { oneLine, paragraphs } from "../core/text.ts";
import {
  ASSUMED_PRICE,
  costOf,
  NO_USAGE,
  sumUsage,
  totalTokens,
  type Usage,
  usualPrice,
} from "../core/usage.ts";
import type { Checkout } from "../handoff/checkout.ts";
import { createColdAgent } from "../handoff/cold-agent.ts";
import { enclosed } from "../project/prompts/compose.ts";
import { mask } from "../system/secrets/mask.ts";
import { type Candidate, readChange } from "./candidates.ts";
import type { Description, DescriptionCost } from "./core/summary.ts";
import { cleanSource, quotesFixOf } from "./core/wording.ts";
import type { PastTasks } from "./find.ts";
import { keptDescriptions } from "./kept.ts";

export interface DescribeRequest {
  agent?: string;
  model?: string;
  /** Dollars. No session begins once they are spent. */
  budget?: number;
  dryRun?: boolean;
  /** Called before anything is spent. */
  onEstimate: (cost: DescriptionCost) => void;
  onProgress: (text: string) => void;
}

const MAX_PART_LENGTH = 20_000;
const CHARACTERS_PER_TOKEN = 3.5;
/** What a session is assumed to take beside its prompt: the agent's own instructions, and the answer. */
const OWN_TOKENS = 12_000;
const OUTPUT_TOKENS = 800;
/** An agent that fails this often in a row has met a limit, or lost its login. */
const MAX_FAILURES = 3;

/** Each text is kept as soon as it is written. Throws an InputError when the agent cannot be used. */
export async function describeThinTasks(
  checkout: Checkout,
  { tasks, candidates }: PastTasks,
  request: DescribeRequest,
): Promise<Description> {
  const thin = tasks.flatMap(
    (task) => (task.thin && task.origin !== "agent" && candidates.get(task.commit)) || [],
  );
  const result: Description = {
    estimate: { tasks: thin.length, usd: 0, assumed: false },
    written: [],
    refused: [],
    stopped: null,
    usage: NO_USAGE,
  };
  if (thin.length === 0) return result;
  const agent = await createColdAgent(checkout, request);
  const questions: { candidate: Candidate; variables: object }[] = [];
  for (const candidate of thin)
    questions.push({ candidate, variables: await readVariables(checkout, candidate) });
  const price = pricesWith(checkout.config.prices).of(agent.model);
  const length = questions.reduce(
    (sum, { variables }) => sum + agent.prompt("describe", variables).length,
    0,
  );
  const tokens = {
    ...NO_USAGE,
    cache_write: length / CHARACTERS_PER_TOKEN + thin.length * OWN_TOKENS,
    output: thin.length * OUTPUT_TOKENS,
  };
  result.estimate = {
    tasks: thin.length,
    usd: costOf(tokens, price ?? usualPrice(ASSUMED_PRICE)),
    assumed: !price,
  };
  request.onEstimate(result.estimate);
  if (request.dryRun) return result;

  const kept = keptDescriptions(checkout);
  let failures = 0;
  for (const [index, { candidate, variables }] of questions.entries()) {
    result.stopped =
      failures >= MAX_FAILURES
        ? `the agent failed ${failures} times in a row`
        : overBudget(result.usage, request.budget);
    if (result.stopped) break;
    const { commit } = candidate;
    const answer = await agent.ask("describe", taskFromText("Describe a commit"), variables, []);
    result.usage = sumUsage(agent.spent);
    failures = "problem" in answer ? failures + 1 : 0;
    let cause: string | undefined;
    if ("problem" in answer) cause = answer.problem;
    else {
      const { outcome, why_stopped: why, goal = candidate.subject, state } = answer.report;
      const change = await readChange(checkout, candidate);
      const { title, body } = cleanSource({ origin: "agent", title: goal, body: state }, change);
      if (outcome !== "done") cause = why ?? outcome;
      else if (quotesFixOf(change)(`${answer.report.goal ?? ""}\n${state}`))
        cause = "it quotes the commit's code";
      else kept.write(commit, { title, body });
    }
    if (cause === undefined) result.written.push(commit);
    else result.refused.push({ commit, cause: oneLine(cause, 300) });
    const said = cause === undefined ? "written" : `not kept: ${oneLine(cause, 100)}`;
    request.onProgress(`[${index + 1}/${thin.length}] ${commit.slice(0, 10)} ${said}`);
  }
  return result;
}

function overBudget(usage: Usage, budget: number | undefined): string | null {
  if (budget === undefined) return null;
  if (usage.usd === null && totalTokens(usage) > 0)
    return "the model has no known price, so --budget cannot be kept. Give one under `prices` in lineage.yaml";
  return (usage.usd ?? 0) >= budget ? "the budget is spent" : null;
}

async function readVariables(
  { repository }: Checkout,
  { commit, parent, message, merged, split }: Candidate,
): Promise<object> {
  const diffOf = (paths: readonly string[]): Promise<string> =>
    repository.git.run([
      "diff-tree",
      "-r",
      "-p",
      "--no-ext-diff",
      "--no-textconv",
      parent,
      commit,
      "--",
      ...paths,
    ]);
  const parts = {
    message: paragraphs(message.trim(), ...merged),
    tests: await diffOf(split.tests.map(({ path }) => path)),
    code: await diffOf(split.code),
  };
  const fit = (text: string): string =>
    text.length > MAX_PART_LENGTH ? `${text.slice(0, MAX_PART_LENGTH)}\n[The rest is left out.]` : text;
  return Object.fromEntries(
    Object.entries(parts).map(([name, text]) => [name, enclosed(name, fit(mask(text)))]),
  );
}
