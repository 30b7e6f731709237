/** A proof and its claims at the size at which every task can keep them. */
import type { ClaimCheck } from "./claims.ts";
import type { Proof } from "./proof.ts";

const NAMES = 10;
const OUTPUT = { lines: 15, characters: 1000 };

/** Keeps the first few names of each list, and no finding's output. `counts` still has the totals. */
export function shortProof(proof: Proof): Proof {
  return {
    ...proof,
    failed_before: proof.failed_before.slice(0, NAMES),
    broken: proof.broken.slice(0, NAMES),
    missing: proof.missing.slice(0, NAMES),
    findings: proof.findings.map(({ output: _output, ...finding }) => finding),
  };
}

/** Keeps the end of the output, which must have been masked already. */
export function shortClaim({ fact, check }: ClaimCheck): ClaimCheck {
  const whole = check.output.trimEnd();
  const end = whole.slice(-OUTPUT.characters).split("\n").slice(-OUTPUT.lines).join("\n");
  const output = end === whole ? whole : `…${end.replace(/^[\udc00-\udfff]/, "")}`;
  return { fact, check: { ...check, output } };
}
