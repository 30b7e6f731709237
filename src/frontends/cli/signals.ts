import { EXIT } from "./exit-codes.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
/** `npm run` passes on a Ctrl-C that the terminal has already sent, so one press can come twice. */
const ECHO_MS = 50;
/** What the work gets to tidy up after the second signal. The next run recovers whatever it did not reach. */
const LAST_MS = 500;

export const STOPPING = "Stopping, and keeping the work so far. Press Ctrl-C again to stop at once.";

export interface Stops {
  /** The first signal: stop politely. */
  signal: AbortSignal;
  /** The second: stop at once. */
  killSignal: AbortSignal;
}

/** Children run in groups of their own, where Ctrl-C does not reach, so a command must stop them itself. */
export async function withStops<Result>(
  onFirst: () => void,
  work: (stops: Stops) => Promise<Result>,
): Promise<Result> {
  const [polite, forceful] = [new AbortController(), new AbortController()];
  let first = 0;
  let last: NodeJS.Timeout | undefined;
  // A terminal that closes sends SIGHUP, and so does its shell. That is no person who insists.
  const onSignal = (name: NodeJS.Signals): void => {
    if (!polite.signal.aborted) {
      polite.abort();
      onFirst();
      first = performance.now();
    } else if (name !== "SIGHUP" && performance.now() - first > ECHO_MS) {
      forceful.abort();
      last ??= setTimeout(() => process.exit(EXIT.interrupted), LAST_MS);
    }
  };
  for (const name of SIGNALS) process.on(name, onSignal);
  try {
    return await work({ signal: polite.signal, killSignal: forceful.signal });
  } finally {
    clearTimeout(last);
    for (const name of SIGNALS) process.off(name, onSignal);
  }
}
