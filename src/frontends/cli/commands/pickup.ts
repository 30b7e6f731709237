/** `lineage pickup`: shows where the work stands, and what has changed since. */
import { pickUp } from "../../../handoff/pickup.ts";
import { pickupText } from "../../../handoff/pickup-text.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { withCheckout } from "../interruptible.ts";
import { paint, print, printJson } from "../terminal.ts";

export function showPickup(task: string | undefined, { json }: { json?: boolean }): Promise<ExitCode> {
  return withCheckout(async (checkout) => {
    const result = await pickUp(checkout, task);
    if (json) printJson(result);
    else print(pickupText(result).replace(/^\w.*:$/gm, (heading) => paint("bold", heading)));
    return EXIT.ok;
  });
}
