import { type Checkout, openCheckout } from "../../handoff/checkout.ts";
import { EXIT, type ExitCode } from "./exit-codes.ts";
import { withStops } from "./signals.ts";
import { warn } from "./terminal.ts";

/** Runs a typed command on the user's checkout. */
export function byHand(work: (checkout: Checkout) => Promise<ExitCode>): Promise<ExitCode> {
  return untilStopped(async (signal) =>
    work(await openCheckout(process.cwd(), { typed: true, notice: warn, signal })),
  );
}

/** Ctrl-C stops whatever the work has started. */
export function untilStopped(work: (signal: AbortSignal) => Promise<ExitCode>): Promise<ExitCode> {
  return withStops(
    () => {},
    async ({ signal }) => {
      try {
        return await work(signal);
      } catch (error) {
        if (signal.aborted) return EXIT.interrupted;
        throw error;
      }
    },
  );
}
