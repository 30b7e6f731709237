/** Judges an agent's code by a past commit's own tests. */
import { describeCheck, isGreen } from "../../core/check.ts";
import { HOOK, isPassed, without } from "../../core/proof/compare.ts";
import { hasFailed, type SuiteRun, type TestResult, testKey, testsOf } from "../../core/proof/results.ts";
import { oneLine } from "../../core/text.ts";
import type { TestName } from "./past-task.ts";

export type Judgement = { passed: true } | { passed: false; reason: string };

/**
 * `onParent` is the parent's own suite on its own code, and `now` is the commit's suite on the agent's code. Every
 * test of `passing` must pass now, and none that passed on the parent may fail. With no `passing`, the runner gives
 * no names, and the exit code decides.
 */
export function judgeByPastTests(passing: readonly TestName[], onParent: SuiteRun, now: SuiteRun): Judgement {
  const fail = (reason: string): Judgement => ({ passed: false, reason });
  if (passing.length === 0) return isGreen(now.check) ? { passed: true } : fail(describeCheck(now.check));
  if (now.results.kind === "unreadable") return fail(now.results.cause);
  if (now.results.kind === "unnamed") return fail(`no test ran, and ${describeCheck(now.check)}`);

  const [was, is] = [testsOf(onParent), testsOf(now)];
  const wanted = passing.map((test): TestResult => ({ ...test, status: "passed" }));
  const unmet = findUnmet(wanted, was, is);
  if (unmet.length > 0) return fail(`${describeTests(unmet)} did not pass`);
  // `passing` has all that passes in its files. Any other test there fails on the commit too.
  const covered = new Set(passing.map(({ file }) => file));
  const broken = findBroken(
    was.filter(({ file }) => !covered.has(file)),
    is,
  );
  return broken.length > 0
    ? fail(`${describeTests(broken)} passed before, and now failed`)
    : { passed: true };
}

/** A name may hold a time or a random value. A test whose name is gone is then met by a new one of its file. */
function findUnmet(wanted: TestResult[], was: TestResult[], is: TestResult[]): TestResult[] {
  const unmet = without(wanted, is.filter(isPassed));
  const present = new Set(is.map(testKey));
  const known = new Set([...wanted, ...was].map(testKey));
  const strangers = is.filter((test) => !known.has(testKey(test)));
  const spoiled = new Set(strangers.filter(hasFailed).map(({ file }) => file));
  const gone = unmet.filter((test) => !present.has(testKey(test)) && !spoiled.has(test.file));
  // Node lists a file that ends before its first test as one passed test, named by the file.
  const standIns = strangers.filter((test) => isPassed(test) && test.name !== test.file);
  return [...without(unmet, gone), ...without(gone, standIns, ({ file }) => file)];
}

/** A test that is gone counts only if something that did not fail on the parent, such as a hook, fails in its file. */
function findBroken(was: TestResult[], is: TestResult[]): TestResult[] {
  const passedBefore = was.filter(isPassed);
  const lost = without(passedBefore, is.filter(isPassed));
  const failures = without(is.filter(hasFailed), was.filter(hasFailed));
  const failed = new Set(failures.map(testKey));
  const present = new Set(is.map(testKey));
  const stopped = new Set(failures.filter(isOutsideTests).map(({ file }) => file));
  return lost.filter((test) =>
    present.has(testKey(test)) ? failed.has(testKey(test)) : stopped.has(test.file),
  );
}

function isOutsideTests({ status, name, file }: TestResult): boolean {
  return status === "unloaded" || name === file || HOOK.test(name);
}

function describeTests([first, ...others]: readonly TestName[]): string {
  const more = others.length > 0 ? ` and ${others.length} more` : "";
  return `"${oneLine(first?.name || first?.file || "", 100)}"${more}`;
}
