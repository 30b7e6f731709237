/** `lineage check`: runs the four exit checks on the checkout. */
import { exitText, runExitCheck, withProof } from "../../../handoff/exit.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { withCheckout } from "../interruptible.ts";
import { print, printJson, tickOrCross } from "../terminal.ts";

export function check({ json, verify }: { json?: boolean; verify?: string | true }): Promise<ExitCode> {
  return withCheckout(async (checkout) => {
    const verified = verify && (await (await import("./verify.ts")).verifyByFlag(checkout, verify));
    const exit = await runExitCheck(checkout);
    const result = verified ? withProof(exit, verified) : exit;
    if (json) printJson(result);
    else print(exitText(result, tickOrCross));
    return result.clean ? EXIT.ok : EXIT.failed;
  });
}
