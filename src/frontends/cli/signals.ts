/** Turns Ctrl-C and other signals into two stages of stopping: graceful, and then forced. */
import { EXIT } from "./exit-codes.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
/** `npm run` passes on a Ctrl-C that the terminal has already sent, so one press can come twice. */
const DUPLICATE_MS = 50;
/** How long the work has to clean up after the second signal. The next run recovers whatever is left. */
const FORCED_EXIT_MS = 500;

export const STOPPING = "Stopping, and keeping the work so far. Press Ctrl-C again to stop at once.";

export interface StopSignals {
  /** Aborted by the first signal: stop gracefully. */
  signal: AbortSignal;
  /** Aborted by the second signal: stop at once. */
  killSignal: AbortSignal;
}

/**
 * Handles signals while `work` runs, and calls `onFirst` at the first. Child processes have their own process
 * groups, which Ctrl-C does not reach, so `work` must stop them itself.
 */
export async function withStopSignals<Result>(
  onFirst: () => void,
  work: (stops: StopSignals) => Promise<Result>,
): Promise<Result> {
  const [graceful, forced] = [new AbortController(), new AbortController()];
  let firstSignalAt = 0;
  let exitTimer: NodeJS.Timeout | undefined;
  // A closing terminal and its shell each send SIGHUP, so a second one is not a request to force the stop.
  const onSignal = (name: NodeJS.Signals): void => {
    if (!graceful.signal.aborted) {
      graceful.abort();
      onFirst();
      firstSignalAt = performance.now();
    } else if (name !== "SIGHUP" && performance.now() - firstSignalAt > DUPLICATE_MS) {
      forced.abort();
      exitTimer ??= setTimeout(() => process.exit(EXIT.interrupted), FORCED_EXIT_MS);
    }
  };
  for (const name of SIGNALS) process.on(name, onSignal);
  try {
    return await work({ signal: graceful.signal, killSignal: forced.signal });
  } finally {
    clearTimeout(exitTimer);
    for (const name of SIGNALS) process.off(name, onSignal);
  }
}
