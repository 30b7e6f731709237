/** Makes a proof of the three questions' answers. */
import { describeCheck, isGreen } from "../check.ts";
import type { Decision } from "../report.ts";
import type { Work } from "../task.ts";
import { oneLine } from "../text.ts";
import { duplicatesAmong, isPassed, without } from "./compare.ts";
import { findingsByFile, noTestFinding, unknownFinding, withDecisions } from "./findings.ts";
import { MAX_NAMES, type Proof, type ProofFinding } from "./proof.ts";
import { answerBroken, answerMissing, answerShown, type ProofFacts } from "./questions.ts";
import { type TestResult, testsOf } from "./results.ts";

export function judgeProof(
  facts: ProofFacts,
  work: Pick<Work, "base" | "commit">,
  decisions: readonly Decision[] = [],
): Proof {
  const { code, base, now } = facts;
  const [shown, old, missing] = [answerShown(facts), answerBroken(facts), answerMissing(facts)];
  const broken = [...old.failing, ...old.tests];
  const [duplicate] = duplicatesAmong(
    [...shown.tests, ...without(testsOf(now), testsOf(base))],
    testsOf(now),
  );
  const describeChanging = ([test]: TestResult[]): string | undefined =>
    test && `the name of ${describeTest(test)} is not the same in every run`;
  const doubtOfWork = [
    now.results.kind === "unreadable" && now.results.cause,
    !isGreen(now.check) && broken.length === 0 && describeCheck(now.check),
    shown.doubt,
    old.doubt,
    duplicate && `more than one test is named ${describeTest(duplicate)}`,
    describeChanging(missing.changingNew),
  ].find(Boolean);
  const doubtOfBase = base.results.kind === "unreadable" && `on the base, ${base.results.cause}`;
  const cause = doubtOfWork || doubtOfBase || describeChanging(missing.changingOld) || null;

  const open = [
    ...findingsByFile(facts, now.check.exitCode === 0 ? "hidden" : "failing", old.failing),
    ...findingsByFile(facts, "broken", old.tests),
    ...findingsByFile(facts, "missing", missing.tests),
  ];
  const isUnshown = code.length > 0 && shown.tests.length === 0 && isGreen(now.check);
  // A doubt that the base shares is not the author's to settle.
  if (doubtOfWork && !doubtOfBase) open.push(unknownFinding(facts, doubtOfWork));
  else if (isUnshown && !doubtOfWork) open.push(noTestFinding(facts));

  const passedBefore = without(testsOf(base).filter(isPassed), [...broken, ...old.unheard]);
  return {
    verdict: verdictOf(open, cause, code.length > 0),
    failed_before: namesOf(shown.tests),
    broken: namesOf(broken),
    missing: namesOf(missing.tests),
    counts: {
      failed_before: shown.tests.length,
      broken: broken.length,
      missing: missing.tests.length,
      still_pass: passedBefore.length - without(passedBefore, testsOf(now).filter(isPassed)).length,
    },
    weak: shown.tests.some(({ status }) => status === "unloaded"),
    by_name: now.results.kind !== "unnamed" || (base.results.kind === "named" && isGreen(now.check)),
    cause,
    findings: withDecisions(open, decisions),
    base: work.base,
    commit: work.commit,
  };
}

function verdictOf(
  findings: readonly ProofFinding[],
  cause: string | null,
  hasCode: boolean,
): Proof["verdict"] {
  if (findings.some(({ kind }) => kind === "broken" || kind === "missing")) return "unproved";
  if (cause !== null) return "unknown";
  if (findings.length > 0) return "unproved";
  return hasCode ? "proved" : "not-needed";
}

export function namesOf(tests: readonly Pick<TestResult, "file" | "name">[]): string[] {
  return tests.slice(0, MAX_NAMES).map(({ name, file }) => oneLine(name || file, 300));
}

function describeTest({ name, file }: TestResult): string {
  return `"${oneLine(name, 120)}"${file ? ` in ${file}` : ""}`;
}
