/** The result of `lineage verify`, and its wording for a terminal and for Markdown. */
import { type Check, describeCheck, isGreen } from "../../core/check.ts";
import { proofMarkdown } from "../../core/log/checked-text.ts";
import { code, fenced, inline, literal } from "../../core/log/markdown.ts";
import { findingLine, type Proof, proofLine } from "../../core/proof/proof.ts";
import { withoutHostTriggers } from "../../core/proposal/pull-text.ts";
import { count, paragraphs } from "../../core/text.ts";

/** The fields are named as `--json` gives them. */
export interface Verification {
  /** Whether the tests pass, and the proof has an answer with no open finding. */
  ok: boolean;
  /** The base as it was named or found. `proof.base` is the commit at which the checkout left it. */
  base: string;
  /** How many uncommitted files were tested along with the last commit. */
  uncommitted: number;
  tests: Check;
  proof: Proof;
  /** The next step, when the fault may lie in how the tests were run. */
  advice: string | null;
}

const MAX_LISTED = 20;

export function isAccepted(tests: Check, { verdict, findings }: Proof): boolean {
  const isAnswered = findings.every(({ decision }) => decision !== undefined);
  return isGreen(tests) && isAnswered && (verdict !== "unknown" || findings.length > 0);
}

function comparedLine({ base, uncommitted, proof }: Verification): string {
  const edits = uncommitted > 0 ? `, with ${count(uncommitted, "uncommitted file")},` : "";
  return `This checkout${edits} against ${base} (${proof.base.slice(0, 10)})`;
}

function shownNames({ failed_before: names, counts, by_name: byName }: Proof): string[] {
  const more = counts.failed_before - MAX_LISTED;
  return byName ? [...names.slice(0, MAX_LISTED), ...(more > 0 ? [`and ${more} more`] : [])] : [];
}

/** A red run's output already has the messages of the tests that failed in it. */
function outputOf({ tests }: Verification, output: string | undefined): string | false | undefined {
  return isGreen(tests) && output;
}

export function verificationText(result: Verification, mark: (ok: boolean) => string): string {
  const { tests, proof, advice } = result;
  const indented = (text: string): string => text.replace(/^(?=.)/gm, "    ");
  const names = shownNames(proof);
  return paragraphs(
    `${comparedLine(result)}:`,
    `${mark(isGreen(tests))} ${describeCheck(tests)}`,
    !isGreen(tests) && indented(tests.output),
    `${mark(result.ok)} ${proofLine(proof)}`,
    names.length > 0 && `  Failing without this change:\n${indented(names.join("\n"))}`,
    ...proof.findings.flatMap((each) => [
      `  ${findingLine(each)}`,
      indented(outputOf(result, each.output) || ""),
    ]),
    advice,
  );
}

/** For a job's summary or a pull request's comment, so a test's name can mention nobody and close nothing. */
export function verificationMarkdown(result: Verification): string {
  const { tests, proof, advice } = result;
  const names = shownNames(proof).map((name) => `- ${code(name)}`);
  const text = paragraphs(
    `## ${result.ok ? "✅" : "❌"} Proof`,
    proofMarkdown(proof),
    inline(`${comparedLine(result)}: ${describeCheck(tests)}.`),
    !isGreen(tests) && tests.output && fenced(tests.output),
    proof.findings.length > 0 && "### Findings",
    ...proof.findings.flatMap((each) => {
      const output = outputOf(result, each.output);
      return [literal(findingLine(each)), output && fenced(output)];
    }),
    names.length > 0 && `### Failing without this change\n\n${names.join("\n")}`,
    advice && inline(advice),
  );
  return withoutHostTriggers(text);
}
