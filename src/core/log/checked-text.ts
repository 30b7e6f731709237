/** An entry's "Checked" section: the proof, and the commands that Lineage ran itself. */
import type { ClaimCheck } from "../proof/claims.ts";
import { findingLine, type Proof, proofLine } from "../proof/proof.ts";
import { count, formatSeconds, paragraphs, sentence } from "../text.ts";
import type { Entry } from "./entry.ts";
import { code, fenced, literal } from "./markdown.ts";

const RESULTS = {
  passed: "passed",
  flaky: "failed, then passed (flaky)",
  failed: "failed",
  "timed-out": "timed out",
};

/** The reader of handoffs knows this section by its first words, and skips it. */
export function checkedText({ checks, proof, claims = [], report }: Entry): string {
  const items = [
    ...(proof ? [proofItem(proof)] : []),
    ...checks.map((check) => `- ${checkLine(check)}`),
    ...claims.map(claimItem),
  ];
  if (items.length === 0) return "Lineage ran no check.";
  const run = new Set(claims.map(({ check }) => check.command));
  const notRun = report.verified.filter(({ command }) => command && !run.has(command)).length;
  return paragraphs(
    "Run by Lineage itself:",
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
  return [`- ${proofMarkdown(proof)}`, ...findings].join("\n");
}

function checkLine({ command, commit, result, at, seconds, knownFailures }: Entry["checks"][number]): string {
  if (result === "none") return "No tests were run: the project has no test command (`test: none`).";
  const where = commit ? `on commit ${commit.slice(0, 10)}` : "before the first commit";
  const known = knownFailures ? `, apart from ${count(knownFailures, "known failure")}` : "";
  return `${code(command)} ${RESULTS[result]} ${where}${known} (${at.slice(0, 16).replace("T", " ")} UTC, ${formatSeconds(seconds)})`;
}

function claimItem({ fact, check }: ClaimCheck): string {
  const line = `- Claim: ${literal(sentence(fact))} ${checkLine(check)}`;
  return check.output.trim() ? `${line}\n\n${fenced(check.output).replace(/^(?=.)/gm, "  ")}\n` : line;
}
