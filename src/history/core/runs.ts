/**
 * Decides from at most three runs whether a commit is a task. Its tests run twice on the parent's code, and then once
 * on its own. The failure is what is repeated, and at once: a chance failure would give a task that doing nothing
 * passes, and a test that fails only on every other run, or only after its first, would survive any other order.
 */
import { describeCheck, isGreen } from "../../core/check.ts";
import { failingIn, isPassed, without } from "../../core/proof/compare.ts";
import { doubtOf } from "../../core/proof/questions.ts";
import {
  failuresOf,
  filesOf,
  type SuiteRun,
  type TestResult,
  testKey,
  testsOf,
} from "../../core/proof/results.ts";
import { ownerOf, sideOf, type TestChange } from "../../core/proof/sides.ts";
import { oneLine } from "../../core/text.ts";
import type { TestName } from "./past-task.ts";
import type { Skip } from "./skip.ts";

export interface ShownTests {
  failedBefore: TestName[];
  passing: TestName[];
  /** None of `failedBefore` got as far as running on the parent's code. */
  weak: boolean;
}

export type Outcome = ShownTests | Skip;

export interface Runs {
  /** The test command. A run whose check names another ended in set-up. */
  command: string;
  changes: readonly TestChange[];
  before: readonly SuiteRun[];
  after?: SuiteRun;
}

const SOURCE = /\.([cm]?[jt]sx?|py)$/;
/** What a runner may load as a test file, though other files need it. */
const SUPPORT =
  /(^|\/)(_*(helpers?|utils?|setup|common|support|shared|fixtures?|mocks?|init|index|test[-_]?(data|utils|helpers))_*)(\/|\.\w+$)/i;

const NAMED_AS_TEST = /(^|\/)test_[^/]*$|[._-](test|spec)\.\w+$/;

function mayDeclareTests(path: string): boolean {
  return SOURCE.test(path) && sideOf(path) === "test" && (NAMED_AS_TEST.test(path) || !SUPPORT.test(path));
}

function changedFiles(changes: readonly TestChange[]): Set<string> {
  return new Set(changes.filter(({ status }) => status !== "deleted").map(({ path }) => ownerOf(path)));
}

/**
 * The test files among a commit's `files` that need not run. None when only fixtures or helpers changed, since any
 * test may load those. `started` are the files that the test command names, which may load the changed ones.
 */
export function filesToSkip(
  files: readonly string[],
  changes: readonly TestChange[],
  started: readonly string[],
): string[] {
  const changed = changedFiles(changes);
  if (![...changed].some(mayDeclareTests)) return [];
  const isEntry = started.some((path) => changed.has(path))
    ? () => false
    : (path: string) => started.includes(path);
  return files.filter((path) => mayDeclareTests(path) && !changed.has(path) && !isEntry(path));
}

/** The outcome, or the side whose run is needed next. */
export function judgeRuns({ command, changes, before, after }: Runs): Outcome | "before" | "after" {
  const [first, second] = before;
  if (!first) return "before";
  const trouble = [
    ...before.map((run) => troubleIn(run, command, "on the parent's code")),
    after && troubleIn(after, command, "on the commit"),
  ].find(Boolean);
  if (trouble) return trouble;
  if (!hasFailure(first)) return { reason: "passes-before" };
  if (!second) return "before";
  const isSteady = steadyIn(testsOf(first), testsOf(second));
  const [once, again] = [failuresOf(first).filter(isSteady), failuresOf(second).filter(isSteady)];
  const [flake] = [...without(once, again), ...without(again, once)];
  if (flake) return { reason: "flaky", detail: `${nameOf(flake)} failed in only one of two runs` };
  if (!hasFailure(second) || first.results.kind !== second.results.kind)
    return { reason: "flaky", detail: "two runs on the parent's code ended differently" };
  if (once.length === 0 && failuresOf(first).length > 0)
    return { reason: "flaky", detail: "what fails has another name in each run" };
  if (!after) return "after";
  return compareSides(changedFiles(changes), second, after, isSteady);
}

function hasFailure(run: SuiteRun): boolean {
  if (run.results.kind === "unnamed") return !isGreen(run.check);
  // With names, a red command in which tests pass has failed for something else, such as a linter.
  return failuresOf(run).length > 0 || (!isGreen(run.check) && testsOf(run).length === 0);
}

/** The first line says how set-up ended. Its own first error usually says why, after many warnings. */
function setupFault(output: string): string {
  const [how = "", ...lines] = output.split("\n");
  const first = lines.findIndex((line) => /\b(?:error|fatal|ERR)\b/i.test(line));
  return oneLine(`${how}: ${lines.slice(first < 0 ? -3 : first).join(" ")}`, 400);
}

function troubleIn(run: SuiteRun, command: string, where: string): Skip | undefined {
  const { check } = run;
  if (check.command !== command) return { reason: "setup-failed", detail: setupFault(check.output) };
  if (check.result === "timed-out")
    return { reason: "timed-out", detail: `${where}, ${describeCheck(check)}` };
  const doubt = doubtOf(run, where);
  return doubt ? { reason: "no-results", detail: doubt } : undefined;
}

/** Whether a test can be relied on by its name. In a file whose names differ between two runs, only those in both can. */
function steadyIn(first: TestResult[], second: TestResult[]): (test: TestName) => boolean {
  const varying = new Set([...without(first, second), ...without(second, first)].map(({ file }) => file));
  const [once, again] = [new Set(first.map(testKey)), new Set(second.map(testKey))];
  return (test) => !varying.has(test.file) || (once.has(testKey(test)) && again.has(testKey(test)));
}

function compareSides(
  changed: ReadonlySet<string>,
  before: SuiteRun,
  after: SuiteRun,
  isSteady: (test: TestName) => boolean,
): Outcome {
  const [failure] = failuresOf(after);
  const isBroken = failure !== undefined || !isGreen(after.check);
  const failsAfter: Skip = {
    reason: "fails-after",
    detail: failure
      ? oneLine(
          `${nameOf(failure)} ${failure.name ? "failed" : "did not load"}: ${failure.message ?? ""}`,
          300,
        )
      : `${describeCheck(after.check)}: ${oneLine(after.check.output.slice(-200))}`,
  };
  if (after.results.kind !== "named")
    return isBroken ? failsAfter : { failedBefore: [], passing: [], weak: false };

  const [was, is] = [testsOf(before).filter(isSteady), testsOf(after).filter(isSteady)];
  const passed = is.filter(isPassed);
  const own = passed.filter(({ file }) => file === "" || changed.has(file));
  const stillThere = new Set(passed.map(testKey));
  const mended = failingIn(was, is).filter((test) => stillThere.has(testKey(test)));
  // What does not compile, or needs a `conftest.py` that does not load, keeps every test from being listed.
  const ran = filesOf(is);
  const isUnbuilt = was.every(({ status, file }) => status === "unloaded" && !ran.has(file));
  const failed = isUnbuilt ? own.map((test) => ({ ...test, status: "unloaded" as const })) : mended;
  if (failed.length === 0) return isBroken ? failsAfter : { reason: "passes-before" };

  // The judge could not tell that such a file's failure is no regression.
  const heard = filesOf(passed);
  if (failuresOf(after).some(({ file }) => changed.has(file) && !heard.has(file))) return failsAfter;

  const judging = new Set([...own, ...failed].map(({ file }) => file));
  const strong = failed.filter(({ status }) => status === "failed");
  return {
    failedBefore: namesOf(strong.length > 0 ? strong : failed),
    passing: namesOf(passed.filter(({ file }) => judging.has(file))),
    weak: strong.length === 0,
  };
}

function namesOf(tests: readonly TestResult[]): TestName[] {
  return tests.map(({ file, name }) => ({ file, name }));
}

function nameOf({ file, name }: TestName): string {
  return name ? `"${oneLine(name, 100)}"` : file;
}
