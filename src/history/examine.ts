/** Runs a candidate's changed test files on its parent's code and on its own. */
import { filesRunBy, packageScriptsIn } from "../core/gate/scripts.ts";
import type { SuiteRun } from "../core/proof/results.ts";
import { crossCommits } from "../repo/proof/split.ts";
import { runSuite } from "../repo/proof/suite.ts";
import type { CleanCheckout } from "../repo/worktree/clean-checkout.ts";
import type { Candidate } from "./candidates.ts";
import { filesToSkip, judgeRuns, type Outcome } from "./core/runs.ts";

/** `seconds` limits each run. It also returns how long the longest one that finished took. */
export async function examineCandidate(
  clean: CleanCheckout,
  { commit, parent, split }: Candidate,
  seconds: number,
): Promise<{ outcome: Outcome; longest: number }> {
  const { worktree } = clean;
  const { repository, config } = worktree.context;
  const command = config.test ?? "";
  const scripts = packageScriptsIn(String(await repository.readFile(commit, "package.json")));
  const { direct, indirect } = filesRunBy(command, scripts, scripts);
  const files = await repository.git.list(["ls-tree", "-r", "-z", "--name-only", commit]);
  const skipped = filesToSkip(files, split.tests, [...direct, ...indirect]);
  if (!worktree.exists()) await worktree.create();
  const crossed = await crossCommits(worktree, split, { code: parent, tests: commit });

  const before: SuiteRun[] = [];
  let after: SuiteRun | undefined;
  let longest = 0;
  for (;;) {
    const next = judgeRuns({ command, changes: split.tests, before, after });
    if (typeof next !== "string") return { outcome: next, longest };
    const run = await runSuite(clean, next === "before" ? crossed : commit, skipped, seconds);
    // A run that Ctrl-C ended has failed too, which says nothing of the commit.
    worktree.signal.throwIfAborted();
    if (run.check.result !== "timed-out") longest = Math.max(longest, run.check.seconds);
    if (next === "before") before.push(run);
    else after = run;
  }
}
