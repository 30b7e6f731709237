/** `lineage worker`: takes tasks from a fleet's runs until it is interrupted. */
import { requireSdk } from "../../../fleet/temporal/sdk.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { withStopSignals } from "../signals.ts";
import { printProgress, warn } from "../terminal.ts";

interface Flags {
  temporal: string;
  owner?: string[];
  agent?: string[];
}

export async function runWorker({ temporal: address, owner = [], agent = [] }: Flags): Promise<ExitCode> {
  requireSdk();
  const { serveFleet } = await import("../../../fleet/worker/worker.ts");
  await withStopSignals(
    () => warn("Leaving, and pushing the work so far. Press Ctrl-C again to stop at once."),
    (stops) =>
      serveFleet({
        directory: process.cwd(),
        address,
        owners: owner,
        agents: agent,
        onProgress: printProgress,
        ...stops,
      }),
  );
  return EXIT.interrupted;
}
