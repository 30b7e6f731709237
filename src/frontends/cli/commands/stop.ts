/** `lineage stop`: asks the current run to end. */
import { count, listed } from "../../../core/text.ts";
import { stopRun } from "../../library/stop.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { commandCaller, print, printJson } from "../terminal.ts";

export async function stop({ now = false, json }: { now?: boolean; json?: boolean }): Promise<ExitCode> {
  const result = await stopRun(commandCaller(), now);
  const { stopping, tasks, leftovers } = result;
  if (json) printJson(result);
  else if (leftovers > 0)
    print(
      `Stopped ${count(leftovers, "program")} that a killed run had left going. To carry on: lineage run`,
    );
  else if (!stopping) print("No run is going in this repository.");
  else if (now || tasks.length === 0) print("The run is stopping, and keeps the work so far.");
  else print(`The run will stop after ${listed(tasks)}. To stop at once: lineage stop --now`);
  return EXIT.ok;
}
