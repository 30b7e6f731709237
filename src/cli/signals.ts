const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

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
  const onSignal = (): void => {
    if (polite.signal.aborted) return forceful.abort();
    polite.abort();
    onFirst();
  };
  for (const name of SIGNALS) process.on(name, onSignal);
  try {
    return await work({ signal: polite.signal, killSignal: forceful.signal });
  } finally {
    for (const name of SIGNALS) process.off(name, onSignal);
  }
}
