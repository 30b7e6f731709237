/** Runs a whole suite for `judgeByPastTests`. */
import { failuresOf, filesOf, type SuiteRun, testsOf } from "../core/proof/results.ts";
import { MAX_TRIES, newestResults, type Try } from "../core/proof/tries.ts";
import { runSuite } from "../repo/proof/suite.ts";
import type { CleanCheckout } from "../repo/worktree/clean-checkout.ts";

/**
 * mocha and pytest stop at a file that does not load, and an old commit often has one that needs a package of its
 * day. The other files are then run without it.
 */
export async function runWholeSuite(
  clean: CleanCheckout,
  commit: string,
  seconds?: number,
): Promise<SuiteRun> {
  const first = await runSuite(clean, commit, [], seconds);
  const tries = [first];
  for (let last = first; wasStopped(last) && tries.length < MAX_TRIES; tries.push(last))
    last = await runSuite(clean, commit, [...last.skipped, ...filesOf(testsOf(last))], seconds);
  return tries.length === 1
    ? first
    : { check: first.check, results: { kind: "named", tests: newestResults(tries) } };
}

function wasStopped(run: Try): boolean {
  const sharesProcess = run.results.kind === "named" && run.results.sharesProcess === true;
  return sharesProcess && failuresOf(run).some(({ status, file }) => status === "unloaded" && file !== "");
}
