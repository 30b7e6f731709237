/**
 * The three questions of a proof. Does a test show the change? Did old behaviour survive? Is every test still
 * there? Each says which run it needs next, and what the runs so far answer.
 */
import { type Check, describeCheck, isGreen } from "../check.ts";
import { count } from "../text.ts";
import { failingIn, isPassed, missingFrom, otherFiles, renamedIn, without } from "./compare.ts";
import { failuresOf, filesOf, type SuiteRun, type TestResult, testKey, testsOf } from "./results.ts";
import { ownerOf, reachOf, type TestChange } from "./sides.ts";

export interface ProofFacts {
  /** The changed files that need proof. */
  code: readonly string[];
  tests: readonly TestChange[];
  base: SuiteRun;
  /** The run of the work itself. Only `verify` asks about one that is red. */
  now: SuiteRun;
  /** The run of the changed test files alone, on the work itself. */
  alone: readonly SuiteRun[];
  /** The runs of the new tests on the old code. */
  onOldCode: readonly SuiteRun[];
  /** The runs of the base's tests and settings on the new code. */
  onNewCode: readonly SuiteRun[];
}

export interface Answer {
  tests: TestResult[];
  /** Why the question has no answer, as a clause. */
  doubt?: string;
}

/** Each gives the test files to leave out of the next run, or undefined when it needs no more. */
export type NextRun = (facts: ProofFacts) => string[] | undefined;

/** The shell's codes for a program that it could not start. */
const NOT_STARTED = [126, 127];
/** How c8, nyc, jest, vitest and coverage.py say that too little was covered, as it is by any other commit's tests. */
const UNCOVERED =
  /^(ERROR: (Coverage for|Uncovered) |Jest: .*\bthreshold|FAIL Required test coverage|(ERROR: )?Coverage failure: )/m;

/** The changed test files alone usually show the change, so the others run only if they do not. */
function planOnOldCode(facts: ProofFacts): string[][] {
  const { code, now, base, alone } = facts;
  const changes = facts.tests.filter(({ status }) => status !== "deleted");
  if (code.length === 0 || changes.length === 0 || !hasFullResults(facts)) return [];
  const { files, isAll } = reachOf(changes, testsOf(now));
  if (files.size === 0 || alone.some((run) => failingIn(testsOf(run), testsOf(now)).length > 0)) return [[]];
  const others = otherFiles([...testsOf(now), ...testsOf(base)], files);
  return isAll && others.length > 0 ? [others, []] : [others];
}

/** Where files share a process, one may need another. Its failure without that one would be no proof. */
export const nextAlone: NextRun = (facts) => {
  const { now, alone } = facts;
  const [skip] = planOnOldCode(facts);
  return now.results.kind === "named" && now.results.sharesProcess && alone.length === 0 && skip?.length
    ? skip
    : undefined;
};

export const nextOnOldCode: NextRun = (facts) => {
  const { tests, doubt } = answerShown(facts);
  const done = facts.onOldCode.length;
  return done > 0 && (tests.length > 0 || doubt) ? undefined : planOnOldCode(facts)[done];
};

/** A failure is tried again in a whole run, since a test may be flaky or need the others. */
export const nextOnNewCode: NextRun = (facts) => {
  const { base, now, onNewCode } = facts;
  const [first, second] = onNewCode;
  if (first) return !second && brokenIn(first, facts).length > 0 ? [] : undefined;
  // A new file can change an old test only if the runner loads it unasked.
  const changes = facts.tests.filter(({ status, side }) => status !== "added" || side === "settings");
  if (changes.length === 0 || base.results.kind === "unreadable" || !isGreen(now.check)) return undefined;
  const { files, isAll } = reachOf(changes, testsOf(base));
  return isAll ? [] : otherFiles([...testsOf(base), ...testsOf(now)], files);
};

/** The tests that pass now and fail on the old code. Those that only did not load there have that status. */
export function answerShown(facts: ProofFacts): Answer {
  const { code, base, now, onOldCode } = facts;
  const run = onOldCode.at(-1);
  const doubt = run && doubtOf(run, "on the old code");
  if (code.length === 0 || doubt || !hasFullResults(facts)) return { tests: [], doubt };
  if (now.results.kind !== "named")
    return { tests: failedUnnamed(run ?? base) ? [asOneTest((run ?? base).check)] : [] };

  const isTouched = touchedIn(facts);
  const passing = testsOf(now).filter(isPassed);
  const stillThere = new Set(passing.map(testKey));
  const mended = failingIn(testsOf(base), testsOf(now)).filter(
    (test) => stillThere.has(testKey(test)) && !isTouched(test),
  );
  const failed = [...(run ? failingIn(testsOf(run), testsOf(now)) : []), ...mended];
  const strong = failed.filter(({ status }) => status === "failed");
  if (strong.length > 0) return { tests: [...new Map(strong.map((test) => [testKey(test), test])).values()] };

  // Tests that cannot be built against the old code, or that sit in a new file of code, never ran there.
  const isUnbuilt = run && facts.tests.some(({ side }) => side === "test") && failedOutsideTests(run, facts);
  const inNewCode = new Set(
    facts.tests.flatMap((each) => (each.isMixed && each.status === "added" ? each.path : [])),
  );
  const unbuilt = passing.filter((test) => (isUnbuilt ? isTouched(test) : inNewCode.has(test.file)));
  const named = [...failed.filter(({ name }) => name !== ""), ...unbuilt];
  const weak = (named.length === 0 && isUnbuilt && failedUnnamed(run) ? [asOneTest(run.check)] : named).map(
    (test) => ({
      ...test,
      status: "unloaded" as const,
    }),
  );
  const added = without(weak, testsOf(base));
  return { tests: added.length > 0 ? added : weak };
}

/** The base's tests that fail on the new code. `failing` fail in the work's own run, whatever its exit code.
 * `unheard` never ran there, since a file that did not load stopped the runner. */
export function answerBroken(facts: ProofFacts): Answer & { failing: TestResult[]; unheard: TestResult[] } {
  const { base, now, onNewCode } = facts;
  const [first = [], second = []] = onNewCode.map((run) => brokenIn(run, facts));
  // A name may differ between the two runs, so a file that fails in both is enough.
  const failedFirst = new Set(first.map(({ file }) => file));
  const confirmed = second.filter(({ file }) => failedFirst.has(file) || failedFirst.has(""));
  const failing = failedUnnamed(now) ? brokenIn(now, facts) : without(failuresOf(now), failuresOf(base));
  const run = onNewCode.at(-1);
  const where = "with the base's tests on the new code";
  const whole = testsOf(onNewCode[1] ?? base);
  const heard = filesOf(whole);
  const wasStopped = second.some(({ status }) => status === "unloaded");
  const unheard = wasStopped ? testsOf(base).filter((test) => isPassed(test) && !heard.has(test.file)) : [];
  const doubt =
    unheard.length > 0
      ? `${where}, ${count(unheard.length, "test")} did not get to run`
      : run && doubtOf(run, where);
  return { tests: without(confirmed, failing), failing, unheard, doubt };
}

/** The base's tests that no longer run, and the old and new tests whose names differ between runs of one file. */
export function answerMissing(
  facts: ProofFacts,
): Answer & { changingOld: TestResult[]; changingNew: TestResult[] } {
  const [base, now] = [testsOf(facts.base), testsOf(facts.now)];
  if (!hasFullResults(facts)) return { tests: [], changingOld: [], changingNew: [] };
  const isTouched = touchedIn(facts);
  const renamed = (runs: readonly SuiteRun[], tests: TestResult[]): TestResult[] =>
    runs.slice(-1).flatMap((run) => renamedIn(testsOf(run), tests));
  const changingOld = [
    ...renamedIn(now, base).filter((test) => !isTouched(test)),
    ...renamed(facts.onNewCode, base),
  ];
  const changingNew = renamed(facts.onOldCode, now).filter(isTouched);
  return { tests: without(missingFrom(now, base), changingOld), changingOld, changingNew };
}

/** A red run may have stopped early. */
function hasFullResults({ now }: ProofFacts): boolean {
  return now.results.kind !== "unreadable" && isGreen(now.check);
}

/** Whether the change may have edited a test. Without its file, any change to the tests may have. */
function touchedIn({ tests }: ProofFacts): (test: TestResult) => boolean {
  const paths = new Set(tests.map(({ path }) => ownerOf(path)));
  return ({ file }) => (file ? paths.has(file) : paths.size > 0);
}

function brokenIn(run: SuiteRun, { base }: ProofFacts): TestResult[] {
  if (failedUnnamed(run)) return base.check.exitCode === 0 ? [asOneTest(run.check)] : [];
  return failingIn(testsOf(run), testsOf(base));
}

/** Whether the command failed though no test did: its runner gives no names, or another of its steps failed. */
function failedUnnamed(run: SuiteRun): boolean {
  const { check } = run;
  return (
    !isGreen(check) && failuresOf(run).length === 0 && !doubtOf(run, "") && !UNCOVERED.test(check.output)
  );
}

/** As `failedUnnamed` where the base is sound, or something that is no test file did not load, as a `conftest.py`. */
function failedOutsideTests(run: SuiteRun, { base, now }: ProofFacts): boolean {
  if (failedUnnamed(run)) return run.results.kind === "unnamed" || base.check.exitCode === 0;
  const files = filesOf(testsOf(now));
  return failuresOf(run).some(({ file }) => !files.has(file));
}

/** Why a run says nothing of the code, as a clause that begins with `where`. */
export function doubtOf({ check, results }: SuiteRun, where: string): string | undefined {
  // A runner that finished has answered, whatever became of the command afterwards.
  if (failuresOf({ results }).length > 0) return undefined;
  if (check.result === "timed-out" || NOT_STARTED.includes(check.exitCode ?? 0))
    return `${where}, ${describeCheck(check)}`;
  if (results.kind === "unreadable") return `${where}, ${results.cause}`;
  if (results.kind === "unnamed" && !isGreen(check) && UNCOVERED.test(check.output))
    return `${where}, \`${check.command}\` missed its threshold for coverage, which hides whether a test failed`;
  // A shell gives 128 and more for a program that a signal ended.
  const crashed = results.kind === "unnamed" && !isGreen(check) && (check.exitCode ?? 128) >= 128;
  return crashed ? `${where}, \`${check.command}\` crashed` : undefined;
}

function asOneTest({ command, output }: Check): TestResult {
  return { file: "", name: command, status: "failed", message: output.slice(-2000) };
}
