import { requireSdk } from "../../fleet/sdk.ts";
import type { Progress } from "../../runner/context.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { withStops } from "../signals.ts";
import { tell, warn } from "../terminal.ts";

interface Flags {
  temporal: string;
  owner?: string[];
  agent?: string[];
}

export async function worker({ temporal: address, owner = [], agent = [] }: Flags): Promise<ExitCode> {
  requireSdk();
  const { serveFleet } = await import("../../fleet/worker.ts");
  const onProgress = (progress: Progress): void => {
    if (progress.type === "stage") tell(progress.text);
    if (progress.type === "notice") warn(progress.text);
  };
  await withStops(
    () => warn("Leaving, and pushing the work so far. Press Ctrl-C again to stop at once."),
    (stops) =>
      serveFleet({ directory: process.cwd(), address, owners: owner, agents: agent, onProgress, ...stops }),
  );
  return EXIT.interrupted;
}
