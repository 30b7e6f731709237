/** Runs the tests and other checks on a commit, in a clean checkout. */
import { mkdirSync } from "node:fs";
import { type Check, isGreen } from "../../core/check.ts";
import { failuresOf } from "../../core/proof/results.ts";
import {
  judgeTries,
  newestResults,
  type TestedCommit,
  type Try,
  type TryRules,
} from "../../core/proof/tries.ts";
import { prepareCollector } from "../../system/test-runners/collect.ts";
import { runCheck, untested } from "../gate/checks.ts";
import type { Repository } from "../repository.ts";
import type { CleanCheckout } from "../worktree/clean-checkout.ts";
import type { SetupFailure } from "../worktree/setup.ts";
import { removeTree } from "../worktree/untrusted.ts";
import { recall, remember } from "./remembered.ts";

/** The repositories whose tests pass only without the hooks that read their names. */
const unhookable = new WeakSet<Repository>();

function failedSetup({ command, cause, output }: SetupFailure, commit: string): Check {
  return { ...untested(commit), command, result: "failed", output: `${cause}\n${output}`.trim() };
}

/** Runs any command once. If `setup` or `start` fails, that is returned as the failed check. */
export async function checkCommit(
  clean: CleanCheckout,
  commit: string,
  command: string,
  seconds?: number,
): Promise<Check> {
  const failure = await clean.prepare(commit);
  if (failure) return failedSetup(failure, commit);
  const launch = await clean.worktree.prepareLaunch(command);
  return runCheck({ ...launch, command, seconds: seconds ?? launch.seconds }, commit);
}

/** Runs the test command once, without the test files in `skipped`. */
export async function runSuite(
  clean: CleanCheckout,
  commit: string,
  skipped: readonly string[] = [],
  seconds?: number,
): Promise<Try> {
  const { worktree } = clean;
  const { config, repository } = worktree.context;
  const { test, results: globs } = config;
  if (test !== null && unhookable.has(repository))
    return { check: await checkCommit(clean, commit, test, seconds), results: { kind: "unnamed" }, skipped };
  const failure = await clean.prepare(commit);
  if (failure)
    return {
      check: failedSetup(failure, commit),
      results: { kind: "unreadable", cause: failure.cause },
      skipped,
    };
  if (test === null) return { check: untested(commit), results: { kind: "unnamed" }, skipped };

  const scratch = `${worktree.path}.results`;
  removeTree(scratch);
  mkdirSync(scratch, { mode: 0o700 });
  try {
    const collector = await prepareCollector(test, {
      directory: worktree.path,
      scratch,
      globs,
      skip: skipped,
    });
    const { command } = collector;
    const launch = await worktree.prepareLaunch(command, { scratch });
    const check = await runCheck({ ...launch, command, seconds: seconds ?? launch.seconds }, commit);
    return { check: { ...check, command: test }, results: await collector.read(), skipped };
  } finally {
    removeTree(scratch);
  }
}

/**
 * Tests a commit, with the further tries that `judgeTries` asks for. With `known_failures`, what fails on
 * `base` holds nothing up, and a commit that is its own base is green whichever tests fail.
 *
 * `sameCode` is a commit that differs only in Lineage's own files. The second try is made there first, and if it
 * fails too, that red result is returned: one run then shows both that it is no flake and that the code is to blame.
 */
export async function testCommit(
  clean: CleanCheckout,
  commit: string,
  { base, confirmFlakes = false, sameCode }: { base: string; confirmFlakes?: boolean; sameCode?: string },
): Promise<TestedCommit> {
  const { context } = clean.worktree;
  const { knownFailures, results } = context.config;
  const tries: [Try, ...Try[]] = [await runSuite(clean, commit)];
  const judge = (all: [Try, ...Try[]], known: TryRules["known"]): ReturnType<typeof judgeTries> =>
    judgeTries(all, {
      known,
      confirmFlakes: confirmFlakes || base === commit,
      canSkip: results.length === 0,
    });
  const tryUntilJudged = async (knownNow: () => TryRules["known"]): Promise<TestedCommit> => {
    for (;;) {
      const next = judge(tries, knownNow());
      if (!("skip" in next)) return next;
      tries.push(await runSuite(clean, commit, next.skip));
    }
  };
  const mayBeKnown = knownFailures && !isGreen(tries[0].check) && failuresOf(tries[0]).length > 0;
  const second = judge(tries, undefined);
  if (sameCode && !mayBeKnown && "skip" in second) {
    const there = judge([tries[0], await runSuite(clean, sameCode, second.skip)], undefined);
    if (!("skip" in there) && !isGreen(there.check)) return there;
  }
  const known = mayBeKnown && base !== commit ? await testBase(clean, base) : undefined;
  let tested = await tryUntilJudged(() => known);
  // Getting past one failure of the base may bring others to light, and those are known too.
  if (mayBeKnown && base === commit)
    tested = await tryUntilJudged(() => ({
      results: { kind: "named", tests: newestResults(tries) },
      failsAnyway: true,
    }));
  // A result that could not be read may be the machine's fault, and must not stand for every later task.
  if (tested.results.kind !== "unreadable") remember(context, commit, tested);
  return tested;
}

/**
 * Tests the base before any work. If it is red, and green without the hooks, they are left out from then on:
 * a script may look at where `node` is, or at a variable that they change.
 */
export async function testFirst(clean: CleanCheckout, base: string): Promise<TestedCommit> {
  const { context } = clean.worktree;
  const { test, results } = context.config;
  const tested = await testCommit(clean, base, { base });
  // Tests themselves do not see the hooks, so a failure by name is not theirs.
  const isSuspect =
    tested.check.command === test && tested.check.result === "failed" && failuresOf(tested).length === 0;
  if (!isSuspect || results.length > 0) return tested;
  const check = await checkCommit(clean, base, test);
  if (!isGreen(check)) return tested;
  unhookable.add(context.repository);
  context.notice(
    "The tests pass only without the hooks that read their names, so proof has only their exit code.",
  );
  const bare: TestedCommit = { check, results: { kind: "unnamed" } };
  remember(context, base, bare);
  return bare;
}

/** The results of a commit that work starts from. It is tested only if they are not remembered. */
export async function testBase(clean: CleanCheckout, base: string): Promise<TestedCommit> {
  return recall(clean.worktree.context, base) ?? testCommit(clean, base, { base });
}
