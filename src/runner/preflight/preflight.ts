/** What is checked before the first agent is paid for. */

import { join } from "node:path";
import { describeCheck, isGreen, type RedBase } from "../../core/check.ts";
import { failuresOf } from "../../core/proof/results.ts";
import { describeMissingPrice } from "../../core/schedule/run-budget.ts";
import { agentsOn, assigneesOn, edits, isAgentStep } from "../../core/steps/kinds.ts";
import type { Task } from "../../core/task.ts";
import { readBaseTip } from "../../repo/context.ts";
import { testFirst } from "../../repo/proof/suite.ts";
import { cleanSubmodules } from "../../repo/worktree/submodules.ts";
import type { Worktree } from "../../repo/worktree/worktree.ts";
import { InputError } from "../../system/input-error.ts";
import { supervise } from "../../system/process/supervise.ts";
import { trySandbox } from "../../system/sandbox/probe.ts";
import type { Run } from "../context.ts";
import { describeDifferences } from "./differences.ts";
import { tryMessage, tryPreCommit } from "./try-hooks.ts";
import { tryWrap } from "./try-wrap.ts";

const NO_NAMES =
  "`known_failures` covers only tests that fail by name, and Lineage read no such failure. If the test runner is not recognised, name its report files under `results`";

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
  const { worktree, clean } = setup;
  const red = async (
    where: Worktree,
    cause: string,
    output: string,
    repairable: boolean,
  ): Promise<RedBase> => {
    const advice = await describeDifferences(run, where, { setUp: !failure, output });
    await worktrees.release("base");
    return { commit, cause, output, advice, repairable };
  };
  if (failure) return red(worktree, failure.cause, failure.output, false);

  if (first) await tryMessage(run, setup, first);
  const tested = await setup.withCleanCheckout(() => testFirst(clean, commit));
  const { check } = tested;
  if (!isGreen(check)) {
    const canBeKnown = !config.knownFailures && check.result === "failed";
    const failingTests = (canBeKnown && failuresOf(tested).length) || undefined;
    const cause = [describeCheck(check), config.knownFailures && NO_NAMES].filter(Boolean).join(". ");
    return { ...(await red(clean.worktree, cause, check.output, true)), failingTests };
  }
  run.baseTestSeconds = check.seconds;
  run.baseKnownFailures = check.knownFailures;
  if (check.result === "flaky" || check.knownFailures) run.notice(`On ${run.base}, ${describeCheck(check)}.`);
  if (tested.results.kind === "unreadable" && config.proof !== "off")
    run.notice(`No task can be proved, since on ${run.base} ${tested.results.cause}.`);
  const testOutput = await clean.listOutput();
  worktree.recordTestOutput(testOutput);

  // This comes after the tests, since a hook that runs them would fail with them.
  await setup.resumeForHooks();
  let refusal = await tryPreCommit(run, setup, commit);
  // The hook may need what the test command installs, and no test has run in this folder.
  if (refusal && config.test !== null && testOutput.length > 0) {
    await supervise(await worktree.prepareLaunch(config.test));
    refusal = await tryPreCommit(run, setup, commit);
  }
  if (refusal)
    return red(
      worktree,
      "The pre-commit hook refuses the base branch as it stands, so no task could be committed",
      [refusal.output, refusal.blocked].filter(Boolean).join("\n"),
      true,
    );
  if (setup.hooks?.events.length) {
    await worktree.sweep();
    await cleanSubmodules(worktree);
  }
  worktrees.releasePristine("base", testOutput);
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
