/** What the tests prove of a task's work, and the claims whose commands Lineage ran. */
import type { VNode } from "preact";
import { isGreen } from "../../../../core/check.ts";
import type { ClaimCheck } from "../../../../core/proof/claims.ts";
import { isSettled } from "../../../../core/proof/of-task.ts";
import { type Proof, proofLine } from "../../../../core/proof/proof.ts";
import { count } from "../../../../core/text.ts";
import { CheckView, EvidenceRow } from "./checks.tsx";
import { Tag, type Tone } from "./glyphs.tsx";
import { Prose } from "./layout.tsx";

const toneOfProof = (proof: Proof): Tone => (isSettled(proof) ? "good" : "warning");

/** The verdict alone, for a list of tasks. Work that needs no proof has no sign. */
export function ProofSign({ proof }: { proof: Proof | null }): VNode {
  if (!proof || proof.verdict === "not-needed") return <span class="proof-sign" />;
  const isWeak = proof.verdict === "proved" && proof.weak;
  return (
    <span class="proof-sign" title={proofLine(proof)}>
      <Tag tone={toneOfProof(proof)} text={isWeak ? "weak" : proof.verdict} />
    </span>
  );
}

/** Where all is well, the claims are folded away under the proof's one line. */
export function ProofView({ proof, claims = [] }: { proof?: Proof | null; claims?: ClaimCheck[] }): VNode {
  const allWell = proof && isSettled(proof) && claims.every(({ check }) => isGreen(check));
  return (
    <>
      {proof && <EvidenceRow tone={toneOfProof(proof)} text={proofLine(proof)} />}
      {proof?.findings.map(({ text, decision, output }) => (
        <div class="under-proof">
          <EvidenceRow
            tone={decision ? "idle" : "warning"}
            text={text}
            aside={decision && `The author's reason: ${decision}`}
            output={output}
          />
        </div>
      ))}
      {claims.length > 0 && (
        <details class="under-proof" open={!allWell}>
          <summary class="faint">{count(claims.length, "claim")}, run by Lineage</summary>
          {claims.map(({ fact, check }) => (
            <div class="report">
              <Prose text={fact} />
              <CheckView check={check} />
            </div>
          ))}
        </details>
      )}
    </>
  );
}
