/**
 * The three questions of a proof. Does a test show the change? Did old behaviour survive? Is every test still
 * there? Each says which run it needs next, and what the runs so far answer.
 */
import { type Check, describeCheck, isGreen } from "../check.ts";
import { failingIn, missingFrom, otherFiles, renamedIn, without } from "./compare.ts";
import { failuresOf, filesOf, type SuiteRun, type TestResult, testKey, testsOf } from "./results.ts";
import { ownerOf, reachOf, type TestChange } from "./sides.ts";

export interface ProofFacts {
  /** The changed files that need proof. */
  code: readonly string[];
  tests: readonly (TestChange & { isMixed?: boolean })[];
  base: SuiteRun;
  /** The run of the work itself. Only `verify` asks about one that is red. */
  now: SuiteRun;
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

/** The shell's codes for a program that it could not start. */
const NOT_STARTED = [126, 127];

/** The files to leave out of the next run on the old code. Undefined when none is needed. */
export function nextOnOldCode(facts: ProofFacts): string[] | undefined {
  const { code, now, base, onOldCode } = facts;
  const changes = facts.tests.filter(({ status }) => status !== "deleted");
  if (code.length === 0 || changes.length === 0 || !hasFullResults(facts)) return undefined;
  const { files, isAll } = reachOf(changes, filesOf(testsOf(now)));
  // The changed test files alone usually show the change, so the others run only if they do not.
  const plan = [
    ...(files.size > 0 ? [otherFiles([...testsOf(now), ...testsOf(base)], files)] : []),
    ...(isAll ? [[]] : []),
  ];
  const { tests, doubt } = answerShown(facts);
  return onOldCode.length > 0 && (tests.length > 0 || doubt) ? undefined : plan[onOldCode.length];
}

/** As `nextOnOldCode`. A failure is tried again in a whole run, since a test may be flaky or need the others. */
export function nextOnNewCode(facts: ProofFacts): string[] | undefined {
  const { base, now, onNewCode } = facts;
  const [first, second] = onNewCode;
  if (first) return !second && brokenIn(first, facts).length > 0 ? [] : undefined;
  // A new file can change an old test only if the runner loads it unasked.
  const changes = facts.tests.filter(({ status, side }) => status !== "added" || side === "settings");
  if (changes.length === 0 || base.results.kind === "unreadable" || turnedRed(facts)) return undefined;
  const { files, isAll } = reachOf(changes, filesOf(testsOf(base)));
  return isAll ? [] : otherFiles([...testsOf(base), ...testsOf(now)], files);
}

/** The tests that pass now and fail on the old code. Those that only did not load there have that status. */
export function answerShown(facts: ProofFacts): Answer {
  const { code, base, now, onOldCode } = facts;
  const run = onOldCode.at(-1);
  const doubt = run && doubtOf(run, "on the old code");
  if (code.length === 0 || doubt || !hasFullResults(facts)) return { tests: [], doubt };
  if (now.results.kind !== "named") {
    const { check, results } = run ?? base;
    return { tests: isGreen(check) || results.kind === "unreadable" ? [] : [asOneTest(check)] };
  }

  const isTouched = touchedIn(facts);
  const mended = failingIn(testsOf(base), testsOf(now)).filter((test) => !run || !isTouched(test));
  const failed = [...(run ? failingIn(testsOf(run), testsOf(now)) : []), ...mended];
  const strong = failed.filter(({ status }) => status === "failed");
  if (strong.length > 0) return { tests: [...new Map(strong.map((test) => [testKey(test), test])).values()] };

  // Tests that cannot be built against the old code, or that sit in a new file of code, never ran there.
  const passing = testsOf(now).filter(({ status }) => status === "passed");
  const inNewCode = new Set(
    facts.tests.flatMap((each) => (each.isMixed && each.status === "added" ? each.path : [])),
  );
  const unbuilt = passing.filter((test) =>
    run && failedToBuild(run) ? isTouched(test) : inNewCode.has(test.file),
  );
  const weak = [...failed, ...unbuilt].map((test) => ({ ...test, status: "unloaded" as const }));
  const added = without(weak, testsOf(base));
  return { tests: added.length > 0 ? added : weak };
}

/** The base's tests that fail on the new code. `failing` fail in the work's own run, whatever its exit code. */
export function answerBroken(facts: ProofFacts): Answer & { failing: TestResult[] } {
  const { base, now, onNewCode } = facts;
  const [first, second] = onNewCode.map((run) => brokenIn(run, facts));
  const again = new Set(second?.map(testKey));
  const failing = failedToBuild(now) ? brokenIn(now, facts) : without(failuresOf(now), failuresOf(base));
  const tests = without(first?.filter((test) => again.has(testKey(test))) ?? [], failing);
  const run = onNewCode.at(-1);
  return { tests, failing, doubt: run && doubtOf(run, "with the base's tests on the new code") };
}

/** The base's tests that no longer run. `changing` are those whose names differ between runs of one file. */
export function answerMissing(facts: ProofFacts): Answer & { changing: TestResult[] } {
  const [base, now] = [testsOf(facts.base), testsOf(facts.now)];
  if (!hasFullResults(facts)) return { tests: [], changing: [] };
  const isTouched = touchedIn(facts);
  const renamed = (runs: readonly SuiteRun[], tests: TestResult[]): TestResult[] =>
    runs.slice(-1).flatMap((run) => renamedIn(testsOf(run), tests));
  const changing = [
    ...renamedIn(now, base).filter((test) => !isTouched(test)),
    ...renamed(facts.onNewCode, base),
    ...renamed(facts.onOldCode, now),
  ];
  return { tests: without(missingFrom(now, base), changing), changing };
}

/** Whether the work's own run is red, and not just for tests that fail on the base. */
export function turnedRed({ base, now }: ProofFacts): boolean {
  const failures = failuresOf(now);
  return !isGreen(now.check) && (failures.length === 0 || without(failures, failuresOf(base)).length > 0);
}

/** A run that turned red may have stopped early. */
function hasFullResults(facts: ProofFacts): boolean {
  return facts.now.results.kind !== "unreadable" && !turnedRed(facts);
}

/** Whether the change may have edited a test. Without its file, any change to the tests may have. */
function touchedIn({ tests }: ProofFacts): (test: TestResult) => boolean {
  const paths = new Set(tests.map(({ path }) => ownerOf(path)));
  return ({ file }) => (file ? paths.has(file) : paths.size > 0);
}

function brokenIn(run: SuiteRun, { base }: ProofFacts): TestResult[] {
  if (failedToBuild(run)) return isGreen(base.check) ? [asOneTest(run.check)] : [];
  return failingIn(testsOf(run), testsOf(base));
}

/** Whether the command failed with no word from a runner: it gives no names, or a step before it failed. */
function failedToBuild(run: SuiteRun): boolean {
  return run.results.kind === "unnamed" && !isGreen(run.check) && !doubtOf(run, "");
}

function doubtOf({ check, results }: SuiteRun, where: string): string | undefined {
  if (check.result === "timed-out" || NOT_STARTED.includes(check.exitCode ?? 0))
    return `${where}, ${describeCheck(check)}`;
  if (results.kind === "unreadable") return `${where}, ${results.cause}`;
  // A shell gives 128 and more for a program that a signal ended.
  const crashed = results.kind === "unnamed" && !isGreen(check) && (check.exitCode ?? 128) >= 128;
  return crashed ? `${where}, \`${check.command}\` crashed` : undefined;
}

function asOneTest({ command, output }: Check): TestResult {
  return { file: "", name: command, status: "failed", message: output.slice(-2000) };
}
