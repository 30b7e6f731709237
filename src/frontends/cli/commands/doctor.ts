/** `lineage doctor`: checks the configuration, git, the tests and the agents. */
import { diagnose } from "../../../setup/doctor.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { withStopSignals } from "../signals.ts";
import { print, printJson, printProgress, tickOrCross, wrapped } from "../terminal.ts";

export async function runDoctor({ json }: { json?: boolean }): Promise<ExitCode> {
  const health = await withStopSignals(
    () => {},
    (stops) =>
      diagnose({ directory: process.cwd(), ...stops, onProgress: printProgress }).then(
        (result) => (stops.signal.aborted ? null : result),
        (error: unknown) => (stops.signal.aborted ? null : Promise.reject(error)),
      ),
  );
  if (!health) return EXIT.interrupted;
  if (json) {
    printJson(health);
  } else {
    const agents = Object.entries(health.agents).map(([name, agent]) => [`agent ${name}`, agent] as const);
    const rows = [...Object.entries(health.checks), ...agents];
    const width = Math.max(...rows.map(([name]) => name.length));
    for (const [name, { ok, detail }] of rows) {
      print(
        `${tickOrCross(ok)} ${name.padEnd(width)}  ${wrapped(detail, " ".repeat(width + 4)).trimStart()}`,
      );
    }
    print(`\n${health.healthy ? "Ready to run." : "Not ready to run."} No tokens were spent.`);
  }
  return health.healthy ? EXIT.ok : EXIT.failed;
}
