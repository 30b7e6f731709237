/** The tests around a trial of a past task: those of the commit that it starts from, and the commit's own as its judge. */
import { describeCheck } from "../core/check.ts";
import { oneLine, sentence } from "../core/text.ts";
import { judgeByPastTests } from "../history/core/judge.ts";
import { readBaseTip } from "../repo/context.ts";
import { NeedsHumanError } from "../repo/needs-human-error.ts";
import { recall, remember } from "../repo/proof/remembered.ts";
import { crossCommits, splitChange } from "../repo/proof/split.ts";
import { runSuite, testBase } from "../repo/proof/suite.ts";
import type { CleanCheckout } from "../repo/worktree/clean-checkout.ts";
import type { Run } from "../runner/context.ts";
import { checkBase } from "../runner/preflight/preflight.ts";
import type { PastCommit } from "./core/plan.ts";

/**
 * Sets up and tests the base of a `sealed` run. Returns why no task could land there, if none could. The results
 * are also kept in the `user`'s records, for the judge.
 */
export async function checkPastBase(user: Run, sealed: Run): Promise<string | undefined> {
  const quiet = { ...sealed, onProgress: () => {}, notice: () => {} };
  user.onProgress({ type: "stage", text: "Testing the commit that it starts from" });
  const red = await checkBase(quiet, undefined);
  if (red)
    return `Its starting commit does not work here: ${sentence(red.cause)} ${oneLine(red.output.slice(-200))}`;
  sealed.baseTestSeconds = quiet.baseTestSeconds;
  const commit = await readBaseTip(sealed);
  const tested = recall(sealed, commit);
  if (tested) remember({ ...sealed, repository: user.repository }, commit, tested);
  return undefined;
}

/** Runs the past commit's tests on a trial's `result`, and once more if they fail. Returns why it failed, or null. */
export async function judgePastTask(
  clean: CleanCheckout,
  { commit, parent, passing }: PastCommit,
  result: string,
): Promise<string | null> {
  const { worktree } = clean;
  const { context } = worktree;
  const { repository, config, setups } = context;
  if (!worktree.exists()) await setups.join(() => worktree.create());
  const onParent = await testBase(clean, parent);
  const split = await splitChange(context, await repository.readWork(commit, result));
  const crossed = await crossCommits(worktree, split, { code: result, tests: commit });
  const judge = async (): Promise<string | null> => {
    const run = await runSuite(clean, crossed);
    context.signal.throwIfAborted();
    // The same set-up worked for the landing, so the trial is not to blame.
    if (run.check.command !== config.test)
      throw new NeedsHumanError(`In the judge's checkout, ${describeCheck(run.check)}. Run again to go on.`);
    const verdict = judgeByPastTests(passing, onParent, run);
    return verdict.passed ? null : verdict.reason;
  };
  return (await judge()) && judge();
}
