/** The gate's last part, in the clean checkout: the tests, the task's acceptance, the report's claims and the proof. */
import { type Check, describeCheck, isGreen } from "../../core/check.ts";
import type { GateProblem, GateResult } from "../../core/gate/result.ts";
import { type Claim, type ClaimCheck } from "../../core/proof/claims.ts";
import { proofProblems } from "../../core/proof/findings.ts";
import type { Decision } from "../../core/report.ts";
import type { Work } from "../../core/task.ts";
import { listed, oneLine } from "../../core/text.ts";
import { isConfined } from "../context.ts";
import { prove } from "../proof/prove.ts";
import { checkCommit, testCommit } from "../proof/suite.ts";
import type { CleanCheckout } from "../worktree/clean-checkout.ts";

export interface TestRequest {
  /** The named checks that the task gives as its acceptance. */
  acceptance: readonly { name: string; command: string }[];
  claims: readonly Claim[];
  decisions: readonly Decision[];
}

const MAX_CLAIM_SECONDS = 300;
const MAX_CLAIM_OUTPUT = 2000;

/** `ignored` are the files that the agent made and git ignores, which a failure may be due to. */
export async function testWork(
  clean: CleanCheckout,
  work: Work,
  request: TestRequest,
  ignored: readonly string[],
): Promise<Pick<GateResult, "checks" | "problems" | "claims" | "proof">> {
  const { config } = clean.worktree.context;
  const tested = await testCommit(clean, work.commit, { base: work.base });
  const checks = [tested.check];
  if (!isGreen(tested.check)) return { checks, problems: [testProblem(tested.check, ignored)] };

  const problems: GateProblem[] = [];
  for (const { name, command } of request.acceptance) {
    const check = await checkCommit(clean, work.commit, command);
    // The tests stay last, where a line of progress looks for them.
    checks.unshift(check);
    const text = `The task's acceptance check "${name}" does not pass: ${describeCheck(check)}.`;
    if (!isGreen(check)) problems.push({ rule: "tests", text, output: check.output });
  }
  const claims: ClaimCheck[] = [];
  // A claim's command is the agent's own text, so it runs only where the agent could have run it too.
  for (const { fact, command, isCurrent } of isConfined(config) ? request.claims : []) {
    const check = await checkCommit(
      clean,
      work.commit,
      command,
      Math.min(config.timeoutSeconds, MAX_CLAIM_SECONDS),
    );
    const claim = { fact, check: { ...check, output: check.output.slice(-MAX_CLAIM_OUTPUT) } };
    claims.push(claim);
    if (isCurrent && !isGreen(check)) problems.push(claimProblem(claim));
  }
  const result = { checks, problems, ...(claims.length > 0 && { claims }) };
  if (config.proof === "off" || config.test === null) return result;

  const proof = await prove(clean, work, { now: tested }, request.decisions);
  return {
    ...result,
    proof,
    problems: [...problems, ...(config.proof === "require" ? proofProblems(proof) : [])],
  };
}

function claimProblem({ fact, check }: ClaimCheck): GateProblem {
  const text = `A report claims "${oneLine(fact, 200)}", but in a clean checkout ${describeCheck(check)}. Make it hold, or give it again with the right command. If it is not true, list it under \`refuted\`.`;
  return { rule: "note", text, output: check.output };
}

function testProblem(check: Check, ignored: readonly string[]): GateProblem {
  const named = ignored.length > 0 ? ` Yours were: ${listed(ignored, 5)}.` : "";
  const note = `The tests ran on the commit in a clean checkout, after a fresh set-up, without any ignored file that you made or changed.${named}`;
  return { rule: "tests", text: `${describeCheck(check)}.`, output: `${check.output}\n\n${note}`.trim() };
}
