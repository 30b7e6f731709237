/** Compares the results of two runs by name. Tests of one name in one file are told apart only by their number. */
import { filesOf, hasFailed, type TestResult, testKey } from "./results.ts";

type Tests = readonly TestResult[];

/** Mocha names a failed hook as if it were a test. Other runners name its suite. */
export const HOOK = /"(before|after) (all|each)" hook/;

export const isPassed = ({ status }: TestResult): boolean => status === "passed";
const hasRun = ({ status }: TestResult): boolean => status === "passed" || status === "failed";
const byFile = ({ file }: TestResult): string => file;

function tally(tests: Tests, keyOf: (test: TestResult) => string = testKey): Map<string, number> {
  const counts = new Map<string, number>();
  for (const test of tests) counts.set(keyOf(test), (counts.get(keyOf(test)) ?? 0) + 1);
  return counts;
}

/** The tests that are left when each of `others` has cancelled one with the same key. */
export function without(
  tests: Tests,
  others: Tests,
  keyOf: (test: TestResult) => string = testKey,
): TestResult[] {
  const left = tally(others, keyOf);
  return tests.filter((test) => {
    const count = left.get(keyOf(test)) ?? 0;
    left.set(keyOf(test), count - 1);
    return count <= 0;
  });
}

/** Whether a result stands for a suite or a parent that has some of `tests` under it, or for their whole file. */
function isAboveAnyOf(tests: Tests): (result: TestResult) => boolean {
  const keys = new Set<string>();
  for (const { file, name } of tests) {
    keys.add(testKey({ file, name: file }));
    for (let end = name.indexOf(" > "); end >= 0; end = name.indexOf(" > ", end + 1))
      keys.add(testKey({ file, name: name.slice(0, end) }));
  }
  return (result) => keys.has(testKey(result));
}

/**
 * What fails in `bad` and not in `good`. A failure outside any test of `good`, as of a hook, a parent or a whole
 * file, is charged to the tests that it kept from passing. If there are none, it is listed by itself.
 */
export function failingIn(bad: Tests, good: Tests): TestResult[] {
  const failures = without(bad.filter(hasFailed), good.filter(hasFailed));
  if (failures.length === 0) return [];
  const known = new Map(good.map((test) => [testKey(test), test]));
  const passing = good.filter(isPassed);
  const own = without(failures, without(failures, passing));
  const outside = failures.filter((failure) => !known.has(testKey(failure)));
  const causes = new Map(outside.map((failure) => [failure.file, failure]));
  const stopped = without(passing, bad.filter(hasRun)).flatMap((test) => {
    const cause = causes.get(test.file);
    return cause ? [{ ...cause, name: test.name }] : [];
  });
  const charged = new Set(stopped.map(byFile));
  return [...own, ...stopped, ...outside.filter(({ file }) => !charged.has(file))];
}

/** The tests that ran on the base, and do not now. One that has moved to another file, or gained subtests, is still there. */
export function missingFrom(now: Tests, base: Tests): TestResult[] {
  const [is, was] = [now.filter(hasRun), base.filter(hasRun)];
  const added = without(is, was);
  const hasSubtests = isAboveAnyOf(added);
  return without(
    without(was, is).filter((test) => !hasSubtests(test)),
    added,
    ({ file, name }) => (name === file ? "" : name),
  );
}

/**
 * For two runs of the same test files: the tests of `first` that `second` has under another name, as when a
 * name holds the time.
 */
export function renamedIn(second: Tests, first: Tests): TestResult[] {
  const gone = without(first, second).filter(({ name }) => name !== "");
  const isAbove = isAboveAnyOf(gone);
  const others = without(second, first).filter(
    (test) => test.name !== "" && test.name !== test.file && !HOOK.test(test.name) && !isAbove(test),
  );
  const [lost, gained] = [tally(gone, byFile), tally(others, byFile)];
  return gone.filter(({ file }) => lost.get(file) === gained.get(file));
}

/** The tests among `subjects` whose name more than one test of their file has in `run`. */
export function duplicatesAmong(subjects: Tests, run: Tests): TestResult[] {
  const files = new Set(subjects.map(byFile));
  const counts = tally(run.filter((test) => hasRun(test) && files.has(test.file)));
  return subjects.filter((test) => (counts.get(testKey(test)) ?? 0) > 1);
}

/** The files with tests in `tests`, apart from the `wanted` ones. */
export function otherFiles(tests: Tests, wanted: ReadonlySet<string>): string[] {
  return [...filesOf(tests)].filter((file) => !wanted.has(file));
}
