import { count, listed } from "../../core/text.ts";
import { signal } from "../../process/table.ts";
import { Repository } from "../../repo/repository.ts";
import { askToStop } from "../../runner/brakes.ts";
import { stopLeftovers } from "../../runner/leftovers.ts";
import { lockHolder } from "../../runner/lock.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { print, printJson } from "../terminal.ts";

export async function stop({ now = false, json }: { now?: boolean; json?: boolean }): Promise<ExitCode> {
  const { records } = await Repository.open(process.cwd());
  const holder = lockHolder(records);
  if (holder && now) signal(holder.pid, "SIGINT");
  else if (holder) askToStop(records, holder.pid);
  const leftovers = holder ? 0 : await stopLeftovers(records);

  if (json) printJson({ stopping: holder !== undefined, tasks: holder?.tasks ?? [], leftovers });
  else if (leftovers > 0)
    print(
      `Stopped ${count(leftovers, "program")} that a killed run had left going. To carry on: lineage run`,
    );
  else if (!holder) print("No run is going in this repository.");
  else if (now || holder.tasks.length === 0) print("The run is stopping, and keeps the work so far.");
  else print(`The run will stop after ${listed(holder.tasks)}. To stop at once: lineage stop --now`);
  return EXIT.ok;
}
