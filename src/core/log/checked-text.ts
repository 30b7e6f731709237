/** An entry's "Checked by Lineage" section: the proof, the commands that Lineage ran itself, and the files. */
import type { ClaimCheck } from "../proof/claims.ts";
import { findingLine, type Proof, proofLine, provingTests } from "../proof/proof.ts";
import { count, formatSeconds, listed, paragraphs, sentence } from "../text.ts";
import type { Entry } from "./entry.ts";
import { code, fenced, literal } from "./markdown.ts";

/** The reader of handoffs skips the section with this heading. */
export const CHECKED_HEADING = "Checked by Lineage";

const RESULTS = {
  passed: "passed",
  flaky: "failed, then passed (flaky)",
  failed: "failed",
  "timed-out": "timed out",
};

export function checkedText({ checks, proof, claims = [], report, files, uncommitted }: Entry): string {
  const items = [
    ...(proof ? [proofItem(proof)] : []),
    ...checks.map((check) => `- ${checkLine(check, uncommitted)}`),
    ...claims.map(claimItem),
    ...(files.length > 0 ? [`- Changed: ${listed(files.map(code), 30)}`] : []),
  ];
  const run = new Set(claims.map(({ check }) => check.command));
  const notRun = report.verified.filter(({ command }) => command && !run.has(command)).length;
  return paragraphs(
    items.join("\n").trimEnd(),
    notRun > 0 && `Lineage did not run the author's command for ${count(notRun, "claim")} below.`,
  );
}

/** The proof's one line as Markdown, with the verdict in bold. */
export function proofMarkdown(proof: Proof): string {
  return literal(proofLine(proof)).replace(/^[a-z ]+:/, "**$&**");
}

function proofItem(proof: Proof): string {
  const findings = proof.findings.map((finding) => `  - ${literal(findingLine(finding))}`);
  const tests = provingTests(proof, code);
  return [`- ${proofMarkdown(proof)}${tests && `. Failing before: ${tests}`}`, ...findings].join("\n");
}

function checkLine(
  { command, commit, result, seconds, knownFailures }: Entry["checks"][number],
  uncommitted = 0,
): string {
  if (result === "none") return "No tests were run: the project has no test command (`test: none`).";
  const where = testedText(commit.slice(0, 10), uncommitted);
  const known = knownFailures ? `, apart from ${count(knownFailures, "known failure")}` : "";
  return `${code(command)} ${RESULTS[result]}${where}${known} (${formatSeconds(seconds)})`;
}

function claimItem({ fact, check }: ClaimCheck): string {
  const line = `- Claim: ${literal(sentence(fact))} ${checkLine(check)}`;
  return check.output.trim() ? `${line}\n\n${fenced(check.output).replace(/^(?=.)/gm, "  ")}\n` : line;
}

/** What a check ran on. A pass that needed uncommitted edits is no pass of the commit. */
export function testedText(commit: string, uncommitted: number): string {
  if (uncommitted === 0) return commit && ` on commit ${commit}`;
  return ` with ${count(uncommitted, "uncommitted file")}${commit && ` on top of commit ${commit}`}`;
}
