/** What is checked before the first agent is paid for. */

import { join } from "node:path";
import { describeCheck, isGreen, type RedBase } from "../../core/check.ts";

import { describeMissingPrice } from "../../core/schedule/run-budget.ts";
import { agentsOn, assigneesOn, edits, isAgentStep } from "../../core/steps/kinds.ts";

import type { Task } from "../../core/task.ts";
import { readBaseTip } from "../../repo/context.ts";
import { runTests } from "../../repo/gate/checks.ts";
import { cleanSubmodules } from "../../repo/worktree/submodules.ts";
import { InputError } from "../../system/input-error.ts";
import { trySandbox } from "../../system/sandbox/probe.ts";
import type { Run } from "../context.ts";
import { describeDifferences } from "./differences.ts";
import { tryMessage, tryPreCommit } from "./try-hooks.ts";
import { tryWrap } from "./try-wrap.ts";

/** Throws an InputError for an agent that is missing or not logged in, or a sandbox or `wrap` that it cannot work under. */
export async function probeAgents(run: Run, names = agentsOn(run.config.line)): Promise<void> {
  const { config, agents, notice } = run;
  await tryWrap(run);
  if (config.sandbox) await trySandbox(config.sandbox);
  for (const name of names.filter((each) => config.sandbox && config.agents[each]?.type === "own"))
    notice(`Agent "${name}" runs inside your program, so the sandbox does not confine it.`);
  const steps = config.line.filter(isAgentStep);
  for (const name of names) {
    const problem = await agents.get(name)?.probe();
    if (problem)
      throw new InputError(
        config.complaint(
          config.defines(["agents", name]) ? ["agents", name] : ["agent"],
          problem.cause,
          problem.fix,
        ),
      );
  }
  checkAccounts(run, names);
  for (const step of steps.filter(
    ({ kind, agent }) => !edits(kind) && agents.get(agent)?.reportsBy === "exit-code",
  )) {
    notice(
      `Step "${step.name}" needs a report, and agent "${step.agent}" has \`reports: false\`. Tasks will park there unless it writes one.`,
    );
  }
}

/** Sets up and tests the base, and tries the git hooks with `first`'s commit message. Returns the failure, if any. */
export async function checkBase(run: Run, first: Task | undefined): Promise<RedBase | undefined> {
  const { config, worktrees } = run;
  const commit = await readBaseTip(run);
  await run.repository.trySigning(commit);
  run.onProgress({
    type: "stage",
    text: config.test === null ? `Setting up ${run.base}` : `Testing ${run.base} before anything is spent`,
  });
  const { setup, failure } = await worktrees.take(
    "base",
    { commit },
    join(run.repository.records, "output", "base.log"),
  );
  const { worktree } = setup;
  const red = async (cause: string, output: string, repairable: boolean): Promise<RedBase> => {
    const advice = await describeDifferences(run, worktree, { setUp: !failure, output });
    await worktrees.release("base");
    return { commit, cause, output, advice, repairable };
  };
  if (failure) return red(failure.cause, failure.output, false);

  if (first) await tryMessage(run, setup, first);
  const check = await runTests((command) => worktree.prepareLaunch(command), config.test, commit);
  if (!isGreen(check)) return red(describeCheck(check), check.output, true);
  run.baseTestSeconds = check.seconds;
  if (check.result === "flaky") run.notice(`On ${run.base}, ${describeCheck(check)}.`);
  // What the tests leave behind, such as a build cache, must not be taken for an agent's work.
  await worktree.recordSetupFiles();
  // This comes after the tests, since a hook that runs them would fail with them.
  const refusal = await tryPreCommit(run, setup, commit);
  if (refusal)
    return red(
      "The pre-commit hook refuses it as it stands, so no task could be committed",
      [refusal.output, refusal.blocked].filter(Boolean).join("\n"),
      true,
    );
  await worktree.sweep();
  await cleanSubmodules(worktree);
  worktrees.releasePristine("base");
  return undefined;
}

/** Says who pays for each agent. Throws an InputError for a model that the run's budget could not count. */
function checkAccounts(run: Run, names: readonly string[]): void {
  const { config, agents, prices } = run;
  const { cap, tokenCap } = run.limits.budget;
  const unpriced = assigneesOn(config.line).find(
    ({ agent, model }) => agents.get(agent)?.pricedBy === "table" && model !== undefined && !prices.of(model),
  );
  if (unpriced && cap !== null && tokenCap === null) throw new InputError(describeMissingPrice(unpriced));
  for (const name of names) {
    const payer = agents.get(name)?.payer?.();
    if (payer) run.notice(`Agent "${name}" is paid for by ${payer}.`);
  }
}
