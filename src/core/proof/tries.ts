/** Decides, from the runs of the tests so far, whether a commit is green or what to run next. */
import { isGreen } from "../check.ts";
import { paragraphs } from "../text.ts";
import { without } from "./compare.ts";
import {
  failuresOf,
  failuresText,
  filesOf,
  hasFailed,
  type SuiteRun,
  type TestResult,
  testsOf,
} from "./results.ts";

/** A run, with the test files that it was told to leave out. */
export interface Try extends SuiteRun {
  skipped: readonly string[];
}

/** A commit's result after all its tries, with each test's newest result. */
export interface TestedCommit extends SuiteRun {
  /** The command also fails with its known failures left out, as it does under a threshold for coverage. */
  failsAnyway?: boolean;
}

export interface TryRules {
  /** With `known_failures`, the base. Its failures hold nothing up. */
  known?: Pick<TestedCommit, "results" | "failsAnyway">;
  /** A test that passes alone may still fail after the others, so a flake must then pass in a whole run. */
  confirmFlakes: boolean;
  /** Whether the runner can be told to leave files out. */
  canSkip: boolean;
}

/** Bounds the runs that it takes to get past known failures, when the runner stops at each. */
export const MAX_TRIES = 12;
const PARTIAL = "This run left out the test files that had already finished, so it may list them as passed.";

/**
 * A first failure is tried again, with only the files that failed or did not run. A known failure may have
 * stopped the command early, as in `jest && eslint`, so the rest is run without it.
 */
export function judgeTries(
  tries: readonly [Try, ...Try[]],
  rules: TryRules,
): TestedCommit | { skip: string[] } {
  const [first] = tries;
  const last = tries.at(-1) ?? first;
  if (tries.length === 1 && isGreen(first.check))
    return { check: { ...first.check, output: "" }, results: first.results };

  const known = rules.known ? failuresOf(rules.known) : [];
  const newIn = (results: readonly TestResult[]): TestResult[] => without(results.filter(hasFailed), known);
  const tests = newestResults(tries);
  const knownFailures = tests.filter(hasFailed).length - newIn(tests).length;
  const isUnexplained = (each: Try): boolean =>
    !isGreen(each.check) && (each.check.result === "timed-out" || failuresOf(each).length === 0);
  const isExcused = (each: Try): boolean =>
    knownFailures > 0 &&
    each.skipped.length > 0 &&
    each.check.result === "failed" &&
    each.results.kind !== "unreadable" &&
    !!rules.known?.failsAnyway;
  const isRed = (each: Try): boolean =>
    !isGreen(each.check) && (newIn(testsOf(each)).length > 0 || (isUnexplained(each) && !isExcused(each)));
  const failing = filesOf(newIn(tests));
  const settled = rules.canSkip ? [...filesOf(tests)].filter((file) => !failing.has(file)) : [];
  const red = tries.filter(isRed);
  const outputOf = (each: Try): string =>
    isUnexplained(each)
      ? paragraphs(each.check.output, each.skipped.length > 0 && PARTIAL)
      : failuresText(newIn(testsOf(each)));
  const named = [last, ...(knownFailures > 0 ? [first] : [])]
    .map((each) => each.results)
    .find((each) => each.kind === "named");
  const results = named ? { ...named, tests } : last.results;

  if (isRed(last)) {
    if (red.length === 1) return { skip: isUnexplained(last) ? [...last.skipped] : settled };
    // Part of a suite can fail for being only a part.
    if (isUnexplained(last) && last.skipped.length > 0 && knownFailures === 0) return { skip: [] };
    return { check: { ...last.check, output: outputOf(last) }, results };
  }
  const stoppedAtKnown = !isGreen(last.check) && !isUnexplained(last);
  const isUnfinished = stoppedAtKnown && settled.length > last.skipped.length;
  if (isUnfinished && tries.length < MAX_TRIES) return { skip: settled };
  // Known failures excuse nothing while they keep the other tests from running.
  if (isUnfinished || (knownFailures > 0 && tests.every(({ name }) => name === "")))
    return { check: { ...first.check, output: failuresText(tests.filter(hasFailed)) }, results };
  const [flake] = red;
  const isConfirmed = tries.slice(tries.findLastIndex(isRed) + 1).some(({ skipped }) => skipped.length === 0);
  if (flake && rules.confirmFlakes && !isConfirmed) return { skip: [] };
  const check = {
    ...first.check,
    exitCode: knownFailures > 0 ? first.check.exitCode : last.check.exitCode,
    result: flake ? ("flaky" as const) : ("passed" as const),
    output: flake ? outputOf(flake) : "",
    blocked: undefined,
    ...(knownFailures > 0 && { knownFailures }),
  };
  return { check, results, failsAnyway: isUnexplained(last) };
}

/** What to leave out of another try, if a file that did not load kept some of the `expected` ones from running. */
export function restAfterLoadError(tries: readonly Try[], expected: SuiteRun): string[] | undefined {
  const last = tries.at(-1);
  const files = filesOf(testsOf(expected));
  const stopped = last && testsOf(last).some(({ file, status }) => status === "unloaded" && files.has(file));
  if (!stopped || tries.length >= MAX_TRIES) return undefined;
  const done = new Set([...last.skipped, ...filesOf(testsOf(last))]);
  return [...files].some((file) => !done.has(file)) ? [...done] : undefined;
}

/** A file that a try left out keeps its results from the try before. */
export function newestResults(tries: readonly Try[]): TestResult[] {
  return tries.reduce<TestResult[]>((earlier, each) => {
    const [skipped, ran] = [new Set(each.skipped), filesOf(testsOf(each))];
    return [...earlier.filter(({ file }) => skipped.has(file) && !ran.has(file)), ...testsOf(each)];
  }, []);
}
