import { pickUp } from "../../../handoff/pickup.ts";
import { pickupText } from "../../../handoff/pickup-text.ts";
import { byHand } from "../by-hand.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { paint, print, printJson } from "../terminal.ts";

export function pickup(task: string | undefined, { json }: { json?: boolean }): Promise<ExitCode> {
  return byHand(async (checkout) => {
    const result = await pickUp(checkout, task);
    if (json) printJson(result);
    else print(pickupText(result).replace(/^\w.*:$/gm, (heading) => paint("bold", heading)));
    return EXIT.ok;
  });
}
