import { checkExit } from "../../repo/exit-check.ts";
import { openWorkspace } from "../../runner/workspace.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { withStops } from "../signals.ts";
import { paint, print, printJson, warn } from "../terminal.ts";

export async function check({ json }: { json?: boolean }): Promise<ExitCode> {
  const workspace = await openWorkspace(process.cwd(), warn);
  const result = await withStops(
    () => {},
    ({ signal }) =>
      checkExit(workspace, signal).catch((error: unknown) => (signal.aborted ? null : Promise.reject(error))),
  );
  if (!result) return EXIT.interrupted;
  if (json) {
    printJson(result);
  } else {
    for (const [name, { ok, detail }] of Object.entries(result.checks)) {
      print(
        `${ok ? paint("green", "✓") : paint("red", "✗")} ${name.padEnd(9)}  ${detail.replaceAll("\n", `\n${" ".repeat(13)}`)}`,
      );
    }
    print(`\nThe exit is ${result.clean ? "clean" : "not clean"}.`);
  }
  return result.clean ? EXIT.ok : EXIT.failed;
}
