/** `lineage verify`: proves this checkout against a base, with no agent. */
import { type Checkout, requireConfig } from "../../../handoff/checkout.ts";
import {
  type Verification,
  verificationMarkdown,
  verificationText,
} from "../../../verify/core/verification.ts";
import { type VerifyRequest, verifyCheckout } from "../../../verify/verify.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { withCheckout } from "../interruptible.ts";
import { print, printJson, printStderr, tickOrCross } from "../terminal.ts";

type Flags = Pick<VerifyRequest, "test" | "setup" | "results" | "knownFailures"> & {
  json?: boolean;
  markdown?: boolean;
};

export function verify(base: string | undefined, { json, markdown, ...settings }: Flags): Promise<ExitCode> {
  return withCheckout(async (checkout) => {
    const result = await verifyWithProgress(checkout, { ...settings, base });
    if (json) printJson(result);
    else print(markdown ? verificationMarkdown(result) : verificationText(result, tickOrCross));
    return result.ok ? EXIT.ok : EXIT.failed;
  });
}

/** For the `--verify [base]` of another command. */
export function verifyByFlag(
  checkout: Checkout,
  flag: string | true,
  decisions?: VerifyRequest["decisions"],
): Promise<Verification> {
  return verifyWithProgress(checkout, { base: flag === true ? undefined : flag, decisions });
}

function verifyWithProgress(checkout: Checkout, request: VerifyRequest): Promise<Verification> {
  requireConfig(checkout);
  return verifyCheckout(checkout, { ...request, onStage: printStderr });
}
