/** The tests around a trial of a past task: those of the commit that it starts from, and the commit's own as its judge. */
import { describeCheck } from "../core/check.ts";
import { oneLine, sentence } from "../core/text.ts";
import { judgeByPastTests } from "../history/core/judge.ts";
import { runWholeSuite } from "../history/whole-suite.ts";
import { readBaseTip } from "../repo/context.ts";
import { NeedsHumanError } from "../repo/needs-human-error.ts";
import { recall, remember } from "../repo/proof/remembered.ts";
import { crossCommits, splitChange } from "../repo/proof/split.ts";
import { testBase } from "../repo/proof/suite.ts";
import { CleanCheckout } from "../repo/worktree/clean-checkout.ts";
import type { Run } from "../runner/context.ts";
import { checkBase } from "../runner/preflight/preflight.ts";
import type { PastCommit } from "./core/plan.ts";
import { type ExperimentContext, openJudgeFolder } from "./workplace.ts";

/**
 * Sets up and tests the base of a `sealed` run. Returns why no task could land there, if none could. The results
 * are also kept in the `user`'s records, for the judge.
 */
export async function checkPastBase(user: Run, sealed: Run): Promise<string | null> {
  const quiet = { ...sealed, onProgress: () => {}, notice: () => {} };
  user.onProgress({ type: "stage", text: "Testing the commit that it starts from" });
  const red = await checkBase(quiet, undefined);
  if (red)
    return `Its starting commit does not work here: ${sentence(red.cause)} ${oneLine(red.output.slice(-200))}`;
  sealed.baseTestSeconds = quiet.baseTestSeconds;
  const commit = await readBaseTip(sealed);
  const tested = recall(sealed, commit);
  if (tested) remember({ ...sealed, repository: user.repository }, commit, tested);
  return null;
}

/**
 * Judges the past commit's own code, and returns why no trial could pass, if none could. `history` ran only the
 * changed test files, and a test may pass only when it runs alone.
 */
export async function checkPastJudge(
  context: ExperimentContext,
  part: { number: number; job: number },
  past: PastCommit,
): Promise<string | null> {
  const reason = await judgePastTask(context, part, past, past.commit).catch((error: unknown) => {
    if (error instanceof NeedsHumanError) return error.message;
    throw error;
  });
  return reason && `Its own commit fails the judge: ${sentence(reason)}`;
}

/** Runs the past commit's tests on a trial's `result`, and once more if they fail. Returns why it failed, or null. */
export async function judgePastTask(
  experimenting: ExperimentContext,
  part: { number: number; job?: number },
  { commit, parent, passing }: PastCommit,
  result: string,
): Promise<string | null> {
  const { run } = experimenting;
  const context = { ...run, config: { ...run.config, knownFailures: true } };
  const { folder, slot, log } = openJudgeFolder(experimenting, part);
  const clean = new CleanCheckout(context, folder, slot);
  const { worktree } = clean;
  worktree.commandLog = log;
  if (!worktree.exists()) await run.setups.join(() => worktree.create());
  const split = await splitChange(context, await run.repository.readWork(commit, result));
  const crossed = await crossCommits(worktree, split, { code: result, tests: commit });
  const judge = async (): Promise<string | null> => {
    const onParent = await testBase(clean, parent);
    const now = await runWholeSuite(clean, crossed);
    run.signal.throwIfAborted();
    // The same set-up worked for the landing, so the trial is not to blame.
    if (now.check.command !== run.config.test)
      throw new NeedsHumanError(`In the judge's checkout, ${describeCheck(now.check)}.`);
    const verdict = judgeByPastTests(passing, onParent, now);
    return verdict.passed ? null : verdict.reason;
  };
  try {
    return (await judge()) && (await judge());
  } finally {
    await clean.stop();
  }
}
