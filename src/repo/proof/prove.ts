/** Runs what the three questions of a proof ask for, and has the core judge it. */
import { judgeProof } from "../../core/proof/judge.ts";
import type { Proof } from "../../core/proof/proof.ts";
import {
  type NextRun,
  nextAlone,
  nextOnNewCode,
  nextOnOldCode,
  type ProofFacts,
} from "../../core/proof/questions.ts";
import type { SuiteRun } from "../../core/proof/results.ts";
import { newestResults, restAfterLoadError, type Try } from "../../core/proof/tries.ts";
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
  const [alone, onOldCode, onNewCode]: [SuiteRun[], SuiteRun[], SuiteRun[]] = [[], [], []];
  const facts: ProofFacts = { ...split, base, now, alone, onOldCode, onNewCode };
  const seconds = Math.min(
    context.config.timeoutSeconds,
    MIN_SECONDS + SUITE_LENGTHS * Math.max(now.check.seconds, base.check.seconds),
  );

  const ask = async (next: NextRun, runs: SuiteRun[], code: string, tests: string): Promise<void> => {
    let commit = code === tests ? code : undefined;
    for (let skip = next(facts); skip; skip = next(facts)) {
      commit ??= await crossCommits(worktree, split, { code, tests });
      const run = await runSuite(clean, commit, skip, seconds);
      // Every one of the base's tests must be heard. On the old code, one failure is enough.
      runs.push(tests === work.base ? await runPastLoadErrors(clean, run, base, seconds) : run);
    }
  };
  await ask(nextAlone, alone, work.commit, work.commit);
  await ask(nextOnNewCode, onNewCode, work.commit, work.base);
  await ask(nextOnOldCode, onOldCode, work.base, work.commit);
  return judgeProof(facts, work, decisions);
}

/** mocha and pytest stop at a file that does not load, so the files that they did not get to are run without it. */
async function runPastLoadErrors(
  clean: CleanCheckout,
  first: Try,
  base: SuiteRun,
  seconds: number,
): Promise<SuiteRun> {
  const tries = [first];
  for (let skip = restAfterLoadError(tries, base); skip; skip = restAfterLoadError(tries, base))
    tries.push(await runSuite(clean, first.check.commit, skip, seconds));
  return tries.length === 1
    ? first
    : { check: first.check, results: { kind: "named", tests: newestResults(tries) } };
}
