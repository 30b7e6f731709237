import { requireSdk } from "../../../fleet/temporal/sdk.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { withStops } from "../signals.ts";
import { tellStages, warn } from "../terminal.ts";

interface Flags {
  temporal: string;
  owner?: string[];
  agent?: string[];
}

export async function worker({ temporal: address, owner = [], agent = [] }: Flags): Promise<ExitCode> {
  requireSdk();
  const { serveFleet } = await import("../../../fleet/worker/worker.ts");
  await withStops(
    () => warn("Leaving, and pushing the work so far. Press Ctrl-C again to stop at once."),
    (stops) =>
      serveFleet({
        directory: process.cwd(),
        address,
        owners: owner,
        agents: agent,
        onProgress: tellStages,
        ...stops,
      }),
  );
  return EXIT.interrupted;
}
