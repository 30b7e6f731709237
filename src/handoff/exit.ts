/** Runs the exit check on the user's checkout, and words its result. */
import { isGreen } from "../core/check.ts";
import type { ExitCheck } from "../core/gate/exit.ts";
import { UNTRUSTED } from "../project/trust.ts";
import { checkExit } from "../repo/gate/exit-check.ts";
import { type Checkout, describeTests, testCheckout } from "./checkout.ts";

export function runExitCheck(checkout: Checkout): Promise<ExitCheck> {
  return checkExit(checkout, async () => {
    const check = await testCheckout(checkout);
    if (!check) return { ok: false, detail: `not run: ${UNTRUSTED}` };
    const ok = isGreen(check);
    return {
      ok,
      detail: [describeTests(checkout, check), ok ? "" : check.output].filter(Boolean).join("\n"),
    };
  });
}

export function exitText(
  { clean, checks }: ExitCheck,
  mark = (ok: boolean): string => (ok ? "✓" : "✗"),
): string {
  const rows = Object.entries(checks).map(
    ([name, { ok, detail }]) =>
      `${mark(ok)} ${name.padEnd(9)}  ${detail.replaceAll("\n", `\n${" ".repeat(13)}`)}`,
  );
  return `${rows.join("\n")}\n\nThe exit is ${clean ? "clean" : "not clean"}.`;
}
