import { exitOf, exitText } from "../../../handoff/exit.ts";
import { byHand } from "../by-hand.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { print, printJson, tickOrCross } from "../terminal.ts";

export function check({ json }: { json?: boolean }): Promise<ExitCode> {
  return byHand(async (checkout) => {
    const result = await exitOf(checkout);
    if (json) printJson(result);
    else print(exitText(result, tickOrCross));
    return result.clean ? EXIT.ok : EXIT.failed;
  });
}
