/** Runs the exit check on the user's checkout, and words its result. */

import { isGreen } from "../core/check.ts";
import type { ExitCheck } from "../core/gate/exit.ts";
import { findingLine, type Proof, proofLine } from "../core/proof/proof.ts";
import { UNTRUSTED } from "../project/trust.ts";
import { checkExit } from "../repo/gate/exit-check.ts";
import { noteMissingEntries } from "../repo/log/missing-entries.ts";
import { type Checkout, describeTests, testCheckout } from "./checkout.ts";

export async function runExitCheck(checkout: Checkout): Promise<ExitCheck> {
  checkout.log.refuseUnreadable();
  await noteMissingEntries(checkout);
  return checkExit(checkout, async () => {
    const check = await testCheckout(checkout);
    if (!check) return { ok: false, detail: `not run: ${UNTRUSTED}` };
    const ok = isGreen(check);
    return {
      ok,
      ...(check.result === "none" && { skipped: true }),
      detail: [describeTests(checkout, check), ok ? "" : check.output].filter(Boolean).join("\n"),
    };
  });
}

/** Adds a fifth check, from `lineage verify`. */
export function withProof(
  { clean, checks }: ExitCheck,
  { ok, proof }: { ok: boolean; proof: Proof },
): ExitCheck & { proof: Proof } {
  const detail = [proofLine(proof), ...proof.findings.map(findingLine)].join("\n");
  return { clean: clean && ok, checks: { ...checks, proof: { ok, detail } }, proof };
}

export function exitText(
  { clean, checks }: ExitCheck,
  mark = (ok: boolean): string => (ok ? "✓" : "✗"),
): string {
  const rows = Object.entries(checks).map(
    ([name, { ok, skipped, detail }]) =>
      `${skipped ? "-" : mark(ok)} ${name.padEnd(9)}  ${detail.replaceAll("\n", `\n${" ".repeat(13)}`)}`,
  );
  return `${rows.join("\n")}\n\nThe exit is ${clean ? "clean" : "not clean"}${clean && checks.tests.skipped ? ", but untested" : ""}.`;
}
