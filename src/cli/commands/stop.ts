import { count, listed } from "../../core/text.ts";
import { signal } from "../../process/table.ts";
import { Repository } from "../../repo/repository.ts";
import { askToStop } from "../../runner/brakes.ts";
import { lockHolder } from "../../runner/journal/lock.ts";
import { stopLeftovers } from "../../runner/preflight/leftovers.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { catchUpWithFleet, stopFleet } from "../fleet.ts";
import { print, printJson } from "../terminal.ts";

export async function stop({ now = false, json }: { now?: boolean; json?: boolean }): Promise<ExitCode> {
  const repository = await Repository.open(process.cwd());
  const { records } = repository;
  // If the server cannot be reached, stopping fails and says so.
  const fleet = await catchUpWithFleet(repository, () => {});
  const holder = fleet ? undefined : lockHolder(records);
  if (fleet) await stopFleet(fleet, now);
  else if (holder && now) signal(holder.pid, "SIGINT");
  else if (holder) askToStop(records, holder.pid);
  const going = fleet ?? holder;
  const leftovers = going ? 0 : await stopLeftovers(records);

  if (json) printJson({ stopping: going !== undefined, tasks: going?.tasks ?? [], leftovers });
  else if (leftovers > 0)
    print(
      `Stopped ${count(leftovers, "program")} that a killed run had left going. To carry on: lineage run`,
    );
  else if (!going) print("No run is going in this repository.");
  else if (now || going.tasks.length === 0) print("The run is stopping, and keeps the work so far.");
  else print(`The run will stop after ${listed(going.tasks)}. To stop at once: lineage stop --now`);
  return EXIT.ok;
}
