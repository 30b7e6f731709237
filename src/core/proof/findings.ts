/** Words a proof's findings, and says which of the author's decisions answers each. */
import { mentionsFile } from "../gate/judge.ts";
import type { GateProblem } from "../gate/result.ts";
import { type Decision, reasonIn } from "../report.ts";
import { count, listed, oneLine, sentence } from "../text.ts";
import type { Proof, ProofFinding } from "./proof.ts";
import type { ProofFacts } from "./questions.ts";
import { failuresText, type TestResult } from "./results.ts";

/** A finding, with what a decision must name to answer it. */
export interface OpenFinding extends ProofFinding {
  isAnsweredBy: (decision: string) => boolean;
}

/** With more files than this, the rest make one finding. */
const MAX_FILES = 10;
const ABOUT_PROOF = /\b(no (\w+ )?tests?|(un)?prov(e|ed|able)|proof)\b/i;
const ABOUT_TESTS = /(?<![a-z])(un)?(test|prov(e|able)|proof)/i;

/** What happened to some tests, said of one and of several. */
const FATES = {
  broken: ["fails on the new code, in its old version", "fail on the new code, in their old version"],
  failing: ["fails", "fail"],
  hidden: ["fails, though the test command exits with 0", "fail, though the test command exits with 0"],
  missing: ["ran on the base, and no longer runs", "ran on the base, and no longer run"],
} as const;

const REMEDIES: Record<ProofFinding["kind"], string> = {
  "no-test":
    'Add a test that fails without your change. If none can, as for a refactoring, add a decision to the report that begins "No test" and says why.',
  broken:
    "Keep the old behaviour. If the task does call for changing it, add a decision to the report that names the test's file and says why.",
  missing:
    "Put back what was removed, renamed, skipped or cut short. If the task does call for that, add a decision to the report that names the test's file and says why.",
  unknown:
    'Remove the cause. If it must stay, add a decision to the report that begins "No proof" and says why.',
};

function isAboutTests({ code }: ProofFacts): OpenFinding["isAnsweredBy"] {
  return (decision) => ABOUT_TESTS.test(decision) || code.some((path) => mentionsFile(decision, path));
}

export function noTestFinding(facts: ProofFacts): OpenFinding {
  const why =
    facts.onOldCode.length > 0
      ? "The new and changed tests pass on the old code too, or are never run"
      : "No test was added or changed";
  const text = `No test fails without the change to ${listed(facts.code)}. ${why}.`;
  return { kind: "no-test", text, isAnsweredBy: isAboutTests(facts) };
}

export function unknownFinding(facts: ProofFacts, cause: string): OpenFinding {
  return {
    kind: "unknown",
    text: `The proof has no answer: ${sentence(cause)}`,
    isAnsweredBy: isAboutTests(facts),
  };
}

/** One finding for each file that has some of the tests. */
export function findingsByFile(
  { now }: ProofFacts,
  fate: keyof typeof FATES,
  tests: readonly TestResult[],
): OpenFinding[] {
  const files = [...new Set(tests.map(({ file }) => file))];
  const groups = [...files.slice(0, MAX_FILES).map((file) => [file]), files.slice(MAX_FILES)];
  return groups.flatMap((group): OpenFinding | [] => {
    const own = new Set(group);
    const found = tests.filter(({ file }) => own.has(file));
    const [first] = found;
    if (!first) return [];
    const [one, several] = FATES[fate];
    const names = found.flatMap(({ name }) => (name && name !== first.file ? `"${oneLine(name, 120)}"` : []));
    const text =
      first.name === now.check.command
        ? `\`${first.name}\` fails${fate === "broken" ? " on the new code, with the base's tests and settings" : ""}.`
        : names.length === 0
          ? `${listed(group) || "The suite"} ${group.length === 1 ? one : several}.`
          : `${count(found.length, "test")}${first.file ? ` of ${listed(group)}` : ""} ${found.length === 1 ? one : several}: ${listed(names, 5)}.`;
    return {
      kind: fate === "missing" ? fate : "broken",
      file: (group.length === 1 && first.file) || undefined,
      text,
      output: fate === "missing" ? undefined : failuresText(found.slice(0, 3)),
      isAnsweredBy: (decision) =>
        (!first.file && ABOUT_TESTS.test(decision)) ||
        group.some((file) => mentionsPlace(decision, file)) ||
        found.every(({ name }) => mentionsTest(decision, name)),
    };
  });
}

/** Whether the text names the file, or a folder above it with its closing slash. */
function mentionsPlace(text: string, file: string): boolean {
  const folders: string[] = text.match(/[\w.@/-]+\/(?![\w@-]|\.\w)/g) ?? [];
  return file !== "" && (mentionsFile(text, file) || folders.some((folder) => file.startsWith(folder)));
}

/** A short name could be any word of a sentence, so it counts only in quotes, or in a decision about tests. */
function mentionsTest(text: string, name: string): boolean {
  const own = name.split(" > ").at(-1) ?? "";
  const isQuoted = ['"', "'", "`"].some((quote) => text.includes(`${own}${quote}`));
  return own !== "" && text.includes(own) && (own.length > 15 || isQuoted || ABOUT_TESTS.test(text));
}

/** A decision about an old test also mentions tests, so it answers no other finding unless it speaks of proof. */
export function withDecisions(open: readonly OpenFinding[], decisions: readonly Decision[]): ProofFinding[] {
  const texts = decisions.map(reasonIn);
  const ofOldTests = open.filter(({ kind }) => kind === "broken" || kind === "missing");
  const unspent = texts.filter(
    (text) => ABOUT_PROOF.test(text) || !ofOldTests.some((each) => each.isAnsweredBy(text)),
  );
  return open.map((each) => {
    const { isAnsweredBy, ...finding } = each;
    const decision = (ofOldTests.includes(each) ? texts : unspent).findLast(isAnsweredBy);
    return decision === undefined ? finding : { ...finding, decision: oneLine(decision, 400) };
  });
}

/** With `proof: require`, each finding that no decision answers goes back to the builder. */
export function proofProblems({ findings }: Proof): GateProblem[] {
  return findings
    .filter(({ decision }) => decision === undefined)
    .map(({ kind, file, text, output }) => ({
      rule: "proof",
      file,
      text: `${text} ${REMEDIES[kind]}`,
      output,
    }));
}

/** A gate problem's text without the remedy, which speaks to the builder and not to a person who is watching. */
export function withoutRemedy(text: string): string {
  const remedy = Object.values(REMEDIES).find((each) => text.endsWith(` ${each}`));
  return remedy ? text.slice(0, -remedy.length - 1) : text;
}
