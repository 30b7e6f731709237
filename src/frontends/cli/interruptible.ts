/** Wrappers for a command that starts programs, such as the tests, which Ctrl-C must stop. */
import { findCallingSession } from "../../agents/session-id.ts";
import { type Checkout, openCheckout } from "../../handoff/checkout.ts";
import { EXIT, type ExitCode } from "./exit-codes.ts";
import { withStopSignals } from "./signals.ts";
import { warn } from "./terminal.ts";

/** Runs `work` on the user's checkout. Typing the command is consent to run the configuration's own commands. */
export function withCheckout(work: (checkout: Checkout) => Promise<ExitCode>): Promise<ExitCode> {
  return runInterruptibly(async (signal) =>
    work(
      await openCheckout(process.cwd(), { typed: true, notice: warn, signal, session: findCallingSession() }),
    ),
  );
}

/** Gives `work` a signal that Ctrl-C aborts. An error after that exits as interrupted, and is not reported. */
export function runInterruptibly(work: (signal: AbortSignal) => Promise<ExitCode>): Promise<ExitCode> {
  return withStopSignals(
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
