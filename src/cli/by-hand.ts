import { type Checkout, openCheckout } from "../handoff/checkout.ts";
import { EXIT, type ExitCode } from "./exit-codes.ts";
import { withStops } from "./signals.ts";
import { warn } from "./terminal.ts";

/**
 * Runs a typed command on the user's checkout. Ctrl-C stops whatever it has started.
 * `consents` is false for one that runs no tests or checks: typing it gives hooks no leave to run them.
 */
export function byHand(
  work: (checkout: Checkout) => Promise<ExitCode>,
  { consents = true } = {},
): Promise<ExitCode> {
  return withStops(
    () => {},
    async ({ signal }) => {
      try {
        return await work(await openCheckout(process.cwd(), { typed: consents, notice: warn, signal }));
      } catch (error) {
        if (signal.aborted) return EXIT.interrupted;
        throw error;
      }
    },
  );
}
