/** Runs what the three questions of a proof ask for, and has the core judge it. */
import { judgeProof } from "../../core/proof/judge.ts";
import type { Proof } from "../../core/proof/proof.ts";
import { nextOnNewCode, nextOnOldCode, type ProofFacts } from "../../core/proof/questions.ts";
import type { SuiteRun } from "../../core/proof/results.ts";
import type { Decision } from "../../core/report.ts";
import type { Work } from "../../core/task.ts";
import type { CleanCheckout } from "../worktree/clean-checkout.ts";
import { recall } from "./remembered.ts";
import { crossCommits, splitChange } from "./split.ts";
import { runSuite, testBase } from "./suite.ts";

/** A test may hang on code that it was not written for, so such a run gets a few times the suite's own time. */
const MIN_SECONDS = 120;
const SUITE_LENGTHS = 4;

/** `now` is the run of the work's own commit. Without `base`, the base's results are recalled, or it is tested. */
export async function prove(
  clean: CleanCheckout,
  work: Work,
  { now, ...given }: { now: SuiteRun; base?: SuiteRun },
  decisions: readonly Decision[],
): Promise<Proof> {
  const { worktree } = clean;
  const { context } = worktree;
  const split = await splitChange(context, work);
  // With no names and the same tests, a run of the base would tell nothing more.
  const needsBase = now.results.kind !== "unnamed" || split.tests.length > 0;
  const base =
    given.base ?? (needsBase ? await testBase(clean, work.base) : (recall(context, work.base) ?? now));
  const [onOldCode, onNewCode]: [SuiteRun[], SuiteRun[]] = [[], []];
  const facts: ProofFacts = { ...split, base, now, onOldCode, onNewCode };
  const seconds = Math.min(
    context.config.timeoutSeconds,
    MIN_SECONDS + SUITE_LENGTHS * Math.max(now.check.seconds, base.check.seconds),
  );

  const ask = async (
    next: typeof nextOnOldCode,
    runs: SuiteRun[],
    from: { code: string; tests: string },
  ): Promise<void> => {
    let commit: string | undefined;
    for (let skip = next(facts); skip; skip = next(facts)) {
      commit ??= await crossCommits(worktree, split, from);
      runs.push(await runSuite(clean, commit, skip, seconds));
    }
  };
  await ask(nextOnNewCode, onNewCode, { code: work.commit, tests: work.base });
  await ask(nextOnOldCode, onOldCode, { code: work.base, tests: work.commit });
  return judgeProof(facts, work, decisions);
}
