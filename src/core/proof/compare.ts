/** Compares the results of two runs by name. Tests of one name in one file are told apart only by their number. */
import { filesOf, hasFailed, type TestResult, testKey } from "./results.ts";

type Tests = readonly TestResult[];

export const isPassed = ({ status }: TestResult): boolean => status === "passed";
const hasRun = ({ status }: TestResult): boolean => status === "passed" || status === "failed";
const isNamed = ({ status }: TestResult): boolean => status !== "unloaded";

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

/**
 * The tests that pass in `good` and fail in `bad`, with the messages from there. One whose file did not load
 * there has the status `unloaded`.
 */
export function failingIn(bad: Tests, good: Tests): TestResult[] {
  const failures = new Map(
    without(bad.filter(hasFailed), good.filter(hasFailed)).map((test) => [testKey(test), test]),
  );
  const passed = new Set(bad.filter(isPassed).map(testKey));
  return good.filter(isPassed).flatMap((test) => {
    const unloaded = passed.has(testKey(test))
      ? undefined
      : failures.get(testKey({ file: test.file, name: "" }));
    const failure = failures.get(testKey(test)) ?? unloaded;
    return failure ? [{ ...failure, name: test.name }] : [];
  });
}

/** The tests that ran on the base, and do not now. One that has moved to another file is still there. */
export function missingFrom(now: Tests, base: Tests): TestResult[] {
  const [is, was] = [now.filter(hasRun), base.filter(hasRun)];
  return without(without(was, is), without(is, was), ({ name }) => name);
}

/**
 * For two runs of the same test files: the tests of `first` that `second` has under another name, as when a
 * name holds the time.
 */
export function renamedIn(second: Tests, first: Tests): TestResult[] {
  const [is, was] = [second.filter(isNamed), first.filter(isNamed)];
  const gone = without(was, is);
  const byFile = ({ file }: TestResult): string => file;
  const [lost, gained] = [tally(gone, byFile), tally(without(is, was), byFile)];
  return gone.filter(({ file }) => lost.get(file) === gained.get(file));
}

/** The tests among `subjects` whose name more than one test of their file has, in either run. */
export function duplicatesAmong(subjects: Tests, ...runs: Tests[]): TestResult[] {
  const files = new Set(subjects.map(({ file }) => file));
  const counts = runs.map((run) => tally(run.filter((test) => hasRun(test) && files.has(test.file))));
  return subjects.filter((test) => counts.some((each) => (each.get(testKey(test)) ?? 0) > 1));
}

/** The files with tests in `tests`, apart from the `wanted` ones. */
export function otherFiles(tests: Tests, wanted: ReadonlySet<string>): string[] {
  return [...filesOf(tests)].filter((file) => !wanted.has(file));
}
