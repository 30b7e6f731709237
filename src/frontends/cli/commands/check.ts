/** `lineage check`: runs the four exit checks on the checkout. */
import { exitText, runExitCheck } from "../../../handoff/exit.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { withCheckout } from "../interruptible.ts";
import { print, printJson, tickOrCross } from "../terminal.ts";

export function check({ json }: { json?: boolean }): Promise<ExitCode> {
  return withCheckout(async (checkout) => {
    const result = await runExitCheck(checkout);
    if (json) printJson(result);
    else print(exitText(result, tickOrCross));
    return result.clean ? EXIT.ok : EXIT.failed;
  });
}
