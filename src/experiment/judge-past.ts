/** The tests around a trial of a past task: those of the commit that it starts from, and the commit's own as its judge. */
import { describeCheck } from "../core/check.ts";
import { without } from "../core/proof/compare.ts";
import { failuresOf } from "../core/proof/results.ts";
import { oneLine, sentence } from "../core/text.ts";
import { judgeByPastTests } from "../history/core/judge.ts";
import { runWholeSuite } from "../history/whole-suite.ts";
import { NeedsHumanError } from "../repo/needs-human-error.ts";
import { recall, remember } from "../repo/proof/remembered.ts";
import { crossCommits, splitChange } from "../repo/proof/split.ts";
import { testBase } from "../repo/proof/suite.ts";
import { CleanCheckout } from "../repo/worktree/clean-checkout.ts";
import type { Run } from "../runner/context.ts";
import { checkBase } from "../runner/preflight/preflight.ts";
import type { DuePart } from "./core/next.ts";
import type { PastCommit } from "./core/plan.ts";
import { saveExperiment } from "./store.ts";
import { type ExperimentContext, openJudgeFolder } from "./workplace.ts";

/**
 * Readies a part's `sealed` run, and returns why its task cannot be worked, if it cannot. A task is tried only
 * once, so that no session's cache cools meanwhile, and no passing fault loses a task that is half paid for.
 */
export async function preparePastTask(
  context: ExperimentContext,
  sealed: Run,
  due: DuePart,
  past: PastCommit,
): Promise<string | null> {
  const { run, experiment } = context;
  const user = { ...sealed, repository: run.repository };
  const known = experiment.pastTestOutput?.[due.task];
  if (known) {
    sealed.worktrees.testOutput = known;
    copyResults(user, sealed, past.start);
    return null;
  }
  run.onProgress({ type: "stage", text: "Testing the commit that it starts from" });
  const quiet = { ...sealed, onProgress: () => {}, notice: () => {} };
  const red = await checkBase(quiet, undefined);
  if (red)
    return `Its starting commit does not work here: ${sentence(red.cause)} ${oneLine(red.output.slice(-200))}`;
  copyResults(sealed, user, past.start);
  // `history` ran only the changed test files, and the commit may have broken another.
  const reason = await judgePastTask(context, due, past, past.commit).catch((error: unknown) => {
    if (error instanceof NeedsHumanError) return error.message;
    throw error;
  });
  if (reason) return `Its own commit fails the judge: ${sentence(reason)}`;
  experiment.baseTestSeconds ??= quiet.baseTestSeconds;
  experiment.pastTestOutput = { ...experiment.pastTestOutput, [due.task]: sealed.worktrees.testOutput ?? [] };
  saveExperiment(run.repository.records, experiment);
  return null;
}

function copyResults(from: Run, to: Run, commit: string): void {
  const tested = recall(from, commit);
  if (tested) remember(to, commit, tested);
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
    if (now.check.command !== run.config.test) {
      // A set-up may compile the tests. If it fails without them too, the machine is to blame, and not the trial.
      const failure = await clean.prepare(result);
      if (failure) throw new NeedsHumanError(`In the judge's checkout, ${failure.cause}.`);
      return `with the commit's tests, ${describeCheck(now.check)}`;
    }
    const verdict = judgeByPastTests(passing, onParent, now);
    if (!verdict.passed) return verdict.reason;
    // A commit that adds a failing test could not have landed.
    const [added] = result === commit ? without(failuresOf(now), failuresOf(onParent)) : [];
    return added ? `its new test "${oneLine(added.name || added.file, 100)}" fails` : null;
  };
  try {
    return (await judge()) && (await judge());
  } finally {
    await clean.stop();
  }
}
